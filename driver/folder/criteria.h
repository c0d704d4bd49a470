/* What a cluster is judged by, besides its hosts' peers. */
#ifndef PIPESWEEP_CRITERIA_H
#define PIPESWEEP_CRITERIA_H

#include "fabric/topology.h"
#include "folder/baseline.h"
#include "folder/limits.h"
#include "folder/run.h"

#define LINE_RATES_MAX 64

/* As the user gave them. What is 0 or NULL comes from the folder, or else from the defaults. */
struct criteria_options {
    struct tolerances tolerances;
    struct names line_rates;
    const char *blocking;
    const char *topology;
    const char *routes;
    const char *limits;
    const char *baseline;
};

/* Any part but the tolerances may be all zero. */
struct criteria {
    struct tolerances tolerances;
    struct line_rate {
        struct names hosts; /* none: those that no other line rate lists */
        double mb_per_s;
    } * line_rates;
    size_t line_rate_count;
    double blocking[CUT_LEVELS]; /* from the leaves up */
    int blocking_count;
    struct topology topology;
    struct limits limits;
    char *limits_file; /* where those were read */
    struct baseline baselines[RAIL_SLOTS];
};

/* Reads what was given, and else what the run and its `folder`, which may be NULL, have kept. The
 * run's settings become those in force. A baseline that was given is the caller's to judge and
 * enter, with any `limits_file` that it hands on. Call criteria_free whatever this returns. */
bool criteria_read(struct criteria *criteria, const struct criteria_options *given, struct run *run,
                   const char *folder, const struct tolerances *defaults, struct problem *problem);
void criteria_free(struct criteria *criteria);

/* Gives each host the index of its line rate, or line_rate_count if it has none. Refuses a host
 * with two. The caller frees `*rate_of` either way. */
bool criteria_assign_rates(const struct criteria *criteria, const struct roster *hosts,
                           int **rate_of, struct problem *problem);

#endif
