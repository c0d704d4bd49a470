/* Which hosts share a leaf, and which leaves a pod, as their distances show it. */
#ifndef PIPESWEEP_INFER_H
#define PIPESWEEP_INFER_H

#include <stddef.h>

#include "fabric/tree.h"

/* Between every two items, the same both ways; infinite where unknown. */
struct distances {
    int count;
    float *values; /* the caller frees them */
};

struct distances distances_create(int count);
/* Keeps the least. */
void distances_note(struct distances *distances, int first, int second, float value);

static inline float distance(const struct distances *distances, int first, int second)
{
    return distances->values[(size_t)first * distances->count + second];
}

/* Where the hosts' own latency hides what a switch adds, takes as much of it off as the noise
 * allows. It takes nearly all pairs. */
void discount_hosts(struct distances *hosts);

/* From the hosts' latencies, gives each the number of a host of its leaf, or -1 if it has no
 * reading. A late host stays with its leaf. The caller frees the numbers. */
int *infer_leaves(const struct distances *hosts);

/* A leaf of one host cannot tell that host's latency from its own. Puts it as far from the farthest
 * leaf as the others are. */
void level_lone_hosts(const struct tree *tree, struct distances *leaves);

/* Adds pods to a tree that has its leaves, from the distances between those, and closes it. False,
 * with no pods added, if the distances are not those of a tree. */
bool infer_pods(struct tree *tree, const struct distances *leaves);

#endif
