/* Counting bytes without overflow, and copying few of them without a call. No MPI. */
#ifndef PIPESWEEP_BYTES_H
#define PIPESWEEP_BYTES_H

#include <stdint.h>
#include <string.h>

/* These stop at SIZE_MAX. */
static inline size_t size_product(size_t first, size_t second)
{
    size_t product;
    return __builtin_mul_overflow(first, second, &product) ? SIZE_MAX : product;
}

static inline size_t size_sum(size_t first, size_t second)
{
    return first > SIZE_MAX - second ? SIZE_MAX : first + second;
}

/* Covers from `part` to twice as many bytes with two moves, which may overlap. */
static inline void copy_ends(char *to, const char *from, size_t bytes, size_t part)
{
    memcpy(to, from, part);
    memcpy(to + bytes - part, from + bytes - part, part);
}

#endif
