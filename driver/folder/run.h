/* What a run set out to do and how far it came, as run.csv holds it. */
#ifndef PIPESWEEP_RUN_H
#define PIPESWEEP_RUN_H

#include "base/names.h"
#include "results/result.h"

/* Of the whole acceptance folder. A reader refuses later versions, and reads every earlier one. */
#define FOLDER_FORMAT_VERSION 1

enum scope {
    SCOPE_TABLE, /* a bare table, which should hold every pair */
    SCOPE_ALL,
    SCOPE_SCREEN,
    SCOPE_HOST,
};

/* Fractions, except the rate. 0 is not set. */
struct tolerances {
    double bandwidth;
    double warning; /* of bandwidth */
    double latency;
    double line_rate_mb_per_s;
    double line_share;
};

/* All zero is that of a bare table. */
struct run {
    enum scope scope;
    char *focus; /* the one host of SCOPE_HOST */
    char *sizes; /* in bytes, separated by spaces */
    uint64_t repeats;
    uint64_t samples;
    double duration_s;
    struct tolerances tolerances;
    struct names hosts; /* of every launch so far */
    bool per_rank;
    bool shared_cores; /* so latency is the scheduler's */
    /* The folder holds a copy of each that is true. */
    bool has_topology;
    bool has_limits;
    bool has_baseline;

    bool finished;
    uint64_t rows;        /* in links.csv when this was written */
    char *cause;          /* why it did not finish, if that is known */
    struct names stalled; /* the hosts that it was waiting for then */
    struct notes setup;
};

/* Call run_free whatever this returns. */
bool run_read(const char *path, struct run *run, struct problem *problem);
void run_write(FILE *stream, const struct run *run);
void run_free(struct run *run);

/* Fills in what `tolerances` does not set. */
void tolerances_complete(struct tolerances *tolerances, const struct tolerances *from);
extern const struct tolerances default_tolerances;

#endif
