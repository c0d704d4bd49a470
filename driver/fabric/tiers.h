/* Where each switch stands in a fat tree, as seen from the hosts of one job. */
#ifndef PIPESWEEP_TIERS_H
#define PIPESWEEP_TIERS_H

#include "fabric/neighbours.h"

struct standing {
    int tier;   /* 0 for a leaf with hosts of the job, else the cables from one; -1 without a way */
    int hosts;  /* ports, in the job or not */
    int pod;    /* shared by the switches of a tier that are joined through lower tiers */
    int island; /* shared by all switches that are joined at all */
    bool aside; /* it hangs on one pod and leads to no other: a leaf outside the job */
    bool meshed; /* it is cabled to its like, as in a torus or a dragonfly */
};

struct tiers {
    struct standing *of; /* by switch */
    struct neighbours neighbours;
};

/* `group_of` is by attachment, and negative for one that is not in the job. */
struct tiers tiers_find(const struct topology *topology, const int *group_of);
void tiers_free(struct tiers *tiers);

/* Whether a cable between these two switches is an uplink of the first. */
bool tiers_is_uplink(const struct tiers *tiers, int lower, int upper);

#endif
