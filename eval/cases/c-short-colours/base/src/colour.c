#include <stdint.h>
#include <string.h>

static int hex_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    if (c >= 'A' && c <= 'F')
        return c - 'A' + 10;
    return -1;
}

/* Reads "#rrggbb" as 0xRRGGBB. Returns 0, or -1 for any other text. */
int parse_colour(const char *text, uint32_t *out)
{
    if (text[0] != '#' || strlen(text) != 7)
        return -1;

    uint32_t colour = 0;
    for (size_t i = 1; i < 7; i++) {
        int value = hex_value(text[i]);
        if (value < 0)
            return -1;
        colour = colour << 4 | (uint32_t)value;
    }
    *out = colour;
    return 0;
}
