/* Calibrates, samples and checks one size, for `sweep` and for `accept`. The ranks that take part
 * make the same calls and get the same figures, so they stay in step without orders. */
#ifndef PIPESWEEP_SAMPLER_H
#define PIPESWEEP_SAMPLER_H

#include "measure/ladder.h"
#include "measure/lane.h"
#include "results/steps.h"

/* One curve to measure. */
struct series {
    struct method method;
    struct sizes sizes;
    int ranks;     /* that take part: the first ones of the job, or those of its first pairs */
    int copies;    /* pairs at work at once; 1 for a group */
    char *options; /* for the column of that name */
    char *contest; /* equal for curves that do the same job, and so can be ranked */
};

/* A series as it runs on this rank. */
struct track {
    const struct series *series;
    struct job job; /* a borrowed copy, whose control has only the ranks of a smaller group */
    MPI_Comm comm;
    bool playing; /* false on a rank that sits this one out, whose lane is not open */
    struct lane lane;
    double latency_s; /* of its farthest pair, if its windows are fitted; else 0 */
    int turn;         /* which of its pairs this rank is in */
    bool searched;    /* for its steps */
    struct steps steps;
};

/* What a sample gives. One that is not measured is NAN. */
enum figure {
    FIGURE_OPERATION_S, /* on the slowest rank */
    FIGURE_MEAN_S,      /* over the ranks of a group or ring, or over several pairs */
    FIGURE_HIDDEN,      /* the share of an operation's time that computation hides */
    FIGURE_COUNT,
};

/* One size of one series. Every rank has the same figures. */
struct trial {
    struct track *track;
    size_t bytes;
    struct module_needs needs; /* this rank's */
    struct fit fit;
    size_t most_operations;
    double operation_s; /* an operation's wall time, as calibrated */
    size_t warm;        /* untimed operations before a sample, */
    size_t settling;    /* or this many, if the sample before used the caches differently */
    size_t repeats;
    size_t visits; /* its samples in a round of a sweep */
    double *samples[FIGURE_COUNT];
    size_t sample_count;
    double p99_s;
    enum point_status status; /* incomplete until its delivery is checked */
};

static inline const struct pattern_rules *trial_pattern(const struct trial *trial)
{
    return method_pattern(&trial->track->series->method);
}

/* Whether one barrier starts a whole sample: of several pairs, or of a ring. */
static inline bool trial_starts_together(const struct trial *trial)
{
    const struct pattern_rules *pattern = trial_pattern(trial);
    return trial->track->series->copies > 1 || (pattern->all_ranks && !pattern->separated);
}

/* The messages that one operation sends each way. */
size_t trial_window(const struct trial *trial);
/* By how much an operation's time is divided to give time_us. */
double trial_units(const struct trial *trial);

struct sampler {
    const struct control *control;
    const struct lane *pair; /* if set, only its two ends take part, and not all of `control` */
    bool verify;             /* check every operation */
    double sample_s;         /* what a sample should last */
    size_t fixed_repeats;    /* 0: chosen by time */
    /* Takes wrong data or an interruption, after which the caller stops. A pair has none: it does
     * not verify, and leaves interruptions to the watchdog. */
    struct problem *problem;
    int64_t start_ns;
    double elapsed_s; /* since then, at the end of the last step */
    uint64_t checks;
};

struct timing {
    double measured_s;
    double wall_s; /* in a group, with the barriers */
    double mean_s; /* over the ranks of a group or ring, or over several pairs; else NAN */
};

bool sampler_going_on(const struct sampler *sampler);

/* Sets the trial's most_operations, operation_s, repeats and warm, and gives the last batch's
 * timing. `smaller_s` is an operation's time at a smaller size, or 0. */
struct timing sampler_calibrate(struct sampler *sampler, struct trial *trial, double smaller_s);
/* The time of one operation, from a batch of them that follows `warm` untimed ones. */
struct timing sampler_sample(struct sampler *sampler, struct trial *trial, size_t warm,
                             size_t repeats);
/* The share of `pure_s`, an operation's time, that is hidden when as much computation is done
 * within it. Below 0 if the two together take longer than one after the other. */
double sampler_overlap(struct sampler *sampler, struct trial *trial, double pure_s);
/* Sets the trial's p99_s from `count` operations that are timed one by one. */
void sampler_time_tail(struct sampler *sampler, struct trial *trial, size_t count);
/* Sets the trial's status by a delivery check. Not for a pair. */
void sampler_check(struct sampler *sampler, struct trial *trial);

#endif
