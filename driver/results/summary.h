/* What a curve comes down to. docs/method.md defines each figure. */
#ifndef PIPESWEEP_SUMMARY_H
#define PIPESWEEP_SUMMARY_H

#include <stdbool.h>

#include "results/result.h"

/* Something in a curve's shape that the growing size does not explain. */
struct feature {
    enum {
        FEATURE_STEP, /* between neighbours, the time jumps by more than the size, or falls */
        FEATURE_DIP,  /* over some sizes, the rate is below a smaller and a larger one's */
    } kind;
    const struct point *before; /* the step's foot, or the lower of the dip's two rims */
    const struct point *after;  /* the step's top, or the dip's lowest point */
    uint64_t first_bytes;       /* the sizes that it spans */
    uint64_t last_bytes;
};

/* Where the rate is heading at the largest size. */
enum trend {
    TREND_UNKNOWN, /* no size is as small as half of it */
    TREND_RISING,
    TREND_LEVEL,
    TREND_FALLING,
};

/* Rates well above the largest size's, as from a cache or a link's burst allowance. */
struct peak {
    const struct point *top; /* the highest rate that its interval vouches for; NULL for no peak */
    uint64_t first_bytes;    /* no size outside these has such a rate */
    uint64_t last_bytes;
};

/* The points are the curve's own, and NULL where it has none to name. */
struct summary {
    const struct point *latency; /* at 8 B if measured, else at the smallest size */
    const struct point *largest; /* the largest size that has a rate */
    enum trend trend;
    bool sustained;                      /* whether the rate has stopped rising by that size */
    const struct point *half_rate;       /* the smallest size with half of the sustained rate */
    const struct point *below_half_rate; /* the size before that one */
    struct peak peak;
    struct feature *features; /* by size; the caller frees them */
    size_t feature_count;
};

struct summary summarize(const struct curve *curve);

/* A range of sizes over which the same curves are fastest. */
struct lead {
    uint64_t first_bytes;
    uint64_t last_bytes;
    bool *leaders; /* by curve: the fastest, and those whose intervals overlap its own */
};

/* Ranks curves over the sizes that they all have. Free with leads_free. */
struct lead *find_leads(const struct curve *const *curves, size_t count, size_t *lead_count);
void leads_free(struct lead *leads, size_t lead_count);

#endif
