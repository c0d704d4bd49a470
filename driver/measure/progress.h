/* Progress on standard error, in whole lines: under a launcher it is a pipe, not a terminal. */
#ifndef PIPESWEEP_PROGRESS_H
#define PIPESWEEP_PROGRESS_H

#include <stdbool.h>

/* All zero is silent. */
struct progress {
    bool shown;
    double next_s;
};

/* Says how far the work is, unless it has just said so or the work is short. Both times are the
 * caller's, in seconds; `doing` is a word or two. */
void progress_show(struct progress *progress, const char *doing, double elapsed_s, double left_s);

#endif
