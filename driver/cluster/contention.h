/* Whether other processes had the ranks' cores during a measurement. */
#ifndef PIPESWEEP_CONTENTION_H
#define PIPESWEEP_CONTENTION_H

#include "cluster/job.h"

/* The calling thread's totals so far. */
struct contention {
    double clock_s;
    double queued_s; /* ready to run, but without its core */
    double preemptions;
    double sleeps;
};

struct contention contention_read(void);

/* Collective. On rank 0, notes the working rank that lost the most since `before`, if that matters.
 */
void contention_note(const struct job *job, struct contention before, bool working,
                     struct notes *notes);

#endif
