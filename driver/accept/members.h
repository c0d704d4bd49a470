/* The ranks that measure: the first of each host, and any that is held to a further adapter. With
 * --per-rank, all. */
#ifndef PIPESWEEP_MEMBERS_H
#define PIPESWEEP_MEMBERS_H

#include "accept/stock.h"
#include "cluster/job.h"

struct members {
    struct job *job;
    bool member;
    struct control control; /* of the members, or on any other rank of those that are not */
    int *rank_of;           /* by member */
    size_t most_adapters;
};

/* Collective over the job. */
void members_open(struct members *members, struct job *job, bool per_rank);
/* Collective over the members. On rank 0, gives each one's stock; free that with stocks_free. Once
 * they have `measured`, the counters are what they have gained since the last call. */
struct stock **members_take_stock(const struct members *members, bool measured);
void members_close(struct members *members);

#endif
