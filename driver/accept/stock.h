/* What the members say of their hosts' adapters, and the rails that these make. */
#ifndef PIPESWEEP_STOCK_H
#define PIPESWEEP_STOCK_H

#include "verdict/acceptance.h"

/* One member's. A list of them is by member, and ends with NULL. */
struct stock {
    const char *host;
    bool first;   /* of its host */
    char own[32]; /* the adapter that it is held to; empty if the MPI chooses */
    char users_variable[40];
    size_t count;
    struct adapter adapters[];
};

void stocks_free(struct stock **stocks);

/* At a launch. Enters the adapters in the inventory, and gives the rails' names if there are
 * several, and each member's rail: NO_RAIL for one whose port is down. */
bool stock_enter(struct acceptance *acceptance, struct stock *const *stocks, struct names *rails,
                 int *rail_of, struct problem *problem);
/* Adds what the counters have gained on the latest pass's rail. False if some have yet to show its
 * bytes. */
bool stock_count(struct acceptance *acceptance, struct stock *const *stocks);

#endif
