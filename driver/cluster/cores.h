/* Decisions about one host's cores. Nothing here binds or communicates, so synthetic topologies can
 * stand in for large machines. */
#ifndef PIPESWEEP_CORES_H
#define PIPESWEEP_CORES_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

#define CACHE_LEVELS 3

/* Where a rank runs. The numbers are hwloc's logical indexes on its host, or -1 where its binding
 * spans several such objects. */
struct seat {
    char cpus[40]; /* the operating system's numbers, such as "4,68"; empty if simulated */
    int core;
    int caches[CACHE_LEVELS];
    int package;
    uint64_t last_cache_bytes; /* 0 if hwloc knows of no cache */
};

/* The depth of the cores, or of the hardware threads where hwloc sees no cores. */
int cores_depth(hwloc_topology_t topology);

/* Gives each rank a core from those it is allowed (allowed[rank * cores + core]), or -1 if it has
 * none. False if they cannot all be distinct; the ranks are then spread evenly. */
bool cores_assign(const bool *allowed, int ranks, int cores, int *core_of);

/* Narrows `cpus` to those of a NUMA node (by the operating system's number), unless it has none of
 * them or is unknown. */
void cpus_near_node(hwloc_topology_t topology, int numa_node, hwloc_cpuset_t cpus);

struct seat seat_of(hwloc_topology_t topology, hwloc_const_cpuset_t binding);

/* What two seats on one host have in common, such as "shared L3 cache". */
const char *seats_relation(const struct seat *first, const struct seat *second);

#endif
