/* Which adapters a rank is held to. */
#ifndef PIPESWEEP_ADAPTERS_HOLD_H
#define PIPESWEEP_ADAPTERS_HOLD_H

#include "cluster/adapters/adapters.h"

/* A rank among those of its host. */
struct local_rank {
    long rank;
    long ranks;
};

/* From the launcher's variables. Rank 0 of 1 if it sets none. */
struct local_rank local_rank_detect(void);

/* What adapters_open does once it has the items, with the host's own choice marked `wanted`. */
bool adapters_hold(struct adapters *adapters, const char *chosen, bool rank_each,
                   struct local_rank local, struct problem *problem);

#endif
