/* Finding a host's adapters. docs/adapters.md lists what is read. */
#ifndef PIPESWEEP_ADAPTERS_SCAN_H
#define PIPESWEEP_ADAPTERS_SCAN_H

#include <stdio.h>

#include "base/names.h"
#include "folder/adapter.h"

/* Into an array, cut to fit. */
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

/* The interfaces of this host that have an IP address, other than a link-local one of IPv6. */
struct names interfaces_with_addresses(void);

/* RDMA ports first, and each class in the natural order of its names. `root` comes before /sys and
 * /proc, and is "" except in tests. The caller frees the array. */
struct adapter *scan_host(const char *root, const struct names *addressed, bool again,
                          size_t *count);

/* The rest is between its parts. */

struct scan {
    const char *root;
    const struct names *addressed;
    bool again; /* so what cannot change is left out */
    struct found {
        struct adapter adapter;
        char device[32];    /* on its bus, such as 0000:3b:00.1; empty if it is virtual */
        int port;           /* of that device, from 1 */
        bool cabled;        /* it is up, or shows that it was or should be */
        bool default_route; /* goes through it */
    } * items;
    size_t count;
};

/* scan.c */

/* Calls `read` for each entry of a folder in /sys/class, but passes over
 * virtual functions unless there is no other device, as in a container. */
void scan_class(struct scan *scan, const char *class_name,
                void (*read)(struct scan *scan, const char *folder, const char *name));
/* Adds an adapter, with what its folder's `device` shows. */
struct found *scan_add(struct scan *scan, const char *folder, const char *name);

/* Where a counter is kept. A list ends with a NULL file. */
struct counter_file {
    const char *file;
    enum counter counter;
    int bits; /* it stops at the most that these hold; 0 if it does not stop */
};
/* The byte counters count units of `unit_bytes`. */
void scan_counters(struct adapter *adapter, const char *folder, const struct counter_file *files,
                   int unit_bytes);

/* rdma.c */
void scan_rdma(struct scan *scan);
/* interfaces.c; after the RDMA ports, to which it adds what only their interfaces show. */
void scan_interfaces(struct scan *scan);

/* wanted.c */

/* Marks the like adapters of the host's fastest kind. */
void scan_choose(struct scan *scan);

#endif
