/* The roll call, which finds the hosts that cannot be reached from the start. */
#ifndef PIPESWEEP_ROLL_H
#define PIPESWEEP_ROLL_H

#include "accept/roll/tally.h"
#include "cluster/job.h"

/* For a launch whose context is a struct request. Unless all ranks meet, one of them writes the
 * folder and ends the job. */
extern const struct roll_call *const roll_call;

/* record.c. Writes the verdict on a roll call that has failed, unless accept would refuse the
 * folder or the request. `problem` says how the job is to end. Involves no other rank. */
void roll_record(const struct tally *tally, const struct launch *launch, struct problem *problem);

#endif
