/* Fits the window of a stream to its link: as much in flight as fills it, and no more. Every rank
 * makes the same calls, and comes to the same fit. */
#ifndef PIPESWEEP_FITTING_H
#define PIPESWEEP_FITTING_H

#include "measure/sampler.h"

/* Before the lane is given its sizes: finds the latency, and asks for the slots that it may take.
 */
void fitting_prepare(struct track *track, const struct control *control);
/* After sampler_calibrate, whose figures it keeps true. */
void fit_window(struct sampler *sampler, struct trial *trial);

#endif
