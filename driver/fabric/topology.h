/* Slurm's topology.conf: which hosts hang on which switch, and which switches on which. */
#ifndef PIPESWEEP_TOPOLOGY_H
#define PIPESWEEP_TOPOLOGY_H

#include "base/names.h"

#define HOST_NAME_LIMIT 300
#define TOPOLOGY_LIMIT_SWITCHES 8192
#define TOPOLOGY_LIMIT_NAMES 262144

/* All zero is no topology. */
struct topology {
    struct network_switch {
        char *name;
        struct names hosts;
        struct names child_names;
        int *neighbours; /* the switches above and below it */
        size_t neighbour_count;
    } * switches;
    size_t count;
    size_t name_count;
};

bool topology_read(const char *path, struct topology *topology, struct problem *problem);
void topology_free(struct topology *topology);

/* Gives each host the first switch that lists it, or refuses. Letter case and a domain do not count
 * unless they tell two hosts apart. */
bool topology_locate(const struct topology *topology, const struct names *hosts, int *switch_of,
                     struct problem *problem);

/* The fewest cables from one switch to each; -1 where there is no way. */
void topology_distances(const struct topology *topology, int from, int *cables);

/* Adds the names of a Slurm host list such as "n[01-04,07],gpu[1-2]-ib[0-1]", up to `most`. */
bool hostlist_expand(const char *list, size_t most, struct names *names, struct problem *problem);

#endif
