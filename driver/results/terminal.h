/* A sweep's result for people: the set-up, a table per curve, and the summary. */
#ifndef PIPESWEEP_TERMINAL_H
#define PIPESWEEP_TERMINAL_H

#include "results/result.h"

/* Curves with equal `contests` (a text per curve) are ranked against each other. */
void terminal_write(FILE *stream, const struct result *result, const char *const *contests);

#endif
