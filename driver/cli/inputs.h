/* The result files that a command is given. */
#ifndef PIPESWEEP_INPUTS_H
#define PIPESWEEP_INPUTS_H

#include "base/names.h"
#include "results/result.h"

/* A result for each path, or NULL on failure. */
struct result *inputs_read(const struct names *paths, struct problem *problem);
void inputs_free(struct result *results, size_t count);

/* Checks that `output`, which may be NULL, can be written and would not replace an input. */
bool inputs_allow_output(const struct names *paths, const char *output, struct problem *problem);

#endif
