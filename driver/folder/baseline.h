/* What each host achieves by itself, for a later run to be held against. */
#ifndef PIPESWEEP_LEVELS_H
#define PIPESWEEP_LEVELS_H

#include "folder/readings.h"

/* All zero is none. */
struct levels {
    struct links names; /* holds only the hosts and the sizes */
    struct level {
        int leaf;
        /* Sending and receiving: the best time, or for a latency the median within the host's leaf.
         * 0 if unknown. */
        float time_us[LINK_SIZES_MAX][2];
    } * hosts;
    float far_us[LINK_SIZES_MAX]; /* the typical time between neighbouring leaves; 0 if unknown */
};

/* The host's entry, which is added if it is new. NULL past a limit. */
struct level *levels_add(struct levels *levels, const char *host, struct problem *problem);
/* NULL if the host is not there. */
const struct level *levels_find(const struct levels *levels, const char *host);
void levels_free(struct levels *levels);

bool levels_read(const char *path, struct levels *levels, struct problem *problem);
void levels_write(FILE *stream, const struct levels *levels);

#endif
