/* `accept` on a fabric on paper: the real planner and verdict, with the ranks played by the rig. */
#ifndef PIPESWEEP_TEST_TRIAL_H
#define PIPESWEEP_TEST_TRIAL_H

#include "accept/session.h"
#include "paper/planted.h"

/* All zero is all pairs, judged by their peers. */
struct trial_options {
    enum planted_file file;
    const char *topology; /* a file's text, in place of `file` */
    const char *line_rates[2];
    const char *blocking;
    const struct baseline *baseline;
    bool screen;
    const char *host;
    double duration_s;
    double hiccups;     /* the share of readings that are up to 60% slow for no reason */
    size_t most_rounds; /* after which the run is interrupted */
    bool all_sizes;     /* accept's three; else only 8 B and 4 MiB */
    uint64_t seed;
};

struct trial {
    struct acceptance acceptance; /* concluded */
    enum status status;
    size_t planned_rounds; /* that were neither retests of one pair nor loads */
    bool failure_noted;    /* while the run was under way */
};

void trial_run(struct trial *trial, struct paper *paper, const struct trial_options *options);
void trial_free(struct trial *trial);

/* A file in memory, which goes when it is closed. */
FILE *open_scratch(char path[32]);

/* The findings of this severity, as "cable leaf1 port 3 to spine0 port 2, host n1, link n2 n3" in
 * natural order, with the element where there is one. The caller frees the text. */
char *findings_text(const struct verdict *verdict, enum severity severity);

/* Runs a planted fabric with the inputs that it comes with, and gives planted_check's errors. */
unsigned trial_planted(struct trial *trial, const struct planted *planted, bool screen,
                       uint64_t seed, char why[400]);

#endif
