/* A sweep: every size of every curve, sampled in shuffled rounds. docs/method.md explains why. */
#ifndef PIPESWEEP_SWEEP_H
#define PIPESWEEP_SWEEP_H

#include <pthread.h>

#include "measure/ladder.h"
#include "measure/lane.h"
#include "measure/progress.h"

/* One curve to measure. */
struct series {
    struct method method;
    struct sizes sizes;
    char *options; /* for the column of that name */
    char *contest; /* equal for curves that do the same job, and so can be ranked */
};

struct sampling {
    uint64_t repeats; /* 0: chosen by time */
    uint64_t samples; /* 0: until the precision or the budget is reached */
    double precision; /* an interval's longer side, as a fraction of its median */
    double budget_s;
    uint64_t seed;
    bool tail;
    bool verify;
};

/* A series as it runs on this rank. */
struct track {
    const struct series *series;
    MPI_Comm comm;
    bool playing; /* false on a rank that sits this one out, whose lane is not open */
    struct lane lane;
    int ranks;  /* that take part */
    int copies; /* pairs at work at once; 1 for a group */
    int turn;   /* which of them this rank is in */
};

/* One size of one series. Every rank has the same figures. */
struct trial {
    struct track *track;
    size_t bytes;
    struct module_needs needs; /* this rank's */
    size_t most_operations;
    double operation_s; /* an operation's wall time, as calibrated */
    size_t warm;        /* untimed operations before a sample, */
    size_t settling;    /* or this many, if the sample before used the caches differently */
    size_t repeats;
    double *samples_s; /* an operation's time, in each sample */
    size_t sample_count;
    double p99_s;
    enum point_status status; /* incomplete until its delivery is checked */
};

struct sweep {
    const struct job *job;
    struct sampling sampling;
    struct track *tracks;
    size_t track_count;
    struct trial *trials; /* by track, then size */
    size_t trial_count;
    struct pool pool;
    size_t pool_bytes;
    pthread_mutex_t lock; /* over the trials' samples, which the watchdog's thread may read */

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

/* Adds a curve per series to `result`, with the points that have samples. For rank 0, from any
 * thread. */
void sweep_collect(struct sweep *sweep, struct result *result);

#endif
