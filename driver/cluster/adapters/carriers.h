/* Which adapters carried a run's bytes, by their counters before and after. */
#ifndef PIPESWEEP_ADAPTERS_CARRIERS_H
#define PIPESWEEP_ADAPTERS_CARRIERS_H

#include "cluster/job.h"

/* The counters as they are now, for carriers_end. */
struct adapters carriers_begin(const struct job *job);

/* Collective; frees `before`. This rank has exchanged at least `least_bytes` with other hosts,
 * which should have taken the wanted adapters if they were `chosen`. On rank 0 of a job with
 * several hosts, notes "adapters" and, with a warning, any "detour". */
void carriers_end(const struct job *job, struct adapters *before, double least_bytes, bool chosen,
                  struct notes *notes);

#endif
