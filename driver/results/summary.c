#include "results/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A sweep compares a hundred neighbours, so a few intervals miss by chance. A feature has to clear
 * them by this factor too. */
#define MARGIN 1.1
/* Sizes within this factor are as good as the same, like the ladder's 3 bytes less and more. */
#define NEAR 1.05

/* The slowest and fastest rates within a point's interval, in bytes per microsecond. */
static double least_rate(const struct point *point)
{
    return (double)point->bytes / point->values[VALUE_TIME_HIGH_US];
}

static double most_rate(const struct point *point)
{
    return (double)point->bytes / point->values[VALUE_TIME_LOW_US];
}

static bool is_slower(const struct point *point, const struct point *than)
{
    return most_rate(point) * MARGIN < least_rate(than);
}

/* The point of a larger size whose interval vouches for the highest rate, or NULL. */
static const struct point *best_beyond(const struct curve *curve, const struct point *point)
{
    const struct point *best = NULL;
    while (++point < curve->points + curve->point_count)
        if (point_is_timing(point) && least_rate(point) > (best ? least_rate(best) : 0))
            best = point;
    return best;
}

static bool is_near(const struct point *smaller, const struct point *larger)
{
    return (double)larger->bytes <= NEAR * (double)smaller->bytes;
}

static bool is_step(const struct point *before, const struct point *after,
                    const struct point *beyond)
{
    /* Over a wide gap, a cache explains as much as a protocol. */
    if (after->bytes > 2 * before->bytes)
        return false;
    if (after->values[VALUE_TIME_HIGH_US] * MARGIN < before->values[VALUE_TIME_LOW_US])
        return true;
    /* A gradual fall that no larger size makes up is only the end of a peak. */
    return is_slower(after, before) &&
           (is_near(before, after) || (beyond && is_slower(after, beyond)));
}

static void find_features(const struct curve *curve, struct summary *summary)
{
    const struct point *best = NULL; /* since the last step */
    struct feature *dip = NULL;
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        const struct point *beyond = best_beyond(curve, point);
        /* A dip has higher rates on both sides, and is measured from the lower side. */
        const struct point *rim = NULL;
        if (best && beyond)
            rim = least_rate(beyond) < least_rate(best) ? beyond : best;
        if (!point_is_timing(point)) {
            best = NULL;
        } else if (best && is_step(point - 1, point, beyond)) {
            *APPEND(summary->features, summary->feature_count) =
                (struct feature){FEATURE_STEP, point - 1, point, point[-1].bytes, point->bytes};
            best = point;
        } else if (rim && is_slower(point, rim)) {
            if (!dip) {
                dip = APPEND(summary->features, summary->feature_count);
                *dip = (struct feature){FEATURE_DIP, rim, point, point->bytes, point->bytes};
            }
            dip->last_bytes = point->bytes;
            if (most_rate(point) < most_rate(dip->after))
                dip->after = point;
            continue;
        } else if (!best || least_rate(point) > least_rate(best)) {
            best = point;
        } else if (dip && rim && most_rate(point) < least_rate(rim)) {
            continue; /* not out of it yet */
        }
        dip = NULL;
    }
}

/* The row's rate, or 0 if it has none that counts. */
static double rate_of(const struct point *point)
{
    return point_is_timing(point) ? fmax(point->values[VALUE_MB_PER_S], 0) : 0;
}

/* The same at the slow end of its interval, if it has one. */
static double sure_rate(const struct point *point)
{
    const double *values = point->values;
    return rate_of(point) * fmin(values[VALUE_TIME_US] / values[VALUE_TIME_HIGH_US], 1);
}

/* And at the fast end. */
static double possible_rate(const struct point *point)
{
    const double *values = point->values;
    return rate_of(point) * fmax(values[VALUE_TIME_US] / values[VALUE_TIME_LOW_US], 1);
}

/* The largest size with a rate, up to `bytes`, or NULL. Sizes a few bytes apart measure the same
 * thing, so of those it is the one with the median rate. */
