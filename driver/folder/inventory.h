/* Every host's adapters, as adapters.csv holds them. */
#ifndef PIPESWEEP_INVENTORY_H
#define PIPESWEEP_INVENTORY_H

#include <stdio.h>

#include "fabric/roster.h"
#include "folder/adapter.h"

#define NO_RAIL (-1)

/* All zero is empty. */
struct inventory {
    struct roster hosts;
    struct host_ports {
        /* Its counters are what the run has added to them, and `down` is as it was last seen. */
        struct port {
            struct adapter adapter;
            int rail;      /* or NO_RAIL */
            bool was_down; /* when the run began */
            bool counted;  /* it was read again after measuring */
            /* While its rail was first measured: what it carried, and the ports not yet measured.
             */
            uint64_t rail_bytes;
            uint64_t stray_bytes;
            uint64_t earlier_link_downs; /* those that it has counted outside the run */
        } * items;
        size_t count;
    } * ports; /* by host */
};

extern const char *const adapter_kind_names[ADAPTER_KINDS];
extern const char *const counter_names[COUNTERS];

/* The host's entry, which is added if it is new. NULL past a limit. */
struct host_ports *inventory_add(struct inventory *inventory, const char *host,
                                 struct problem *problem);
/* Without ports if the host is not there. */
struct host_ports inventory_find(const struct inventory *inventory, const char *host);
/* NULL if the host has none on this rail, or if the MPI chose among several. */
const struct port *inventory_port(const struct inventory *inventory, const char *host, int rail);
/* As adapters_detour gives it, without its pointers. */
struct detour ports_detour(struct host_ports ports, double least_bytes);
int ports_wanted(struct host_ports ports);
size_t inventory_count(const struct inventory *inventory);
void inventory_free(struct inventory *inventory);

bool inventory_read(const char *path, struct inventory *inventory, struct problem *problem);
void inventory_write(FILE *stream, const struct inventory *inventory);

#endif
