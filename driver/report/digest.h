/* What the terminal and the page both say. Only this folder includes it. */
#ifndef PIPESWEEP_DIGEST_H
#define PIPESWEEP_DIGEST_H

#include <string.h>

#include "report/report.h"

#define ENTRIES_MOST 200
#define OF_LINE_RATE " of the line rate"

/* A finding in words. Hosts of which the very same is said share one. */
struct digest_entry {
    const struct finding *finding; /* the first */
    size_t findings;
    int rail;           /* NO_RAIL if it is not about one */
    struct names hosts; /* in natural order */
    bool *concerns;     /* by the readings' hosts */
    char *title;        /* switch leaf02 (node[0032-0047]) */
    char *evidence;
    char *advice;
};

struct digest {
    const struct acceptance *acceptance;
    struct rate_unit unit; /* that of the first line rate */
    struct host_states states;
    char *headline;
    char *tally;                  /* 60 of 64 hosts sound, 4 failed; empty for a sweep */
    struct digest_entry *entries; /* the gravest first, without the finding that lists the gaps */
    size_t count;
    size_t findings_left; /* for which there was no room */
    struct notes facts;
};

void digest_create(struct digest *digest, const struct report *report);
void digest_free(struct digest *digest);

/* Leaves that are inferred from the first few rounds of a run are mostly wrong. */
static inline bool is_tree_known(const struct survey *survey)
{
    return survey->source == TREE_LISTED ||
           (survey->source == TREE_INFERRED && 2 * survey->covered_count > survey->pair_count);
}

static inline bool shows_leaves(const struct survey *survey)
{
    return survey->tree.depth > LEVEL_LEAF && is_tree_known(survey);
}

/* A group that has a name or uplinks is a switch to the reader. */
static inline enum kind shown_kind(const struct finding *finding)
{
    return finding->kind == KIND_GROUP && (finding->element || finding->metric == METRIC_UPLINK)
               ? KIND_SWITCH
               : finding->kind;
}

static inline bool is_of_all_rails(const struct finding *finding)
{
    return finding->rail && strcmp(finding->rail, ALL_RAILS) == 0;
}

/* Of the figures above 0. All zero is none. */
struct range {
    double least;
    double most;
};

void range_include(struct range *range, double value);
/* "98.1 to 101", or one number, in multiples of `unit`; "" for none. */
struct label format_range(struct range range, double unit);
/* Rounded down, so that a miss never reads as the share that was required. */
int percent_of(double part, double whole);
/* " (80% of the line rate)"; "" if the whole is 0. */
struct label format_share(double part, double whole, const char *of);

/* Of the hosts that are `chosen`; NULL chooses all. */
struct range range_of_line_rates(const struct acceptance *acceptance, int rail, const bool *chosen);
/* The one that all hosts have; else 0. */
double common_line_rate(const struct acceptance *acceptance, int rail);

/* The caller frees each of the rest. */

/* evidence.c. `line_mb_per_s` is what the measured rate is a share of, or 0. */
char *describe_evidence(const struct finding *finding, struct rate_unit unit, double line_mb_per_s);
/* advice.c. Whole sentences. */
char *describe_advice(const struct finding *finding, bool several);
/* facts.c. Each is empty if there is nothing to say. */
struct notes gather_facts(const struct digest *digest);
char *describe_typical(const struct digest *digest, int rail, int size);
char *describe_line_rates(const struct digest *digest);
char *describe_blocking(const struct digest *digest);
char *describe_limit(const struct digest *digest, const struct limit *limit);

#endif
