/* Fabrics drawn at random, with faults planted in half of them, and the check of a verdict on them.
 * Only faults that the given inputs can show are planted; faults.c states each exception. */
#ifndef PIPESWEEP_PAPER_PLANTED_H
#define PIPESWEEP_PAPER_PLANTED_H

#include "fabric.h"

enum planted_file {
    PLANTED_NO_FILE,
    PLANTED_SLURM,
    PLANTED_COARSE,
    PLANTED_ROUTES, /* ibnetdiscover's output, and the forwarding tables */
};

struct planted {
    struct paper *paper;
    char description[400];
    const char *kind; /* "sound", "several faults" or the fault's, as a constant text */
    bool sound;
    bool only_hosts; /* there are faults and each is a host's, so --screen must find them */
    bool screenable; /* --screen must find them: `only_hosts`, or the routes lead to them */
    enum planted_file file;
    char line_rates[2][64]; /* arguments of --line-rate; "" for none */
    char blocking[32];      /* the argument of --blocking, or "" */
    struct planted_fault *faults;
    size_t fault_count;
};

/* The number of hosts is log-uniform from 8 to `most_hosts`, which is at most 1,024. */
void planted_draw(struct planted *planted, uint64_t seed, int most_hosts);
void planted_free(struct planted *planted);

/* A failing row of findings.csv. */
struct planted_finding {
    const char *kind, *subject, *element;
};

enum planted_error {
    PLANTED_SOUND_FAILED = 1 << 0, /* a sound fabric did not pass */
    PLANTED_SOUND_DRAINED = 1 << 1,
    PLANTED_HOST_MISSED = 1 << 2,
    PLANTED_CABLE_MISSED = 1 << 3, /* or a spine */
    PLANTED_CUT_MISSED = 1 << 4,   /* or a missing cable */
    PLANTED_MISPLACED = 1 << 5,    /* a finding names a place without a fault */
    PLANTED_TOO_MANY = 1 << 6,     /* more than two findings for one fault */
};

/* The errors of a verdict with this exit status, as bits. `why` describes the first, or is "". */
unsigned planted_check(const struct planted *planted, int status,
                       const struct planted_finding *findings, size_t count, char why[400]);

#endif
