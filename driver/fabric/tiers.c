#include "fabric/tiers.h"

#include <stdlib.h>

#include "base/memory.h"

/* No fat tree is higher. Above this, each switch is a pod of its own and nothing is an uplink. */
#define TIERS_MAX 5

/* A spine can have some hosts too, for storage or management, but far fewer than a leaf has. */
static bool far_fewer(int hosts, int others)
{
    return 2 * hosts <= others;
}

static void find_tiers(const struct topology *topology, const int *group_of, struct tiers *tiers)
{
    size_t count = topology->switch_count;
    int *in_job = allocate(count, sizeof *in_job);
    for (size_t i = 0; i < topology->attachment_count; i++) {
        tiers->of[topology->attachments[i].switch_index].hosts++;
        in_job[topology->attachments[i].switch_index] += group_of[i] >= 0;
    }
    const struct neighbours *neighbours = &tiers->neighbours;
    int *leaves = allocate(count, sizeof *leaves);
    size_t leaf_count = 0;
    for (size_t here = 0; here < count; here++) {
        bool leaf = in_job[here] > 0;
        for (int i = neighbours->first[here]; i < neighbours->first[here + 1]; i++)
            leaf = leaf && !far_fewer(in_job[here], in_job[neighbours->switches[i]]);
        if (leaf)
            leaves[leaf_count++] = (int)here;
    }
    int *distances = allocate(count, sizeof *distances);
    topology_distances(topology, leaves, leaf_count, distances);
    for (size_t i = 0; i < count; i++)
        tiers->of[i].tier = distances[i];
    free(distances);
    free(leaves);
    free(in_job);
}

static int find_root(int *parents, int index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

/* Joins the switches tier by tier; what is joined when a tier has been added are its pods. */
static void find_pods(const struct topology *topology, struct standing *of)
{
    int count = (int)topology->switch_count;
    int *parents = allocate(count, sizeof *parents);
    for (int i = 0; i < count; i++)
        parents[i] = of[i].pod = i;
    for (int tier = 0; tier <= TIERS_MAX; tier++) {
        for (size_t i = 0; i < topology->cable_count; i++) {
            const int *ends = topology->cables[i].switches;
            if (tier == TIERS_MAX || (of[ends[0]].tier <= tier && of[ends[1]].tier <= tier)) {
                int root = find_root(parents, ends[0]);
                parents[root] = find_root(parents, ends[1]);
            }
        }
        for (int i = 0; i < count; i++) {
            of[i].island = find_root(parents, i);
            if (of[i].tier == tier)
                of[i].pod = of[i].island;
        }
    }
    free(parents);
}

/* A switch without hosts that hangs on just one other is taken for a spine that has lost a cable.
 */
static bool is_aside(const struct tiers *tiers, int here)
{
    const struct standing *of = tiers->of;
    int below = -1;
    bool several = false;
    for (int i = tiers->neighbours.first[here]; i < tiers->neighbours.first[here + 1]; i++) {
        int there = tiers->neighbours.switches[i];
        if (of[there].tier >= of[here].tier)
            continue;
        if (below >= 0 && of[below].pod != of[there].pod)
            return false;
        several = several || (below >= 0 && below != there);
        below = there;
    }
    return of[here].tier > 1 && (several || of[here].hosts > 0);
}

/* In a tree no cable stays within a tier, and most lead up to a switch with far fewer hosts. A leaf
 * is judged by its cables up, and any other switch by its cables down. */
static bool is_meshed(const struct tiers *tiers, int here)
{
    const struct standing *own = &tiers->of[here];
    int balance = 0;
    for (int i = tiers->neighbours.first[here]; i < tiers->neighbours.first[here + 1]; i++) {
        const struct standing *other = &tiers->of[tiers->neighbours.switches[i]];
        if (other->tier == own->tier)
            return true;
        if (own->tier == 0)
            balance += far_fewer(other->hosts, own->hosts) ? 1 : -1;
        else if (other->tier < own->tier)
            balance += far_fewer(own->hosts, other->hosts) ? 1 : -1;
    }
    return balance < 0;
}

struct tiers tiers_find(const struct topology *topology, const int *group_of)
{
    struct tiers tiers = {allocate(topology->switch_count, sizeof *tiers.of),
                          neighbours_of(topology)};
    find_tiers(topology, group_of, &tiers);
    find_pods(topology, tiers.of);
    for (int i = 0; i < (int)topology->switch_count; i++) {
        tiers.of[i].aside = is_aside(&tiers, i);
        tiers.of[i].meshed = is_meshed(&tiers, i);
    }
    return tiers;
}

void tiers_free(struct tiers *tiers)
{
    free(tiers->of);
    neighbours_free(&tiers->neighbours);
}

bool tiers_is_uplink(const struct tiers *tiers, int lower, int upper)
{
    const struct standing *above = &tiers->of[upper];
    return above->tier > tiers->of[lower].tier && above->tier < TIERS_MAX && !above->aside;
}
