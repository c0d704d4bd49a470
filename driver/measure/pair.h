/* One pair of an acceptance, one size and one direction at a time. Both ends make the same calls,
 * and wait for no other rank. */
#ifndef PIPESWEEP_PAIR_H
#define PIPESWEEP_PAIR_H

#include "measure/sampler.h"

/* What all pairs of a run have in common. */
struct pair_setup {
    struct job job; /* a borrowed copy, crowded only if ranks that measure share cores */
    const struct module *module;
    MPI_Comm comm;
    struct residence memory;
    struct pools pools;
    size_t max_bytes;
    size_t fixed_repeats; /* 0: chosen by time */
    double line_mb_per_s; /* 0 if unknown */
    bool complained;      /* of wrong data, which a rank does once */
};

/* One end, for the length of a round. */
struct pair_end {
    struct pair_setup *setup;
    int peer;
    double latency_s; /* starts as 0 */
};

struct pace {
    uint32_t repeats;
    uint32_t warm;
};

struct pair_result {
    struct pace pace;
    double operation_s;
    double time_us; /* as links.csv has it */
    bool corrupt;   /* what this end received */
};

/* Widens the setup's pools for either end of a size. Gives what a check takes beyond them. */
double pair_reserve(struct pair_setup *setup, size_t bytes);

/* Gives only the pace that suits this pair, and an operation's time. */
struct pair_result pair_calibrate(struct pair_end *end, size_t bytes, bool sending);
/* Takes samples, and then checks delivery; `check` is as for lane_check. */
struct pair_result pair_measure(struct pair_end *end, size_t bytes, bool sending, struct pace pace,
                                size_t samples, uint64_t check);

#endif
