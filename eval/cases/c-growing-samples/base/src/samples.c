#include "samples.h"

#include <stdlib.h>

#define CAPACITY 256

/* Returns 0, or -1 with the list unchanged if there is no room. */
int samples_add(struct samples *list, double value)
{
    if (!list->values) {
        list->values = malloc(CAPACITY * sizeof *list->values);
        if (!list->values)
            return -1;
        list->capacity = CAPACITY;
    }
    if (list->count == list->capacity)
        return -1;
    list->values[list->count++] = value;
    return 0;
}

void samples_clear(struct samples *list)
{
    free(list->values);
    *list = (struct samples){0};
}