static const struct point *largest_up_to(const struct curve *curve, uint64_t bytes)
{
    const struct point *near[3];
    size_t count = 0;
    for (size_t i = curve->point_count; i-- > 0 && count < COUNT_OF(near);) {
        const struct point *point = &curve->points[i];
        if (point->bytes <= bytes && rate_of(point) > 0 && (!count || is_near(point, near[0])))
            near[count++] = point;
    }
    for (size_t i = 1; count == COUNT_OF(near) && i < count; i++) {
        double rate = rate_of(near[i]);
        if ((rate - rate_of(near[0])) * (rate - rate_of(near[count - i])) < 0)
            return near[i];
    }
    return count ? near[0] : NULL;
}

static enum trend trend_at(const struct curve *curve, const struct point *point)
{
    const struct point *smaller = largest_up_to(curve, point->bytes / 2);
    if (!smaller)
        return TREND_UNKNOWN;
    /* Scales a gain to the last doubling, with the time as a straight line between the sizes. */
    double scale = (double)smaller->bytes / (double)(point->bytes - smaller->bytes);
    /* A disturbance only slows, so the slower point is taken at the fast end of its interval. */
    if (1 + scale * (rate_of(point) / possible_rate(smaller) - 1) > MARGIN)
        return TREND_RISING;
    if (1 + scale * (possible_rate(point) / rate_of(smaller) - 1) < 1 / MARGIN)
        return TREND_FALLING;
    return TREND_LEVEL;
}

static struct peak find_peak(const struct curve *curve, const struct point *largest)
{
    struct peak peak = {0};
    double above = MARGIN * rate_of(largest);
    for (const struct point *point = curve->points; !is_near(point, largest); point++) {
        if (rate_of(point) <= above)
            continue;
        if (!peak.first_bytes)
            peak.first_bytes = point->bytes;
        peak.last_bytes = point->bytes;
        if (sure_rate(point) > (peak.top ? sure_rate(peak.top) : above))
            peak.top = point;
    }
    return peak;
}

static void find_half_rate(const struct curve *curve, struct summary *summary)
{
    const struct point *point = curve->points;
    for (; 2 * rate_of(point) < rate_of(summary->largest); point++)
        if (rate_of(point) > 0)
            summary->below_half_rate = point;
    summary->half_rate = point;
}

struct summary summarize(const struct curve *curve)
{
    struct summary summary = {.largest = largest_up_to(curve, UINT64_MAX)};
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        if (point_is_timing(point) && (!summary.latency || point->bytes == 8))
            summary.latency = point;
    }
    if (summary.largest) {
        summary.trend = trend_at(curve, summary.largest);
        summary.sustained = summary.trend == TREND_LEVEL || summary.trend == TREND_FALLING;
        summary.peak = find_peak(curve, summary.largest);
    }
    if (summary.sustained)
        find_half_rate(curve, &summary);
    find_features(curve, &summary);
    return summary;
}

/* NULL unless every curve has a timing of this size. */
static bool *leaders_at(const struct curve *const *curves, size_t count, uint64_t bytes)
{
    const struct point *fastest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct point *point = curve_find_point(curves[i], bytes);
        if (!point || !point_is_timing(point))
            return NULL;
        if (!fastest || point->values[VALUE_TIME_US] < fastest->values[VALUE_TIME_US])
            fastest = point;
    }
    bool *leaders = allocate(count, sizeof *leaders);
    /* Without intervals nothing shows that a curve is slower, so it ties. */
    for (size_t i = 0; i < count; i++)
        leaders[i] = !(curve_find_point(curves[i], bytes)->values[VALUE_TIME_LOW_US] >
                       fastest->values[VALUE_TIME_HIGH_US]);
    return leaders;
}

struct lead *find_leads(const struct curve *const *curves, size_t count, size_t *lead_count)
{
    struct lead *leads = NULL;
    *lead_count = 0;
    for (size_t i = 0; count > 0 && i < curves[0]->point_count; i++) {
        uint64_t bytes = curves[0]->points[i].bytes;
        bool *leaders = leaders_at(curves, count, bytes);
        if (!leaders)
            continue;
        if (leads &&
            memcmp(leads[*lead_count - 1].leaders, leaders, count * sizeof *leaders) == 0) {
            leads[*lead_count - 1].last_bytes = bytes;
            free(leaders);
        } else {
            *APPEND(leads, *lead_count) = (struct lead){bytes, bytes, leaders};
        }
    }
    return leads;
}

void leads_free(struct lead *leads, size_t lead_count)
{
    for (size_t i = 0; i < lead_count; i++)
        free(leads[i].leaders);
    free(leads);
}
