/* How many operations a sample, its warm-up and a tail get, and the order of a round. */
#ifndef PIPESWEEP_PACE_H
#define PIPESWEEP_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The fewest samples that have a 95% interval. No budget cuts a run shorter. */
#define LEAST_ROUNDS 6
/* A narrow interval from fewer samples than this can be luck. */
#define ROUNDS_BEFORE_STOPPING 15
/* The fewest operations that have a 99th percentile. */
#define TAIL_LEAST 100

/* What a sample should last, if `points` share the budget. */
double sample_seconds(double budget_s, size_t points);

/* Finds an operation's time from growing batches. */
struct calibration {
    size_t batch;       /* the operations to time next */
    double operation_s; /* the least seen, since disturbances only add */
    size_t repeats;     /* the outcome */
    size_t warm;        /* the untimed operations that bring the protocol to its steady state */

    double sample_s;
    size_t fixed_repeats;
    size_t most_operations;
    double smaller_s; /* optional: an operation's time at a smaller size */
    int long_batches;
};

/* `fixed_repeats` is 0 to choose by time; `most_operations` bounds repeats plus warm-up. */
struct calibration calibration_start(double sample_s, size_t fixed_repeats, size_t most_operations);
/* Takes the time per operation of the last batch; true if another is needed. */
bool calibration_step(struct calibration *calibration, double operation_s);

/* Into how many samples to cut a size's `repeats` in a round, each after `settling` untimed
 * operations. More samples narrow an interval, and a longer one does not. */
size_t samples_in_round(size_t repeats, size_t settling, double operation_s);

/* The most that `warm` can be, for a sample of this many repeats. */
size_t most_warm_operations(size_t repeats);

/* The untimed operations that bring the caches to their steady state after another size has run:
 * up to `passes` over the buffers, and fewer the more the wire is the limit. */
size_t settling_operations(double passes, size_t bytes, size_t window, double operation_s);

/* No latency, real or misread, makes a window last longer than this. */
#define WINDOW_LONGEST_S 0.1

/* The messages for a window in which a one-way latency weighs as little as folder/readings.h asks,
 * given that `window` messages took `window_s`. Never fewer than `window`. */
size_t window_for_latency(size_t window, size_t bytes, double window_s, double latency_s);

/* Whether messages that take this long go at the speed of memory, where caches matter. */
bool is_memory_bound(double bytes, double seconds);

/* How many operations are timed one by one for a 99th percentile, and how long that takes. */
size_t tail_operations(double operation_s);
double tail_seconds(double operation_s);

/* A random order of `count` items in which each run of items stays together, itself shuffled.
 * `continues[i]` puts item i in the run of item i - 1. */
void shuffle_runs(uint64_t *random, const bool *continues, size_t count, size_t *order);

#endif
