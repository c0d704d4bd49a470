/* Reading what NetPIPE, OSU, IMB, perftest and nccl-tests print, also from the middle of a job's
 * log. docs/import.md says what becomes of each benchmark. */
#ifndef PIPESWEEP_FOREIGN_H
#define PIPESWEEP_FOREIGN_H

#include "base/names.h"
#include "results/result.h"
#include "table/lines.h"

struct foreign_options {
    const char *keys[KEY_COUNT]; /* in: what the user knows of the curves; NULL for the rest */
    struct names remarks;        /* out: what was assumed or passed over; the caller frees them */
};

/* Fills an empty result. Gives false with no problem set if the lines hold nothing of these tools.
 */
bool foreign_read(struct lines *lines, struct foreign_options *options, struct result *result,
                  struct problem *problem);

#endif
