/* Order statistics. None of them assumes a distribution. */
#ifndef PIPESWEEP_STATISTICS_H
#define PIPESWEEP_STATISTICS_H

#include <stddef.h>

struct estimate {
    double median; /* NAN without values */
    double low;    /* the 95% interval of the median; NAN below six values */
    double high;
};

void sort_values(double *values, size_t count);

/* These sort `values` in place. */
double median_of(double *values, size_t count);
struct estimate estimate_median(double *values, size_t count);
/* The smallest value that at least `fraction` of the values do not exceed; NAN without values. */
double percentile_of(double *values, size_t count, double fraction);

/* The interval's longer side, as a fraction of the median; NAN without an interval. */
double estimate_spread(struct estimate estimate);

#endif
