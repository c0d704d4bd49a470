/* Moves items as a plan says. Every carrier packs alike, and copies a rank's own items directly. */
#ifndef PIPESWEEP_EXCHANGE_H
#define PIPESWEEP_EXCHANGE_H

#include "modules/irregular/plan.h"

enum carrier {
    PLANNED,
    ALLTOALLV,
    NEIGHBOR,
};

/* One direction. Entries go by rank for ALLTOALLV, and else by parcel. */
struct direction {
    struct extent *extents; /* for PLANNED */
    int *counts;            /* these two for the collectives */
    int *offsets;
};

struct exchange {
    const struct exchange_plan *plan;
    const struct item *items;
    enum carrier carrier;
    bool barrier; /* for PLANNED: no rank sends until all have posted their receives */
    struct direction out;
    struct direction in;
    char *packed;
    int started;
    MPI_Comm graph;
};

void exchange_open(struct exchange *exchange, const struct exchange_plan *plan,
                   const struct item *items, enum carrier carrier, bool barrier);
void exchange_close(struct exchange *exchange);

/* Collective, after each plan_make; the peers must be the same every time. `packed` has room for
 * all of the items. */
void exchange_prepare(struct exchange *exchange, char *packed);

void exchange_start(struct exchange *exchange, const struct transfer *transfer);
void exchange_finish(struct exchange *exchange, const struct transfer *transfer);

#endif
