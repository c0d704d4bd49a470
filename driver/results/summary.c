#include "results/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A sweep compares a hundred neighbours, so a few intervals miss by chance. A feature has to clear
 * them by this factor too. */
#define MARGIN 1.1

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

static bool is_step(const struct point *before, const struct point *after)
{
    /* Over a wide gap, a cache explains as much as a protocol. */
    if (after->bytes > 2 * before->bytes)
        return false;
    return is_slower(after, before) ||
           after->values[VALUE_TIME_HIGH_US] * MARGIN < before->values[VALUE_TIME_LOW_US];
}

static void find_features(const struct curve *curve, struct summary *summary)
{
    const struct point *best = NULL; /* since the last step */
    struct feature *dip = NULL;
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        if (!point_is_timing(point)) {
            best = NULL;
        } else if (best && is_step(point - 1, point)) {
            *APPEND(summary->features, summary->feature_count) =
                (struct feature){FEATURE_STEP, point - 1, point, point[-1].bytes, point->bytes};
            best = point;
        } else if (best && is_slower(point, best)) {
            if (!dip) {
                dip = APPEND(summary->features, summary->feature_count);
                *dip = (struct feature){FEATURE_DIP, best, point, point->bytes, point->bytes};
            }
            dip->last_bytes = point->bytes;
            if (most_rate(point) < most_rate(dip->after))
                dip->after = point;
            continue;
        } else if (!best || least_rate(point) > least_rate(best)) {
            best = point;
        } else if (dip && most_rate(point) < least_rate(best)) {
            continue; /* not out of it yet */
        }
        dip = NULL;
    }
}

/* The row's rate at the slow end of its interval, if it has one. */
static double sure_rate(const struct point *point)
{
    const double *values = point->values;
    return values[VALUE_MB_PER_S] * fmin(values[VALUE_TIME_US] / values[VALUE_TIME_HIGH_US], 1);
}

struct summary summarize(const struct curve *curve)
{
    struct summary summary = {0};
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        if (!point_is_timing(point))
            continue;
        if (!summary.latency || point->bytes == 8)
            summary.latency = point;
        if (sure_rate(point) > (summary.peak ? sure_rate(summary.peak) : 0))
            summary.peak = point;
        bool fallen = summary.peak &&
                      point->values[VALUE_MB_PER_S] * MARGIN < summary.peak->values[VALUE_MB_PER_S];
        summary.sustained = fallen ? point : NULL;
    }
    for (size_t i = 0; summary.peak && !summary.half_peak; i++)
        if (point_is_timing(&curve->points[i]) &&
            2 * curve->points[i].values[VALUE_MB_PER_S] >= summary.peak->values[VALUE_MB_PER_S])
            summary.half_peak = &curve->points[i];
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
