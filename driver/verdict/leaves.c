#include "verdict/leaves.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

int *sets_create(int count)
{
    int *parent = allocate(count, sizeof *parent);
    for (int item = 0; item < count; item++)
        parent[item] = item;
    return parent;
}

int sets_find(int *parent, int item)
{
    while (parent[item] != item)
        item = parent[item] = parent[parent[item]];
    return item;
}

void sets_join(int *parent, int first, int second)
{
    int root = sets_find(parent, first);
    parent[sets_find(parent, second)] = root;
}

void leaves_from_groups(struct leaves *leaves, const int *group_of, int host_count, int bound)
{
    *leaves = (struct leaves){
        .host_count = host_count,
        .leaf_of = allocate(host_count, sizeof *leaves->leaf_of),
        .members = allocate(host_count, sizeof *leaves->members),
        .first = allocate(host_count + 1, sizeof *leaves->first),
    };
    int *number = allocate(bound, sizeof *number);
    for (int host = 0; host < host_count; host++) {
        if (number[group_of[host]] == 0)
            number[group_of[host]] = ++leaves->count;
        leaves->leaf_of[host] = number[group_of[host]] - 1;
        leaves->first[leaves->leaf_of[host] + 1]++;
    }
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        leaves->first[leaf + 1] += leaves->first[leaf];
        number[leaf] = leaves->first[leaf];
    }
    for (int host = 0; host < host_count; host++)
        leaves->members[number[leaves->leaf_of[host]]++] = host;
    leaves->classes = allocate((size_t)leaves->count * leaves->count, 1);
    free(number);
}

/* Renumbers the distances that occur as 0, 1, 2 and so on. */
static void rank_classes(struct leaves *leaves)
{
    size_t pairs = (size_t)leaves->count * leaves->count;
    int rank[UINT8_MAX + 1] = {0};
    for (size_t pair = 0; pair < pairs; pair++)
        rank[leaves->classes[pair]] = 1;
    for (int distance = 0, next = 0; distance <= UINT8_MAX; distance++)
        if (rank[distance])
            rank[distance] = next++;
    for (size_t pair = 0; pair < pairs; pair++)
        leaves->classes[pair] = MIN(rank[leaves->classes[pair]], CLASSES_MAX - 1);
}

bool leaves_from_topology(struct leaves *leaves, const struct topology *topology,
                          const struct names *hosts, struct problem *problem)
{
    int *switch_of = allocate(hosts->count, sizeof *switch_of);
    for (size_t host = 0; host < hosts->count; host++) {
        size_t i = 0;
        while (i < topology->attachment_count &&
               strcmp(topology->attachments[i].host, hosts->items[host]) != 0)
            i++;
        if (i == topology->attachment_count) {
            free(switch_of);
            return REFUSE(problem, "--topology: no switch lists the host \"%s\"",
                          hosts->items[host]);
        }
        switch_of[host] = topology->attachments[i].switch_index;
    }
    leaves_from_groups(leaves, switch_of, (int)hosts->count, (int)topology->switch_count);
    int *cables = allocate(topology->switch_count, sizeof *cables);
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        int index = switch_of[leaf_members(leaves, leaf)[0]];
        names_add(&leaves->names, topology->switches[index].name);
        topology_distances(topology, &index, 1, cables);
        for (int other = 0; other < leaves->count; other++) {
            int distance = cables[switch_of[leaf_members(leaves, other)[0]]];
            leaves->classes[(size_t)leaf * leaves->count + other] =
                distance < 0 ? UINT8_MAX : MIN(distance, UINT8_MAX);
        }
    }
    rank_classes(leaves);
    free(cables);
    free(switch_of);
    return true;
}

void leaves_free(struct leaves *leaves)
{
    free(leaves->leaf_of);
    free(leaves->members);
    free(leaves->first);
    free(leaves->classes);
    names_free(&leaves->names);
    *leaves = (struct leaves){0};
}
