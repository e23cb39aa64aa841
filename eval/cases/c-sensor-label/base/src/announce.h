#ifndef ANNOUNCE_H
#define ANNOUNCE_H

#include <stddef.h>
#include <stdint.h>

#define MAX_CHANNEL 12

struct sensor {
    uint16_t id;
    char label[16];
    uint8_t channel;
};

int parse_announcement(const uint8_t *frame, size_t size, struct sensor *out);

#endif
