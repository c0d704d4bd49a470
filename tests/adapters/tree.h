/* A made-up host in a temporary folder, laid out as the kernel's sysfs-class-infiniband,
 * sysfs-class-net and sysfs-bus-pci pages and the cxi driver have it. There is one at a time. */
#ifndef PIPESWEEP_TEST_TREE_H
#define PIPESWEEP_TEST_TREE_H

#include "cluster/adapters/adapters.h"

/* For cmocka, around each test. */
int tree_create(void **unused);
int tree_remove(void **unused);

/* Writes "name=value" for each of the entries, which end at a semicolon, in a folder below
 * /sys/class. "name>target" makes a link, and "name" alone removes a file. */
void tree_set(const char *folder, const char *entries);

/* `device` is a PCI address. A rate of 0 is a port without a link. */
void tree_verbs(const char *name, int port, const char *device, const char *layer, int gbit_per_s);
void tree_cxi(const char *name, const char *device);
/* With a NULL `device` it is virtual. */
void tree_interface(const char *name, const char *device, int gbit_per_s, bool has_address);
void tree_stack(const char *lower, const char *upper, bool master);

/* Valid until the next call. */
struct adapters *tree_read(void);
/* Reads the tree, too. */
const struct adapter *tree_adapter(const char *name);
const char *tree_names(bool only_wanted);

#endif
