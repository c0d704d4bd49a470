/* The environment variables that tell MPI libraries which adapter to use. */
#ifndef PIPESWEEP_ADAPTERS_VARIABLES_H
#define PIPESWEEP_ADAPTERS_VARIABLES_H

#include "cluster/adapters/adapters.h"

/* The first that is set and bears on a wanted adapter, or NULL. `named` is the one adapter that all
 * such variables name, or NULL. */
const char *variables_of_user(const struct adapters *adapters, const struct adapter **named);

/* Holds this process to these adapters, in every library that may drive them. */
void variables_set(const struct adapter *const *held, size_t count);

#endif
