/* The roll call, which finds the hosts that cannot be reached from the start. */
#ifndef PIPESWEEP_ROLL_H
#define PIPESWEEP_ROLL_H

#include "cluster/job.h"

/* A launch's `roll_call`, with its struct request. */
void roll_call(const struct job *job, const char *own_name, const void *request);

#endif
