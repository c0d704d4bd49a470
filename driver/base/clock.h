/* The one clock. A SimGrid build turns it into simulated time. */
#ifndef PIPESWEEP_CLOCK_H
#define PIPESWEEP_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Timings are differences of these: as a double, the uptime of an old host has lost nanoseconds. */
static inline int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double seconds_since(int64_t start_ns)
{
    return (double)(clock_ns() - start_ns) * 1e-9;
}

static inline double clock_seconds(void)
{
    return seconds_since(0);
}

#endif
