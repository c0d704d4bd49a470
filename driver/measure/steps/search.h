/* After a sweep's rounds: narrows the steps of its ping-pongs. */
#ifndef PIPESWEEP_SEARCH_H
#define PIPESWEEP_SEARCH_H

#include "measure/sweep.h"

/* Collective. Stops when the sampler's elapsed_s reaches `until_s`. */
void search_for_steps(struct sweep *sweep, struct sampler *sampler, double until_s);

#endif
