#include "cluster/cores.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

int cores_depth(hwloc_topology_t topology)
{
    return hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
}

struct seating {
    const bool *allowed;
    int cores;
    int *core_of;
    int *holder; /* by core; -1 if free */
    bool *tried; /* by core */
};

/* Seats a rank on a free core, or else on one whose holder can move (an augmenting path). */
static bool seat_rank(struct seating *seating, int rank)
{
    const bool *allowed = &seating->allowed[(size_t)rank * seating->cores];
    for (int displace = 0; displace <= 1; displace++) {
        for (int core = 0; core < seating->cores; core++) {
            int holder = seating->holder[core];
            if (!allowed[core] || seating->tried[core] || (holder >= 0 && !displace))
                continue;
            seating->tried[core] = true;
            if (holder < 0 || seat_rank(seating, holder)) {
                seating->holder[core] = rank;
                seating->core_of[rank] = core;
                return true;
            }
        }
    }
    return false;
}

static int emptiest_core(const bool *allowed, int cores, int *guests)
{
    int best = -1;
    for (int core = 0; core < cores; core++)
        if (allowed[core] && (best < 0 || guests[core] < guests[best]))
            best = core;
    if (best >= 0)
        guests[best]++;
    return best;
}

bool cores_assign(const bool *allowed, int ranks, int cores, int *core_of)
{
    struct seating seating = {allowed, cores, core_of, allocate(cores, sizeof(int)),
                              allocate(cores, sizeof(bool))};
    int *guests = allocate(cores, sizeof *guests);
    for (int core = 0; core < cores; core++)
        seating.holder[core] = -1;
    bool distinct = true;
    for (int rank = 0; rank < ranks; rank++) {
        memset(seating.tried, 0, cores * sizeof(bool));
        if (!seat_rank(&seating, rank)) {
            core_of[rank] = emptiest_core(&allowed[(size_t)rank * cores], cores, guests);
            distinct = false;
        }
    }
    free(guests);
    free(seating.holder);
    free(seating.tried);
    return distinct;
}

void cpus_near_node(hwloc_topology_t topology, int numa_node, hwloc_cpuset_t cpus)
{
    hwloc_obj_t node =
        numa_node < 0 ? NULL : hwloc_get_numanode_obj_by_os_index(topology, numa_node);
    if (node && hwloc_bitmap_intersects(cpus, node->cpuset))
        hwloc_bitmap_and(cpus, cpus, node->cpuset);
}

struct seat seat_of(hwloc_topology_t topology, hwloc_const_cpuset_t binding)
{
    struct seat seat = {.core = -1, .caches = {-1, -1, -1}, .package = -1};
    hwloc_bitmap_list_snprintf(seat.cpus, sizeof seat.cpus, binding);
    hwloc_obj_t object = hwloc_get_pu_obj_by_os_index(topology, hwloc_bitmap_first(binding));
    for (; object; object = object->parent) {
        int index =
            hwloc_bitmap_isincluded(binding, object->cpuset) ? (int)object->logical_index : -1;
        if (object->depth == cores_depth(topology))
            seat.core = index;
        if (object->type == HWLOC_OBJ_PACKAGE)
            seat.package = index;
        if (hwloc_obj_type_is_dcache(object->type)) {
            seat.last_cache_bytes = object->attr->cache.size;
            if (object->attr->cache.depth <= CACHE_LEVELS)
                seat.caches[object->attr->cache.depth - 1] = index;
        }
    }
    return seat;
}

const char *seats_relation(const struct seat *first, const struct seat *second)
{
    static const char *const shared[] = {"shared L1 cache", "shared L2 cache", "shared L3 cache"};
    if (first->core < 0 || second->core < 0)
        return "same host, not bound";
    if (first->core == second->core)
        return "same core";
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (first->caches[level] >= 0 && first->caches[level] == second->caches[level])
            return shared[level];
    return first->package == second->package ? "same package, no shared cache"
                                             : "same host, other package";
}
