/* What several adapters a host add to a verdict. Only this folder includes it. */
#ifndef PIPESWEEP_RAILS_H
#define PIPESWEEP_RAILS_H

#include "verdict/acceptance.h"

/* rails.c. Judges the latest pass by the criteria that hold on its rail. */
bool judge_rail(const struct acceptance *acceptance, bool finished, const bool *absent,
                struct judgement *judgement, struct problem *problem);
/* The baseline of the latest pass's rail; an empty one if it has other rails than this run. */
const struct baseline *rail_baseline(const struct acceptance *acceptance);

/* together.c. The same for the pass over all rails at once. */
void judge_together(const struct acceptance *acceptance, const bool *absent,
                    struct judgement *judgement);

/* ports.c. Adds what the hosts show of their ports to the verdict on all passes. */
void judge_ports(struct acceptance *acceptance);
/* traffic.c. Likewise, whether the bytes took the adapters that they should have. */
void judge_traffic(struct acceptance *acceptance);

/* usual.c. For each kind and model among the wanted ports, the median of those that are up. */
struct usual_ports {
    struct adapter *items;
    size_t count;
};
struct usual_ports usual_ports_of(const struct inventory *inventory);
/* All zero if there is none. */
struct adapter usual_port(const struct usual_ports *usual, const struct adapter *adapter);

#endif
