/* Waiting on a core that other ranks need too. */
#ifndef PIPESWEEP_POLLING_H
#define PIPESWEEP_POLLING_H

#include <sched.h>
#include <unistd.h>

/* Call between two polls, with a count that starts at 0. A short wait yields. A long one sleeps,
 * since a rank that only yields still starves the kernel's network threads. */
static inline void polling_pause(unsigned *polls)
{
    if (++*polls < 32)
        sched_yield();
    else
        usleep(200);
}

#endif
