/* A sweep's result against a contract. */
#ifndef PIPESWEEP_SWEEP_LIMITS_H
#define PIPESWEEP_SWEEP_LIMITS_H

#include "folder/limits.h"
#include "verdict/verdict.h"

/* Holds every curve of a sweep against the limits that are for it, and gives the whole verdict. */
void limits_judge_sweep(const struct limits *limits, const struct result *result,
                        struct verdict *verdict);

#endif
