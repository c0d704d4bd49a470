/* Which items each rank has: their destinations and lengths. No MPI.
 *
 * Everything is a function of the seed, so any rank can work out any other's items. Only the sizing
 * of buffers and the checks do that; a plan has to ask.
 */
#ifndef PIPESWEEP_ITEMS_H
#define PIPESWEEP_ITEMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOT_RANK 0

/* An item goes to HOT_RANK with the chance `skew_percent`, and otherwise to its own rank or one of
 * that rank's neighbours, all equally likely. */
struct workload {
    uint64_t seed;
    int ranks;
    int neighbors; /* at most ranks - 1 */
    int skew_percent;
    size_t items; /* of each rank */
    bool varying; /* lengths go from none to twice the size, and a rank's average is the size */
};

/* A rank's items lie end to end in its send buffer. */
struct item {
    int destination;
    size_t offset;
    size_t bytes;
};

struct item workload_item(const struct workload *workload, int rank, size_t number, size_t bytes);

/* Steps through the items that go to one rank, by source and then by number. */
struct arrivals {
    const struct workload *workload;
    int rank;
    size_t bytes;
    int source; /* of `item` */
    struct item item;
    size_t next;
};

struct arrivals arrivals_start(const struct workload *workload, int rank, size_t bytes);
bool arrivals_next(struct arrivals *arrivals);

/* What comes to a rank at any size, its own items included. */
struct load {
    size_t items;
    size_t weight;
};

struct load workload_load(const struct workload *workload, int rank);

/* Adds every rank's load to `loads`, in one pass. */
void workload_loads(const struct workload *workload, struct load *loads);

/* The load's bytes at a size, or up to a byte an item more; SIZE_MAX if they overflow. */
size_t load_bytes(const struct workload *workload, struct load load, size_t bytes);

#endif
