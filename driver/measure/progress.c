#include "measure/progress.h"

#include <math.h>

#include "base/problem.h"

#define SILENT_FOR_S 0.5

void progress_show(struct progress *progress, const char *doing, double elapsed_s, double left_s)
{
    if (!progress->shown || elapsed_s < fmax(progress->next_s, SILENT_FOR_S) || left_s < 0.1)
        return;
    double total_s = elapsed_s + left_s;
    /* About twenty lines a run, but none closer than a second or further than a minute. */
    progress->next_s = elapsed_s + fmin(fmax(total_s / 20, 1), 60);
    bool minutes = left_s > 120;
    notify("%s: %.0f%%, about %.0f %s left", doing, floor(100 * elapsed_s / total_s),
           ceil(minutes ? left_s / 60 : left_s), minutes ? "min" : "s");
}
