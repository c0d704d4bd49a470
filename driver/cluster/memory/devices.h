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

/* Before MPI_Init, where some MPIs look for an open GPU and do without their fast paths if there is
 * none. Opens the one that this rank is likely to get, and leaves any problem to devices_open. */
void devices_open_early(struct job *job, const struct launch *launch);

/* Collective. Refuses where there is no device, where MPI says that it cannot take its memory, and
 * unless `oversubscribe` where ranks would share one. Rank 0's notes name the devices. */
bool devices_open(const struct job *job, const enum memory_use uses[MEMORY_KINDS],
                  bool oversubscribe, struct notes *notes, struct problem *problem);

/* Collective. Passes a few bytes round the ranks, from and to 128 at `buffer`, or host memory if
 * that is NULL. An MPI that cannot take the memory copies so few with the CPU, which pool.h makes a
 * refusal. A long message might fail in the kernel, and abort or hang. */
void devices_try_mpi(const struct control *control, char *buffer);

#endif
