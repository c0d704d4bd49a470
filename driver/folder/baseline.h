/* What each host and cut achieved, for a later run or pass to be held against. */
#ifndef PIPESWEEP_BASELINE_H
#define PIPESWEEP_BASELINE_H

#include "fabric/tree.h"
#include "folder/readings.h"

/* The levels that can have uplinks: all but the hosts and the root. */
#define CUT_LEVELS (LEVELS - 2)

/* All zero is none, and a figure of 0 is unknown. */
struct baseline {
    struct readings index; /* holds only the hosts and the sizes */
    struct baseline_host {
        int leaf;
        float time_us[READING_SIZES_MAX][2]; /* its best, sending and receiving */
        /* What its leaf's uplinks carried, its pod's and so on, divided among their hosts. */
        float cut_mb_per_s[CUT_LEVELS];
    } * hosts;
    float far_us[READING_SIZES_MAX]; /* the typical time between neighbouring leaves */
};

/* The host's entry, which is added if it is new. NULL past a limit. */
struct baseline_host *baseline_add(struct baseline *baseline, const char *host,
                                   struct problem *problem);
/* NULL if the host is not there. */
const struct baseline_host *baseline_find(const struct baseline *baseline, const char *host);
/* 0 if it lacks the host or the size. `end` is 0 for sending and 1 for receiving. */
double baseline_time_us(const struct baseline *baseline, const char *host, uint64_t bytes, int end);
/* Into an empty one. */
void baseline_copy(struct baseline *copy, const struct baseline *baseline);
void baseline_free(struct baseline *baseline);

/* These take one for each rail. */
bool baselines_read(const char *path, struct baseline baselines[RAIL_SLOTS],
                    struct problem *problem);
void baselines_write(FILE *stream, const struct baseline baselines[RAIL_SLOTS]);
/* The rails up to the last that has figures, without RAIL_ALL. */
int baselines_count(const struct baseline baselines[RAIL_SLOTS]);

#endif
