/* The part of the environment that belongs in a result file. */
#ifndef PIPESWEEP_ENVIRONMENT_H
#define PIPESWEEP_ENVIRONMENT_H

#include "results/result.h"

/* Adds a note "env NAME" for each MPI tuning variable among `variables` ("NAME=value", ending with
 * NULL), by name. Results get passed around, so a value that could be a credential is withheld. */
void environment_record(char *const *variables, struct notes *notes);

#endif
