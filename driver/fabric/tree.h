/* Hosts in nested groups: leaves, perhaps pods, and the whole fabric. */
#ifndef PIPESWEEP_TREE_H
#define PIPESWEEP_TREE_H

#include <stdbool.h>

enum level {
    LEVEL_HOST,
    LEVEL_LEAF,
    LEVEL_POD,
    LEVELS = 5, /* pods may nest once more, and the root is above them */
};

/* A host, or all hosts behind one cut. The first nodes are the hosts, by their numbers, and the
 * last is the root. A node comes after its children. */
struct node {
    int level;
    int parent; /* -1 for the root */
    int children;
    int *hosts; /* points into the tree's `order` */
    int count;
    char *name; /* from the topology; NULL if there is none */
};

/* All zero is none. */
struct tree {
    int host_count;
    int depth;            /* the root's level; LEVEL_LEAF if there is only one leaf */
    int *node_of[LEVELS]; /* by level, then host */
    struct node *nodes;
    int node_count;
    int *order; /* the hosts, node by node */
};

/* Start with the hosts, add the levels from the leaves up, and close. */
void tree_begin(struct tree *tree, int host_count);
/* `group_of` is by host, and each is below `bound`. */
void tree_add_level(struct tree *tree, const int *group_of, int bound);
void tree_close(struct tree *tree);
void tree_free(struct tree *tree);

/* The level of the lowest node that holds both hosts. */
static inline int tree_level(const struct tree *tree, int first, int second)
{
    int level = LEVEL_LEAF;
    while (tree->node_of[level][first] != tree->node_of[level][second])
        level++;
    return level;
}

static inline const struct node *tree_node(const struct tree *tree, int level, int host)
{
    return &tree->nodes[tree->node_of[level][host]];
}

int tree_count(const struct tree *tree, int level);

#endif
