/* The running job: MPI's start and end, its hosts, and where each rank sits. */
#ifndef PIPESWEEP_JOB_H
#define PIPESWEEP_JOB_H

#include "base/names.h"
#include "cluster/adapters/adapters.h"
#include "cluster/control.h"
#include "cluster/cores.h"
#include "cluster/memory/kinds.h"
#include "cluster/pairs.h"
#include "results/result.h"

struct job {
    struct control control; /* all ranks */
    struct control local;   /* those of this host */
    struct names hosts;     /* in order of their first ranks */
    int *host_of;           /* by rank */
    struct adapters adapters;
    int devices[MEMORY_KINDS]; /* of each kind, the one that was opened before MPI; else -1 */
    /* From job_place: */
    struct seat seat;          /* this rank's, as read back */
    uint64_t last_cache_bytes; /* the largest of any rank; 0 if unknown */
    bool oversubscribed;       /* somewhere, working ranks share a core */
    char cpu[128];
};

struct launch {
    const char *command;
    double timeout_s;
    const char *memory;                /* as --memory takes it, or NULL */
    const char *adapters;              /* as --adapter takes them, or NULL */
    bool rank_each;                    /* as adapters_open takes it */
    const struct roll_call *roll_call; /* optional */
    const void *context;               /* for that */
};

/* For a command that has more to say of a failed start than that it stalled. Not simulated. */
struct roll_call {
    void (*before_mpi)(const struct job *job, const struct launch *launch);
    /* Takes this rank through control_muster, the first collective. MPI's errors are returned to
     * it. `problem` is any that this rank has had so far. */
    void (*muster)(const struct job *job, const char *own_name, const struct problem *problem);
};

/* Arms the watchdog and starts MPI. `problem` may already hold one; the ranks agree on it, and on
 * having been started by the right launcher with the same command. Whatever this
 * returns, job_finish must follow. */
bool job_start(struct job *job, const struct launch *launch, struct problem *problem);

/* Collective. Waits while rank 0 writes the results, and agrees on the problem. */
void job_await_reporter(const struct job *job, struct problem *problem);

/* Agrees on the problem, reports it from rank 0, ends MPI, and leaves only its status. */
void job_finish(struct job *job, struct problem *problem);

/* For a command line that was refused: under a launcher, has it reported once. */
void job_refuse(struct problem *problem);

/* Collective. Binds each `working` rank to a core of its own within those that the launcher allows
 * it. Where there are too few, refuses unless `oversubscribe`. */
bool job_place(struct job *job, bool working, bool oversubscribe, struct problem *problem);

/* Collective. Refuses unless every host has room for what its ranks are about to allocate: `bytes`
 * each, of which `shm_bytes` may live in /dev/shm. `shrink` names the options that lower it. */
bool job_check_memory(const struct job *job, double bytes, double shm_bytes, const char *shrink,
                      struct problem *problem);

/* Collective. On rank 0, notes the set-up: versions, hosts, bindings, CPU, MPI's tuning variables
 * and, with a matching, its pairs and the ranks that sit out. */
void job_describe(const struct job *job, const char *command, const struct matching *matching,
                  struct notes *notes);

const char *job_host(const struct job *job, int rank);

/* The first line of the MPI library's description of itself. Needs no MPI_Init. */
struct mpi_library {
    char text[160];
};
struct mpi_library mpi_library(void);

#endif
