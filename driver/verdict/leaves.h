/* Which hosts share a leaf switch, and the hop class of every pair: 0 within a leaf, and higher for
 * each longer way. */
#ifndef PIPESWEEP_LEAVES_H
#define PIPESWEEP_LEAVES_H

#include "fabric/topology.h"
#include "folder/readings.h"

#define CLASSES_MAX 8

struct leaves {
    int host_count;
    int count;
    int *leaf_of;       /* by host */
    int *members;       /* the hosts, leaf by leaf */
    int *first;         /* where each leaf starts in `members`, and where the last one ends */
    struct names names; /* by leaf */
    uint8_t *classes;   /* by two leaves */
    bool inferred;
};

bool leaves_from_topology(struct leaves *leaves, const struct topology *topology,
                          const struct names *hosts, struct problem *problem);

/* From the latencies at this size; with -1, all hosts share one leaf. A leaf takes two hosts. A
 * host that is close to no other, though it was measured against nearly all, is in class 0 with all
 * of them, so that its distance counts against it. */
void leaves_infer(struct leaves *leaves, const struct readings *readings, int size);

/* Takes `group_of`, a number below `bound` for each host, and leaves every class at 0. The groups
 * become leaves in order of their first hosts. They have no names yet. */
void leaves_from_groups(struct leaves *leaves, const int *group_of, int host_count, int bound);

void leaves_free(struct leaves *leaves);

static inline int leaves_class(const struct leaves *leaves, int first_leaf, int second_leaf)
{
    return leaves->classes[(size_t)first_leaf * leaves->count + second_leaf];
}

static inline int pair_class(const struct leaves *leaves, int src, int dst)
{
    return leaves_class(leaves, leaves->leaf_of[src], leaves->leaf_of[dst]);
}

static inline bool same_leaf(const struct leaves *leaves, int src, int dst)
{
    return leaves->leaf_of[src] == leaves->leaf_of[dst];
}

static inline int leaf_size(const struct leaves *leaves, int leaf)
{
    return leaves->first[leaf + 1] - leaves->first[leaf];
}

static inline const int *leaf_members(const struct leaves *leaves, int leaf)
{
    return leaves->members + leaves->first[leaf];
}

/* Sets of hosts that grow by joining. `parent` starts as 0, 1, 2 and so on; the caller frees it. */
int *sets_create(int count);
int sets_find(int *parent, int item);
void sets_join(int *parent, int first, int second);

#endif
