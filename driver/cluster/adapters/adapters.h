/* This host's adapters, and the one that this rank is held to. None of this needs MPI. */
#ifndef PIPESWEEP_ADAPTERS_H
#define PIPESWEEP_ADAPTERS_H

#include <stddef.h>

#include "base/problem.h"
#include "folder/adapter.h"

/* All zero is a host that shows none. */
struct adapters {
    struct adapter *items; /* the same, in the same order, on every rank of a host */
    size_t count;
    const struct adapter *own;  /* the one that this rank is held to; NULL if the MPI chooses */
    const char *users_variable; /* set by the user, so that the choice was left to that */
};

/* Before MPI_Init. Reads the adapters, and holds this rank to its own. `chosen` is --adapter, or
 * NULL. With `rank_each`, a host's first ranks get one wanted adapter each, if it has enough, and
 * further ranks share those without owning one. Otherwise every rank is held to all that are
 * chosen. A rank whose own is down uses another, if one is up. */
bool adapters_open(struct adapters *adapters, const char *chosen, bool rank_each,
                   struct problem *problem);
/* Reads every port's state, rates and counters again. One that is down keeps its last rate, and one
 * that has vanished is down. */
void adapters_refresh(struct adapters *adapters);
void adapters_free(struct adapters *adapters);

#endif
