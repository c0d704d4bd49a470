/* The message sizes of a sweep. */
#ifndef PIPESWEEP_LADDER_H
#define PIPESWEEP_LADDER_H

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

#define SIZES_MAX 10000

/* Rising and without repeats; the owner frees `bytes`. All zero is the empty list. */
struct sizes {
    uint64_t *bytes;
    size_t count;
};

/* NetPIPE's ladder has rungs at 2^k and 1.5 x 2^k, and sizes a few bytes either side of each rung,
 * which show a protocol's limit and the cost of an odd length. */
struct ladder {
    bool powers_only;
    uint64_t perturbation;
};

/* Adds a ladder that starts at `first`, as NetPIPE's does, with no rung above `last`. A rung gets
 * neighbours, which can lie just outside, once the next rung is further off than they are. */
void sizes_add_rungs(struct sizes *sizes, struct ladder ladder, uint64_t first, uint64_t last);

/* Adds a list such as "8,4K,64K:1M", where a range is the ladder's sizes within it. */
bool sizes_parse(struct sizes *sizes, struct ladder ladder, const char *text,
                 struct problem *problem);

#endif
