/* What a curve comes down to. Only differences beyond the points' intervals count. */
#ifndef PIPESWEEP_SUMMARY_H
#define PIPESWEEP_SUMMARY_H

#include <stdbool.h>

#include "results/result.h"

/* Something in a curve's shape that the growing size does not explain. */
struct feature {
    enum {
        FEATURE_STEP, /* between neighbours, the time jumps by more than the size, or falls */
        FEATURE_DIP,  /* over some sizes, the rate is below that of a smaller one */
    } kind;
    const struct point *before; /* the step's foot, or the best point before the dip */
    const struct point *after;  /* the step's top, or the dip's lowest point */
    uint64_t first_bytes;       /* the sizes that it spans */
    uint64_t last_bytes;
};

/* The points are the curve's own, and NULL where it has none to name. */
struct summary {
    const struct point *latency;   /* at 8 B if measured, else at the smallest size */
    const struct point *peak;      /* the highest rate that its interval vouches for */
    const struct point *sustained; /* the largest size, if its rate is well below the peak */
    const struct point *half_peak; /* the smallest size with half of the peak rate */
    struct feature *features;      /* by size; the caller frees them */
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
