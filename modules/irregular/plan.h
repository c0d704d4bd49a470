/* A plan for an exchange: made from a rank's own items, by asking the other ranks for the rest. */
#ifndef PIPESWEEP_PLAN_H
#define PIPESWEEP_PLAN_H

#include "modules/irregular/items.h"
#include "modules/module.h"

enum planner {
    BY_REDUCE,    /* a reduce-scatter tells each rank how many will write to it */
    BY_CONSENSUS, /* synchronous sends, and a non-blocking barrier once one's own have arrived */
};

/* The items between this rank and one other, or itself. */
struct parcel {
    int peer;
    int items;
    size_t first;  /* of its items in `order`, or of their lengths in `lengths_in` */
    size_t offset; /* in the packed sends, or in the receive buffer */
    size_t bytes;
};

struct exchange_plan {
    const struct module_config *config;
    const struct workload *workload;

    /* Only parcels with items. */
    struct parcel *sends; /* to other ranks, beginning after this one */
    int send_count;
    struct parcel *receives; /* by source, this rank included */
    int receive_count;
    struct parcel kept;   /* this rank's items for itself, at their offset in the receive buffer */
    uint32_t *order;      /* the numbers of the items, parcel by parcel */
    uint64_t *lengths_in; /* if they vary, those of the items to come */
    size_t received_bytes;

    size_t most_items_in;
    uint64_t *lengths_out;
    int *tally;            /* by rank; all zero between plans */
    MPI_Request *requests; /* one for each send and receive, free for an exchange to use */
};

/* What plan_open will allocate for items. */
size_t plan_memory(const struct workload *workload, size_t most_items_in);

/* Allocates everything, so that plan_make does not. */
void plan_open(struct exchange_plan *plan, const struct module_config *config,
               const struct workload *workload, size_t most_items_in);
void plan_close(struct exchange_plan *plan);

/* Collective. `bytes` is every item's length, unless they vary. */
void plan_make(struct exchange_plan *plan, enum planner planner, const struct item *items,
               size_t bytes);

#endif
