/* The arithmetic of a load, in which many flows run at once: a flow's rate from the times at which
 * its messages arrived, and how many messages in flight and how long a run that needs.
 *
 * A flow has `depth` slots, each of which carries one message after another. */
#ifndef PIPESWEEP_LOAD_PLAN_H
#define PIPESWEEP_LOAD_PLAN_H

#include <stdbool.h>
#include <stddef.h>

/* The part of a run that is left out, while the flows find their shares. */
#define LOAD_SETTLING_SHARE 0.25

/* One slot's arrivals. Times count from the start of the run; the rest starts as zero. */
struct arrivals {
    double from_s; /* the span in which all flows are at work */
    double until_s;

    double last_s; /* the latest arrival */
    double bytes;  /* up to it */
    double from_bytes;
    double bytes_per_s; /* within the span, once a message has arrived there */
};

void arrivals_add(struct arrivals *arrivals, double at_s, double bytes);

struct flow {
    int initiator;
    int responder;
    int depth;
};

/* What is known of a flow from its last run. */
struct flow_result {
    double latency_s;
    double bytes_per_s;       /* while all flows ran */
    double rough_bytes_per_s; /* from its start to its end; above 0 */
    double wait_s;            /* the longest that either end waited for the start */
};

struct load_plan {
    struct flow *flows;
    size_t count;
    size_t bytes;
    double least_s;    /* the shortest run that can count */
    double duration_s; /* 0: one message in each slot, to find the pace */
    int *crowds;       /* by flow: the flows of its busier end */
    int deepenings;
};

/* Gives the flows, whose ends are below `hosts`, their first depth. */
void load_plan_start(struct load_plan *plan, int hosts);
/* Takes the results of a run, by flow. True if they do not count, and the plan has been changed
 * for another run. */
bool load_plan_revise(struct load_plan *plan, const struct flow_result *results);
/* Frees `flows` too. */
void load_plan_free(struct load_plan *plan);

#endif
