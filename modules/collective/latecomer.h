/* The check of a barrier, which has no data to compare. */
#ifndef PIPESWEEP_LATECOMER_H
#define PIPESWEEP_LATECOMER_H

#include "modules/module.h"

/* Every rank calls this. It runs `barrier` several times, each with one rank late, and ends the job
 * if another rank gets through without it. `check` moves the choice of ranks along. */
void latecomer_check(const struct module_config *config, uint64_t check,
                     void (*barrier)(void *state), void *state);

#endif
