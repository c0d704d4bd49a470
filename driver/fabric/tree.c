#include "fabric/tree.h"

#include <stdlib.h>

#include "base/memory.h"

void tree_begin(struct tree *tree, int host_count)
{
    *tree = (struct tree){.host_count = host_count};
    tree->node_of[LEVEL_HOST] = allocate(host_count, sizeof(int));
    for (int host = 0; host < host_count; host++) {
        tree->node_of[LEVEL_HOST][host] = host;
        *APPEND(tree->nodes, tree->node_count) = (struct node){.parent = -1, .count = 1};
    }
}

void tree_add_level(struct tree *tree, const int *group_of, int bound)
{
    const int *below = tree->node_of[tree->depth];
    int *node_of = tree->node_of[++tree->depth] = allocate(tree->host_count, sizeof(int));
    int *node_of_group = allocate(bound, sizeof(int));
    for (int host = 0; host < tree->host_count; host++) {
        int *node = &node_of_group[group_of[host]];
        if (*node == 0) {
            *node = tree->node_count;
            *APPEND(tree->nodes, tree->node_count) = (struct node){tree->depth, -1};
        }
        node_of[host] = *node;
        tree->nodes[*node].count++;
        tree->nodes[*node].children += tree->nodes[below[host]].parent < 0;
        tree->nodes[below[host]].parent = *node;
    }
    free(node_of_group);
}

static int compare_places(const void *first, const void *second, void *context)
{
    const struct tree *tree = context;
    int a = *(const int *)first;
    int b = *(const int *)second;
    const int *node_of = tree->node_of[tree_level(tree, a, b) - 1];
    return node_of[a] - node_of[b];
}

void tree_close(struct tree *tree)
{
    tree->order = allocate(tree->host_count, sizeof(int));
    if (tree->depth == LEVEL_HOST || tree_count(tree, tree->depth) > 1)
        tree_add_level(tree, tree->order, 1);
    for (int host = 0; host < tree->host_count; host++)
        tree->order[host] = host;
    qsort_r(tree->order, tree->host_count, sizeof(int), compare_places, tree);
    for (int place = tree->host_count - 1; place >= 0; place--)
        for (int level = 0; level <= tree->depth; level++)
            tree->nodes[tree->node_of[level][tree->order[place]]].hosts = tree->order + place;
}

int tree_count(const struct tree *tree, int level)
{
    int count = 0;
    for (int node = 0; node < tree->node_count; node++)
        count += tree->nodes[node].level == level;
    return count;
}

void tree_free(struct tree *tree)
{
    for (int level = 0; level < LEVELS; level++)
        free(tree->node_of[level]);
    for (int node = 0; node < tree->node_count; node++)
        free(tree->nodes[node].name);
    free(tree->nodes);
    free(tree->order);
    *tree = (struct tree){0};
}
