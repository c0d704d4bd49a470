/* The judgement of one pass over a cluster: a pure function of readings and criteria.
 * docs/verdict.md gives the rules. */
#ifndef PIPESWEEP_JUDGE_H
#define PIPESWEEP_JUDGE_H

#include "folder/criteria.h"
#include "verdict/survey.h"
#include "verdict/verdict.h"

struct verdict_input {
    const struct readings *readings;
    const struct run *run;
    const struct criteria *criteria;
    const struct baseline *baseline; /* that of this rail */
    const struct baseline *history;  /* earlier passes of a soak test */
    int history_count;
    bool finished;       /* nothing more will be measured, and nothing was cut off */
    const bool *absent;  /* optional, by host: cannot be measured now */
    const bool *excused; /* likewise, and is not owed: it has no working adapter on this rail */
};

/* What is not yet known, as what to measure next. */
struct retest_plan {
    struct retest {
        uint16_t src;
        uint16_t dst;
        uint8_t tries; /* by itself, so far */
        bool alone;    /* else beside others, which can only clear it */
        bool of_host;  /* to settle `src`, and not the way */
    } * retests;
    size_t retest_count;
    int *cuts; /* the nodes to load */
    size_t cut_count;
    int *hops; /* the cables to load, each with its direction as topology_route gives it */
    size_t hop_count;
    struct load_order {
        enum phase phase;
        struct retest *flows;
        size_t count;
    } * loads; /* without routes, the probes and fills */
    size_t load_count;
    bool repeats_load; /* one that was short, which must not meet the same dip */
    bool *sound;       /* by host: present, and not suspected of anything */
};

struct judgement {
    struct verdict verdict;
    struct survey survey;
    struct baseline estimates;
    struct retest_plan plan;
};

/* Call judgement_free whatever this returns. Fails only if the criteria contradict each other. */
bool judge_pass(struct judgement *judgement, const struct verdict_input *input,
                struct problem *problem);
void judgement_free(struct judgement *judgement);

/* The cables from one host to another, as topology_route gives them; -1 if they are unknown. */
int survey_route(const struct survey *survey, const struct topology *topology, int src, int dst,
                 int hops[ROUTE_HOPS_MAX]);

/* The time over which a slow reading is retested. */
double retest_span_s(const struct run *run);

/* A step that visits all of `count` places before any twice, and lands far from the last. */
int scrambling_step(int count);

#endif
