/* The parts of `pipesweep sweep`: its settings, the curves they ask for, and its output. */
#ifndef PIPESWEEP_CLI_SWEEP_H
#define PIPESWEEP_CLI_SWEEP_H

#include "cli/options.h"
#include "measure/sweep.h"

#define MODULE_OPTION_NAMES_MAX 64

struct sweep_settings {
    const char *output;
    const char *label;
    bool quiet;

    const char *sizes;
    bool quick;
    uint64_t perturbation;

    const char *patterns;
    const char *buffers;
    uint64_t window;
    uint64_t window_bytes;
    const char *offsets;

    struct sampling sampling;
    double timeout_s;
    bool oversubscribe;

    /* As typed, in the order in which module_options_append lists them. */
    const char *module_options[MODULE_OPTION_NAMES_MAX];
};

/* sweep_plan.c */

struct plan {
    struct series *series;
    size_t count;
    struct names texts;   /* that the series point into */
    struct names skipped; /* a reason each */
};

const struct module *find_module(const char *name, struct problem *problem);

/* How one of a module's options is parsed and shown. It stores at offset 0. */
struct option_spec module_option_spec(const struct module_option *option);
void module_options_append(struct option_table *table);

/* The curves that a command line asks for, in a job of this many ranks. Free it whatever this
 * returns. */
bool plan_create(struct plan *plan, const struct sweep_settings *settings,
                 const struct invocation *invocation, int ranks, struct problem *problem);
void plan_free(struct plan *plan);

/* sweep_output.c, for rank 0 */

struct sweep_output {
    const struct sweep_settings *settings;
    struct sweep *sweep;
    struct notes notes;
    pthread_mutex_t lock; /* against the watchdog's thread */
    char *partial_path;   /* where an unfinished run goes, once one has been written */
};

/* Has the sweep saved as it goes, and when the watchdog fears the end. */
void sweep_output_attach(struct sweep_output *output, struct sweep *sweep);
/* Writes the table and the file of a sweep that ended with `problem`, or none, and adds to it. */
void sweep_output_finish(struct sweep_output *output, struct problem *problem);

#endif
