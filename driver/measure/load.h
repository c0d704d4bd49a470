/* One rank's part in a load: all its flows at once, each as fast as it can. It uses MPI directly,
 * since a module serves one peer and cannot say which message has arrived. */
#ifndef PIPESWEEP_LOAD_H
#define PIPESWEEP_LOAD_H

#include "cluster/job.h"
#include "measure/load_plan.h"

struct flow_end {
    int peer;
    bool sending;
    int depth;
    size_t number;             /* of the flow, among all ranks' */
    struct flow_result result; /* the rates are known to the receiver */
};

struct load {
    const struct job *job;
    MPI_Comm comm;
    const char *from;
    char *memory; /* for at least two messages, of which the first may be `from` */
    size_t memory_bytes;
    size_t bytes; /* of a message */
    struct flow_end *ends;
    size_t count;
};

/* Sets each end's latency, which also connects it to its peer. */
void load_find_latencies(const struct load *load);

/* Sends for `duration_s`, at least one message in each slot, and sets each end's rates. The ranks
 * call this on leaving a barrier, in which this one has spent `wait_s`. */
void load_run(const struct load *load, double duration_s, double wait_s);

#endif
