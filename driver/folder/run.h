/* What a run set out to do and how far it came, as run.csv holds it. */
#ifndef PIPESWEEP_RUN_H
#define PIPESWEEP_RUN_H

#include <stdint.h>
#include <stdio.h>

#include "base/names.h"
#include "base/notes.h"

/* Of the whole acceptance folder. A reader refuses later versions, and reads every earlier one. */
#define FOLDER_FORMAT_VERSION 2

enum scope {
    SCOPE_TABLE, /* a bare table, which should hold every pair */
    SCOPE_ALL,
    SCOPE_SCREEN,
    SCOPE_HOST,
};

/* Fractions. 0 is not set. */
struct tolerances {
    double bandwidth;
    double warning; /* of bandwidth */
    double latency;
    double line_share;
};

/* The note of the set-up that has --memory, unless that was the host. */
#define NOTE_MEMORY "memory"

#define NEEDS_CABLING "cabling"
#define NEEDS_ROUTES "routes"
#define NEEDS_PAIRS "pairs"
#define NEEDS_LOADS "loads"
#define NEEDS_LINE_RATES "line-rates"

/* All zero is that of a bare table. */
struct run {
    uint64_t format;          /* as read */
    uint64_t format_1_passes; /* of a soak test that was then resumed in a later format */
    enum scope scope;
    char *focus; /* the one host of SCOPE_HOST */
    char *sizes; /* in bytes, separated by spaces */
    uint64_t repeats;
    uint64_t samples;
    double duration_s;
    struct tolerances tolerances;
    struct names line_rates; /* as --line-rate takes them */
    char *blocking;          /* as --blocking takes it */
    struct names hosts;      /* of every launch so far */
    struct names rails;      /* each by its adapter's usual name; empty if there is one */
    char *adapters;          /* as --adapter takes them */
    char *users_variable;    /* that chose the adapters in our place */
    bool per_rank;
    bool shared_cores; /* so latency is the scheduler's */
    /* The folder holds a copy of each that is true. */
    bool has_topology;
    bool has_routes;
    bool has_limits;
    bool has_baseline;
    bool has_inventory;
    bool format_1_limits; /* format 1 made that copy */
    bool baseline_failed;
    /* What it takes to see the baseline's failures: sizes in bytes, and the words above. */
    struct names needs;
    char *first_criteria; /* of a bare table that was judged again: how those differed */

    bool finished;
    uint64_t rows;        /* in links.csv when this was written */
    uint64_t ports;       /* likewise in adapters.csv */
    char *cause;          /* why it did not finish, if that is known */
    struct names stalled; /* the hosts that it was waiting for then */
    struct names absent;  /* hosts that the last launch lacked */
    /* Hosts that did not answer the last launch's roll call, each with a space and an adapter after
     * it if only that one is at fault; and in the same form, their ports that were down. */
    struct names unreachable;
    struct names ports_down;
    struct notes setup;
};

static inline bool run_has_format_1(const struct run *run, uint32_t pass)
{
    return run->format == 1 || (pass > 0 && pass <= run->format_1_passes);
}

/* As --memory takes it. */
const char *run_memory(const struct run *run);
/* With --host, the others are only there to compare with. */
bool run_judges(const struct run *run, const char *host);
/* The host of an entry of `unreachable` or `ports_down`, and of a rank that is named as with
 * --per-rank. The caller frees each. */
char *entry_host(const char *entry);
char *rank_host(const char *rank);

extern const char *const scope_names[];

/* Call run_free whatever this returns. */
bool run_read(const char *path, struct run *run, struct problem *problem);
void run_write(FILE *stream, const struct run *run);
void run_free(struct run *run);

/* Fills in what `tolerances` does not set. */
void tolerances_complete(struct tolerances *tolerances, const struct tolerances *from);

#endif
