/* Whether sweeps got slower. docs/compare.md gives the rules. */
#ifndef PIPESWEEP_COMPARE_H
#define PIPESWEEP_COMPARE_H

#include "base/names.h"
#include "results/result.h"
#include "results/statistics.h"
#include "results/steps.h"

/* A ratio of times that the noise between launches does not bring about. */
#define FAR_BEYOND_NOISE 2
/* Sizes further apart say nothing about each other. */
#define NEIGHBOUR_FACTOR 4
/* A change of overlap, in percentage points, that is well beyond the noise. */
#define OVERLAP_POINTS 25

enum side {
    BEFORE,
    AFTER,
    SIDES
};

/* One side: the same sweep, launched once or more. */
struct launches {
    const struct result *results;
    char *const *paths;
    size_t count;
};

struct compare_rules {
    double tolerance;          /* as a fraction */
    bool common;               /* what one side lacks may go uncompared */
    bool ignored[KEY_COUNT];   /* columns that need not match */
    const struct names *only;  /* if not empty, the curves that one of these names */
    const struct names *pairs; /* if not empty, the only pairs, each as "WORDS/WORDS" */
};

enum change_kind {
    CHANGE_SAME, /* within the tolerance */
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_MAYBE_SLOWER, /* the noise leaves it open */
    CHANGE_MAYBE_FASTER,
    CHANGE_ONLY_BEFORE,
    CHANGE_ONLY_AFTER,
    CHANGE_NO_TIMING, /* both have the size, and one has no timing for it */
    CHANGE_UNLIKE,    /* one has only the slowest rank's time, and the other only the mean */
    CHANGE_KINDS,
};

enum overlap_change {
    OVERLAP_NONE, /* a side lacks it */
    OVERLAP_LOST,
    OVERLAP_GAINED,
    OVERLAP_MAYBE_LOST,
    OVERLAP_SAME,
};

extern const char *const overlap_words[];

struct change {
    uint64_t bytes;
    enum change_kind kind;
    enum point_value compared;       /* VALUE_TIME_US or VALUE_TIME_MEAN_US */
    struct estimate times_us[SIDES]; /* low and high span the noise; NAN where unknown */
    struct estimate ratio;           /* after over before, and the span that the noise allows */
    size_t timings[SIDES];           /* the launches that have one */
    bool untimed;                    /* some launch has the size, and no timing for it */
    enum overlap_change overlap;
    double overlap_percent[SIDES]; /* the median over launches; NAN where unknown */
};

enum step_change_kind {
    STEP_MOVED,
    STEP_APPEARED,
    STEP_GONE,
};

extern const char *const step_change_words[];

struct step_change {
    enum step_change_kind kind;
    struct step steps[SIDES]; /* all zero on a side that lacks it */
};

struct launch {
    const struct result *result;
    const struct curve *curve;
};

/* A curve of one side, in each launch that has it. */
struct track {
    struct curve name; /* its keys only; it owns the options, which lack the run's number */
    struct launch *launches;
    size_t count;
    bool imported; /* so an empty key is unknown */
    bool paired;
};

struct pairing {
    const struct track *tracks[SIDES];
    char *title;
    struct change *changes; /* by rising size */
    size_t change_count;
    struct step_change *step_changes; /* by rising size */
    size_t step_change_count;
    bool has_overlap; /* on both sides, at some size */
};

/* It points into the launches, which must outlive it. */
struct comparison {
    struct launches sides[SIDES];
    double tolerance;
    bool common;
    struct track *tracks[SIDES];
    size_t track_counts[SIDES];
    struct pairing *pairings;
    size_t pairing_count;
    char *shared;                /* what all paired curves have in common */
    size_t counts[CHANGE_KINDS]; /* over all pairings */
    struct names gaps;           /* why a run or a file is not whole */
    struct names omissions;      /* what was not compared */
    struct names remarks;        /* what a reader must know of the ratios */
    size_t open_count;           /* sizes that may be slower, and that no neighbour clears */
    size_t overlap_lost_count;
    size_t overlap_open_count;
    bool corrupt; /* corrupt data arrived in a launch after */
};

/* Refuses if nothing can be compared. Call comparison_free whatever it returns. */
bool compare(const struct launches sides[SIDES], const struct compare_rules *rules,
             struct comparison *comparison, struct problem *problem);
void comparison_free(struct comparison *comparison);
enum status comparison_status(const struct comparison *comparison);

/* The first step of compare: fills the tracks, and the pairings without their changes. */
bool compare_pair_curves(struct comparison *comparison, const struct compare_rules *rules,
                         struct problem *problem);

/* The second step, for one size. */
struct change change_at(const struct pairing *pairing, uint64_t bytes, double tolerance);

bool change_is_compared(enum change_kind kind);
/* The next compared size below (step -1) or above (1); NULL if there is none near. */
const struct change *change_neighbour(const struct pairing *pairing, size_t index, int step);

/* Fills in the overlap of the pairing's changes, and counts its losses. */
void compare_overlap(struct comparison *comparison, struct pairing *pairing);

/* Fills the pairing's step_changes. */
void compare_steps(struct pairing *pairing);

/* For people: a table for each pair, what differs in the set-ups, and the summary. */
void comparison_write(FILE *stream, const struct comparison *comparison);
void comparison_write_csv(FILE *stream, const struct comparison *comparison);
void comparison_write_json(FILE *stream, const struct comparison *comparison);
/* The ratio plot, in the format that the path's extension names. `title` may be NULL. */
bool comparison_plot(const struct comparison *comparison, const char *path, const char *title,
                     struct problem *problem);
/* "a.csv", or "a.csv and 2 more launches". The caller frees it. */
char *launches_name(const struct launches *launches);

#endif
