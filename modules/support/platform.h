/* What the platform can do, and the pace that suits it. This is the one place that knows whether
 * the program was built for SimGrid. */
#ifndef PIPESWEEP_PLATFORM_H
#define PIPESWEEP_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>

struct platform {
    /* A rank is a process on its host, with threads, signals, cores, sockets and memory of its own.
     * In a simulation those belong to the one real machine. */
    bool real_hosts;
    bool graph_communicators;
    bool ibarrier; /* SimGrid's lets a rank go as soon as rank 0 has entered */
    /* There is noise to average and there are caches to warm. Without them the fewest operations
     * are best, since every simulated message costs real time. */
    bool noisy;
    double fixed_sample_s; /* what a sweep's sample lasts; 0 if its budget decides */
    double least_load_s;   /* what congestion control needs to settle under a load */
    size_t most_records;   /* that a rank of `batch` emits, unless told */
};

#ifdef PIPESWEEP_SIMULATED
static const struct platform platform = {.fixed_sample_s = 10e-6, .most_records = 64};
#else
static const struct platform platform = {
    .real_hosts = true,
    .graph_communicators = true,
    .ibarrier = true,
    .noisy = true,
    .least_load_s = 0.1,
    .most_records = 16384,
};
#endif

#endif
