/* The parts of `pipesweep sweep`: its settings, the curves they ask for, and its output. */
#ifndef PIPESWEEP_CLI_SWEEP_H
#define PIPESWEEP_CLI_SWEEP_H

#include <sys/stat.h>

#include "cli/module_options.h"
#include "measure/sweep.h"

struct sweep_settings {
    const char *output;
    int format;
    const char *label;
    bool quiet;

    const char *sizes;
    bool quick;
    uint64_t lower;
    uint64_t upper;
    uint64_t perturbation;

    const char *patterns;
    const char *buffers;
    const char *memory;
    const char *ranks;
    bool overlap;
    uint64_t window;
    uint64_t window_bytes;
    const char *offsets;
    const char *adapters;
    const char *interface; /* of the one adapter that those name, once it is known */

    struct sampling sampling;
    double timeout_s;

    struct netpipe_switches {
        bool prepost, burst, ssend, anysource, get, no_fence, stream, bidir, cold;
    } netpipe;

    /* As typed, in the order of module_option_names. */
    const char *module_options[MODULE_OPTION_NAMES_MAX];
};

enum format {
    FORMAT_CSV,
    FORMAT_NETPIPE,
};

/* sweep_netpipe.c */

/* Turns NetPIPE's switches into the settings that they stand for, and the `typed` operands into
 * `operands`, of which there is then at least one. */
bool netpipe_translate(struct sweep_settings *settings, const struct names *typed,
                       struct names *operands, struct problem *problem);

/* sweep_plan.c */

struct plan {
    struct series *series;
    size_t count;
    struct names texts;   /* that the series point into */
    struct names skipped; /* a reason each */
    struct names remarks;
};

/* The curves that a command line asks for, in a job of this many ranks and pairs. Free it whatever
 * this returns. */
bool plan_create(struct plan *plan, const struct sweep_settings *settings,
                 const struct names *operands, const struct invocation *invocation, int ranks,
                 int pairs, struct problem *problem);
void plan_free(struct plan *plan);

/* sweep_output.c, for rank 0 */

struct sweep_output {
    const struct sweep_settings *settings;
    struct sweep *sweep;
    struct notes notes;
    pthread_mutex_t lock; /* over the rest, against the watchdog's threads */
    char *partial_path;   /* where the unfinished run is, once it has been written, */
    struct stat partial;  /* and that file as it was then */
};

/* Has the sweep saved as it goes, and when the watchdog fears the end. */
void sweep_output_attach(struct sweep_output *output, struct sweep *sweep);
/* Writes the table and the file of a sweep that ended with `problem`, or none, and adds to it. */
void sweep_output_finish(struct sweep_output *output, struct problem *problem);

#endif
