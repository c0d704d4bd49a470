/* Finds where a time jumps, to the byte. It only decides: the caller measures. */
#ifndef PIPESWEEP_BISECT_H
#define PIPESWEEP_BISECT_H

#include "results/steps.h"

/* A step changes the time by at least this factor, up or down. */
#define STEP_FACTOR 1.1

/* A stretch between two points of a curve. */
struct gap {
    const struct point *first;
    const struct point *last;
    double oddness; /* how far its change is from what its neighbours suggest, over the time */
    bool wide;      /* too wide to tell, or to search */
};

/* The gaps that may hold a step: the oddest first, and the wide ones last. The caller frees them.
 */
struct gap *gaps_to_search(const struct curve *curve, size_t *count);

/* Gives one sample's time_us at a size, or NAN to end the search. */
typedef double step_probe(void *context, uint64_t bytes);

/* Adds the steps within a gap that it can confirm. False if the probe ended the search. */
bool bisect_gap(const struct gap *gap, step_probe *probe, void *context, struct steps *steps);

#endif
