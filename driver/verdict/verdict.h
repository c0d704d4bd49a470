/* The verdict on a cluster's links: a pure function of rows and criteria. docs/verdict.md gives the
 * rules. */
#ifndef PIPESWEEP_VERDICT_H
#define PIPESWEEP_VERDICT_H

#include "folder/baseline.h"
#include "folder/limits.h"
#include "folder/run.h"
#include "verdict/findings.h"
#include "verdict/leaves.h"

/* The tolerances must be complete. Each of the others may be all zero. */
struct criteria {
    struct tolerances tolerances;
    struct topology topology;
    struct limits limits;
    struct baseline baseline;
};

void criteria_free(struct criteria *criteria);

/* A pair that should be measured again. */
struct doubt {
    uint16_t src;
    uint16_t dst;
    bool alone;    /* on a quiet fabric; else beside a few others, which can only clear it */
    bool of_host;  /* to settle a host and not a link */
    bool required; /* no pass without it */
};

struct uplink {
    int flows; /* the most that it was loaded with; 0 if never */
    int attempts;
    double mb_per_s[2]; /* the most that it carried out of the leaf, and into it */
    bool suspect;
    bool wanted; /* should be loaded, or loaded again */
};

#define MAP_BINS 192
#define HISTOGRAM_BINS 60

/* One size's times as a picture shows them. */
struct map {
    uint64_t bytes;
    int bins; /* along each side, with the hosts in order of their leaves; 0 if there is no map */
    int hosts_per_bin;
    float *worst_us;     /* by sender's and receiver's bin; 0 where nothing was measured */
    struct names labels; /* each bin's first host */
    double low;          /* the histogram's ends, in us for a latency and else in MB/s */
    double high;
    size_t counts[HISTOGRAM_BINS];
};

/* What sound pairs typically take at a size. */
struct typical {
    uint64_t bytes;
    double time_us[CLASSES_MAX]; /* NAN for a class without pairs */
    /* Within a leaf, over the passes of a soak test: */
    double best_us;
    double worst_us;
    double worst_from_s;
    double worst_until_s;
};

/* All zero is the verdict on no passes. */
struct verdict {
    struct findings findings;
    struct names gaps;    /* why it cannot be a pass */
    struct names remarks; /* what it does not say */
    unsigned yardsticks;  /* a bit for each that was applied */
    uint32_t passes;
    size_t rows[PHASE_COUNT];
    double elapsed_s;

    /* The rest is of one pass: the first that failed, or else the last whole one. */
    struct leaves leaves;
    struct names rosters; /* each leaf's hosts */
    size_t pair_count;
    size_t covered_count; /* pairs that were measured both ways at every size */
    struct typical typicals[READING_SIZES_MAX];
    int size_count;
    struct baseline levels;
    struct uplink *uplinks;      /* by leaf */
    double worst_round_mb_per_s; /* over all pairs of a round; 0 if unknown */
    double median_round_mb_per_s;
    struct map maps[2]; /* latency and bandwidth */
    bool *blamed;       /* by host: named, or behind a switch that is, so no partner for a retest */
    struct doubt *doubts; /* the most urgent first */
    size_t doubt_count;
};

/* One pass, and what to judge it by. */
struct verdict_input {
    const struct readings *readings;
    const struct run *run;
    const struct criteria *criteria;
    bool finished;      /* nothing more will be measured, and nothing was cut off */
    const bool *absent; /* optional, by host: cannot be measured now */
};

/* Fills a zeroed verdict. Fails only if the topology lacks a host. */
bool verdict_judge(struct verdict *verdict, const struct verdict_input *input,
                   struct problem *problem);

/* Adds what the verdict on other passes has found and counted. */
void verdict_include(struct verdict *verdict, const struct verdict *other);
/* Adds the verdict on a later pass to that on the run so far, and frees it. */
void verdict_merge(struct verdict *total, struct verdict *pass);

/* Adds what concerns the run as a whole. Call it once, after the last merge. */
void verdict_conclude(struct verdict *verdict, const struct run *run,
                      const struct criteria *criteria);
/* Has the findings show that something is missing, and puts them in order. */
void verdict_close(struct verdict *verdict);

/* A proven failure outranks a gap. */
enum status verdict_status(const struct verdict *verdict);
uint64_t verdict_rows(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

/* Adds a sentence to the gaps or the remarks, unless it is there already. */
void sentence_add(struct names *sentences, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
