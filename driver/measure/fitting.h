/* Fits the window of a stream to its link: as much in flight as fills it, and no more. Every rank
 * makes the same calls, and comes to the same fit. */
#ifndef PIPESWEEP_FITTING_H
#define PIPESWEEP_FITTING_H

#include "measure/sampler.h"

/* That of the track's farthest pair; 0 if its windows are not fitted. */
double fitting_latency_s(const struct sampler *sampler, const struct track *track);
/* After sampler_calibrate, whose figures it keeps true. */
void fit_window(struct sampler *sampler, struct trial *trial, double latency_s);

#endif
