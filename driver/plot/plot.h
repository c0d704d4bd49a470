/* The picture of one or several sweeps. */
#ifndef PIPESWEEP_PLOT_H
#define PIPESWEEP_PLOT_H

#include "base/names.h"
#include "results/result.h"

struct plot_request {
    const struct result *results;
    const char *const *names; /* by result, for the legend */
    size_t result_count;
    struct names panels;      /* of latency, throughput and messages */
    const struct names *only; /* if not empty, the curves that curve_is_named by one of these */
    const char *heading;      /* NULL for one made from what the curves share */
    bool linear;              /* rates on a linear axis */
    const char *path;         /* NULL for text on standard output */
};

/* Draws timings only. What is left out, and runs that are not whole, are remarked on in the picture
 * and on standard error. */
bool plot_results(const struct plot_request *request, struct problem *problem);

#endif
