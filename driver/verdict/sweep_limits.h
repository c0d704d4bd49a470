/* A sweep's result against a contract. */
#ifndef PIPESWEEP_SWEEP_LIMITS_H
#define PIPESWEEP_SWEEP_LIMITS_H

#include "folder/limits.h"
#include "verdict/findings.h"

/* Holds every curve of a sweep against the limits that are for it. Adds to `gaps` what could not
 * be checked, and gives the number of checks made. */
size_t limits_judge_sweep(const struct limits *limits, const struct result *result,
                          struct findings *findings, struct names *gaps);

#endif
