/* The switches that each switch is cabled to, once for each cable. */
#ifndef PIPESWEEP_NEIGHBOURS_H
#define PIPESWEEP_NEIGHBOURS_H

#include "fabric/topology.h"

/* Those of switch s are switches[first[s]] up to, but not including, switches[first[s + 1]]. */
struct neighbours {
    int *first;
    int *switches;
};

struct neighbours neighbours_of(const struct topology *topology);
void neighbours_free(struct neighbours *neighbours);

#endif
