/* What each host achieves by itself, for a later run to be held against. */
#ifndef PIPESWEEP_BASELINE_H
#define PIPESWEEP_BASELINE_H

#include "folder/readings.h"

/* All zero is none. */
struct baseline {
    struct readings names; /* holds only the hosts and the sizes */
    struct level {
        int leaf;
        /* Sending and receiving: the best time, or for a latency the median within the host's leaf.
         * 0 if unknown. */
        float time_us[READING_SIZES_MAX][2];
    } * hosts;
    float
        far_us[READING_SIZES_MAX]; /* the typical time between neighbouring leaves; 0 if unknown */
};

/* The host's entry, which is added if it is new. NULL past a limit. */
struct level *baseline_add(struct baseline *levels, const char *host, struct problem *problem);
/* NULL if the host is not there. */
const struct level *baseline_find(const struct baseline *levels, const char *host);
void baseline_free(struct baseline *levels);

bool baseline_read(const char *path, struct baseline *levels, struct problem *problem);
void baseline_write(FILE *stream, const struct baseline *levels);

#endif
