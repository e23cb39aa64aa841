#include "announce.h"

#define HEADER_BYTES 4

/* Frame: id (2 bytes, big-endian), channel, label length, label in printable ASCII. */
int parse_announcement(const uint8_t *frame, size_t size, struct sensor *out)
{
    if (size < HEADER_BYTES)
        return -1;
    if (frame[2] == 0 || frame[2] > MAX_CHANNEL)
        return -1;

    out->id = (uint16_t)(frame[0] << 8 | frame[1]);
    out->channel = frame[2];
    out->label[0] = '\0';
    return 0;
}
