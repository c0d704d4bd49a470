#include "results/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_values(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
}

double median_of(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    sort_values(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The largest k for which the k-th value from either end brackets the median with at least 95%
 * probability, or 0. The number of values below the median is binomial(count, 1/2). */
static size_t interval_rank(size_t count)
{
    double log_term = (double)count * log(0.5);
    double tail = exp(log_term);
    size_t rank = 0;
    while (tail <= 0.025) {
        log_term += log((double)(count - rank) / (double)(rank + 1));
        tail += exp(log_term);
        rank++;
    }
    return rank;
}

struct estimate estimate_median(double *values, size_t count)
{
    struct estimate estimate = {median_of(values, count), NAN, NAN};
    size_t rank = interval_rank(count);
    if (rank > 0) {
        estimate.low = values[rank - 1];
        estimate.high = values[count - rank];
    }
    return estimate;
}

double percentile_of(double *values, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    sort_values(values, count);
    size_t rank = (size_t)ceil(fraction * (double)count - 1e-9);
    return values[rank ? rank - 1 : 0];
}

double estimate_spread(struct estimate estimate)
{
    return fmax(estimate.high - estimate.median, estimate.median - estimate.low) / estimate.median;
}
