#ifndef SAMPLES_H
#define SAMPLES_H

#include <stddef.h>

/* Start from {0}. Any call may invalidate pointers into values. */
struct samples {
    double *values;
    size_t count;
    size_t capacity;
};

int samples_add(struct samples *list, double value);
void samples_clear(struct samples *list);

#endif
