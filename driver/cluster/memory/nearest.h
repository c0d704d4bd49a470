/* Which device each rank of a host takes. */
#ifndef PIPESWEEP_NEAREST_H
#define PIPESWEEP_NEAREST_H

#include "cluster/memory/kinds.h"

/* The devices that one rank sees. Plain data, which ranks send as bytes. */
struct offer {
    int count; /* 0 for a rank that needs none */
    struct device devices[DEVICES_MAX];
    int closeness[DEVICES_MAX]; /* to its adapter */
};

/* Higher the more PCI bridges two addresses share, and then if they share a NUMA node. 0 if one is
 * unknown. /sys is looked for under `root`, normally "". */
int pci_closeness(const char *root, const char *first, const char *second);

/* Gives each rank a device of its own as far as they last, the closest pairs first, and -1 to one
 * that needs none. True if some have to share. */
bool devices_assign(const struct offer *offers, int ranks, int *chosen);

#endif
