/* A sweep: every size of every curve, sampled in shuffled rounds. docs/method.md explains why. */
#ifndef PIPESWEEP_SWEEP_H
#define PIPESWEEP_SWEEP_H

#include <pthread.h>

#include "measure/progress.h"
#include "measure/sampler.h"

struct sampling {
    uint64_t repeats; /* 0: chosen by time */
    uint64_t samples; /* 0: until the precision or the budget is reached */
    double precision; /* an interval's longer side, as a fraction of its median */
    double budget_s;
    uint64_t seed;
    bool tail;
    bool verify;
    bool oversubscribe; /* ranks may share a GPU */
};

struct sweep {
    const struct job *job;
    struct sampling sampling;
    struct track *tracks;
    size_t track_count;
    struct trial *trials; /* by track, then size */
    size_t trial_count;
    struct pools pools;
    struct notes devices;   /* on rank 0 */
    struct trial *recorded; /* copies for other threads, which share the trials' samples */
    pthread_mutex_t lock;   /* over those copies and samples */

    struct progress progress;
    /* Optional. Called about once a second between samples, to save what there is. */
    void (*checkpoint)(void *context);
    void *context;
};

/* These three are collective, and leave the same problem on every rank. Open sets up the modules
 * and, if the hosts have room, the buffers. Close follows it whatever it returns. */
bool sweep_open(struct sweep *sweep, const struct job *job, const struct matching *matching,
                const struct series *series, size_t count, struct sampling sampling,
                struct problem *problem);
bool sweep_measure(struct sweep *sweep, struct problem *problem);
void sweep_close(struct sweep *sweep);

/* Both show sweep_collect the trial as it now is. The first adds a sample to it. */
void sweep_record(struct sweep *sweep, struct trial *trial, struct timing timing, double hidden);
void sweep_update(struct sweep *sweep, const struct trial *trial);
/* Likewise, and takes over the steps. */
void sweep_record_steps(struct sweep *sweep, struct track *track, struct steps steps);

/* What --precision is held against; NAN without an interval. The caller holds the lock. */
double trial_spread(struct trial *trial);

/* Adds a curve per series to `result`, with the points that have samples. From any thread; only
 * rank 0 has a group's rates. */
void sweep_collect(struct sweep *sweep, struct result *result);

#endif
