/* Gives each rank that needs one a GPU. */
#ifndef PIPESWEEP_DEVICES_H
#define PIPESWEEP_DEVICES_H

#include "cluster/job.h"
#include "cluster/memory/kinds.h"

/* What this rank will do with a kind of memory. */
enum memory_use {
    MEMORY_UNUSED,
    MEMORY_COPIED,
    MEMORY_SENT, /* MPI is given it */
};

/* Collective. Refuses where there is no device, where MPI says that it cannot take its memory, and
 * unless `oversubscribe` where ranks would share one. Rank 0's notes name the devices. */
bool devices_open(const struct job *job, const enum memory_use uses[MEMORY_KINDS],
                  bool oversubscribe, struct notes *notes, struct problem *problem);

#endif
