/* Where another tool counts a size or a rate otherwise than a sweep, the result notes how, so that
 * a limit that was copied from the log can be read as it was meant. */
#ifndef PIPESWEEP_PRINTED_H
#define PIPESWEEP_PRINTED_H

#include "results/result.h"

/* What the tool printed, over what the curve holds. */
struct printed_scale {
    double bytes;
    double mb_per_s;
    double msg_per_s;
};

/* Adds no note if all are 1. */
void printed_scale_note(struct result *result, const struct curve *curve,
                        struct printed_scale scale);
/* All 1 without a note. */
struct printed_scale printed_scale_of(const struct result *result, const struct curve *curve);
bool printed_scale_is_in(const struct note *note);

#endif
