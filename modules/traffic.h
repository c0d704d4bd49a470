/* What a collective is worth, as nccl-tests counts it. This needs no MPI, so that other tools'
 * tables get their rates from the same factors as a sweep. */
#ifndef PIPESWEEP_TRAFFIC_H
#define PIPESWEEP_TRAFFIC_H

#include <math.h>

enum operation {
    ALLREDUCE,
    REDUCE,
    REDUCE_SCATTER,
    ALLGATHER,
    ALLTOALL,
    GATHER,
    SCATTER,
    BARRIER,
    OPERATIONS
};

struct traffic {
    double blocks;     /* the payload, in multiples of the size */
    double bus_factor; /* the bus bandwidth over the payload's rate */
};

/* Ranks that are NAN make NAN of what depends on them. */
static inline struct traffic traffic_of(enum operation operation, double ranks)
{
    double others = (ranks - 1) / ranks;
    const struct traffic traffic[OPERATIONS] = {
        [ALLREDUCE] = {1, 2 * others},  [REDUCE] = {1, 1},
        [REDUCE_SCATTER] = {1, others}, [ALLGATHER] = {ranks, others},
        [ALLTOALL] = {ranks, others},   [GATHER] = {ranks, others},
        [SCATTER] = {ranks, others},    [BARRIER] = {NAN, NAN},
    };
    return traffic[operation];
}

#endif
