/* The memory that buffers are cut from. */
#ifndef PIPESWEEP_POOL_H
#define PIPESWEEP_POOL_H

#include "cluster/memory/kinds.h"

/* All zero is an empty one. */
struct pool {
    char *memory;
    size_t bytes;
    int kind;
    int pinned_for; /* the kind of device that copies to and from this host memory, if any */
    /* How far cold walks have come in each region, so that the next one goes on from there. */
    size_t from_cursor;
    size_t to_cursor;
};

/* What a rank's curves share: one of each kind, and one of host memory that is pinned for each. */
struct pools {
    struct pool plain[MEMORY_KINDS];
    struct pool pinned[MEMORY_KINDS];
};

/* What those with `bytes` will take of the host's memory. */
double pools_host_bytes(const struct pools *pools);
/* Allocates and writes those with `bytes`. Destroy follows whatever this returns. Until then, if
 * the CPU faults on a device's pool, the job ends with a refusal: some MPIs take such memory only
 * in some calls. */
bool pools_create(struct pools *pools, struct problem *problem);
/* The start of a device's pool, or NULL if there is none. */
char *pools_on_device(const struct pools *pools);
void pools_destroy(struct pools *pools);

/* An unwritten page is the kernel's one zero page, which is always in the cache. */
void pool_write(const struct pool *pool);

#endif
