#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/result_table.h"

/* What one side has at one size. */
struct evidence {
    size_t points;
    size_t timings;
    struct estimate between; /* the median over launches, with its interval if there are enough */
    struct estimate span;    /* the same median, from the fastest launch to the slowest */
};

/* With few samples an interval ends at the slowest, and one stray there would hide any regression.
 * So the slow side counts as at most twice as wide as the fast side. */
static double value_of(const struct point *point, enum point_value value)
{
    const double *values = point->values;
    double fast_side = values[VALUE_TIME_US] / values[VALUE_TIME_LOW_US];
    double most = values[VALUE_TIME_US] * fast_side * fast_side;
    return value == VALUE_TIME_HIGH_US && values[value] > most ? most : values[value];
}

/* One value of each launch that has a timing at this size, sorted. Gives their number. */
static size_t collect(const struct track *track, uint64_t bytes, enum point_value value,
                      double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < track->count; i++) {
        const struct point *point = curve_find_point(track->curves[i], bytes);
        if (point && point_is_timing(point) && point->values[VALUE_TIME_US] > 0 &&
            isfinite(point->values[value]))
            values[count++] = value_of(point, value);
    }
    sort_values(values, count);
    return count;
}

static struct evidence weigh(const struct track *track, uint64_t bytes)
{
    struct evidence evidence = {0};
    for (size_t i = 0; i < track->count; i++)
        evidence.points += curve_find_point(track->curves[i], bytes) != NULL;
    double *values = allocate(track->count, sizeof *values);
    evidence.timings = collect(track, bytes, VALUE_TIME_US, values);
    evidence.between = estimate_median(values, evidence.timings);
    double least = evidence.timings > 1 ? values[0] : NAN;
    double most = evidence.timings > 1 ? values[evidence.timings - 1] : NAN;
    /* At one size in many, a few launches agree by luck. So the span is never narrower than a
     * typical launch's own interval, which is all that a single launch has. */
    double low = median_of(values, collect(track, bytes, VALUE_TIME_LOW_US, values));
    double high = median_of(values, collect(track, bytes, VALUE_TIME_HIGH_US, values));
    evidence.span = (struct estimate){evidence.between.median, fmin(least, low), fmax(most, high)};
    free(values);
    return evidence;
}

/* A single launch on the other side could be like any launch of this one. */
static struct estimate with_noise(const struct evidence *own, const struct evidence *other)
{
    return isnan(own->between.low) || other->timings == 1 ? own->span : own->between;
}

/* Unknown noise counts as none; an interval always holds its median. */
static double low_of(struct estimate time)
{
    return fmin(time.low, time.median);
}

static double high_of(struct estimate time)
{
    return fmax(time.high, time.median);
}

/* A disturbance only ever adds time. It can lift a whole median, so a real change must also
 * show between the two sides at their best. */
static bool is_slower(struct estimate slow, struct estimate fast, double limit)
{
    double fast_best = isnan(slow.low) ? fast.median : low_of(fast);
    return low_of(slow) > high_of(fast) && low_of(slow) > limit * fast_best;
}

static struct change judge_size(const struct pairing *pairing, uint64_t bytes, double tolerance)
{
    struct evidence old = weigh(pairing->tracks[BEFORE], bytes);
    struct evidence new = weigh(pairing->tracks[AFTER], bytes);
    struct estimate before = with_noise(&old, &new);
    struct estimate after = with_noise(&new, &old);
    struct change change = {
        bytes, CHANGE_SAME, {before, after}, {after.median / before.median, NAN, NAN}};
    if (isfinite(change.ratio.median) && (isfinite(before.low) || isfinite(after.low))) {
        change.ratio.low = low_of(after) / high_of(before);
        change.ratio.high = high_of(after) / low_of(before);
    }
    /* Six printed digits must not turn exactly the tolerance into more than it. */
    double limit = (1 + tolerance) * (1 + 1e-5);
    if (!old.points || !new.points)
        change.kind = old.points ? CHANGE_ONLY_BEFORE : CHANGE_ONLY_AFTER;
    else if (!old.timings || !new.timings)
        change.kind = CHANGE_NO_TIMING;
    else if (after.median > limit * before.median)
        change.kind = is_slower(after, before, limit) ? CHANGE_SLOWER : CHANGE_UNCLEAR;
    else if (before.median > limit * after.median)
        change.kind = is_slower(before, after, limit) ? CHANGE_FASTER : CHANGE_UNCLEAR;
    return change;
}

static void judge_pairing(struct comparison *comparison, struct pairing *pairing)
{
    double *sizes = NULL;
    size_t count = 0;
    bool unchecked = false;
    for (int side = 0; side < SIDES; side++) {
        const struct track *track = pairing->tracks[side];
        for (size_t i = 0; i < track->count; i++) {
            for (size_t j = 0; j < track->curves[i]->point_count; j++) {
                const struct point *point = &track->curves[i]->points[j];
                *APPEND(sizes, count) = (double)point->bytes;
                comparison->corrupt |= side == AFTER && point->status == POINT_CORRUPT;
                unchecked |= point->status == POINT_INCOMPLETE;
            }
        }
    }
    sort_values(sizes, count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sizes[i] == sizes[i - 1])
            continue;
        struct change change = judge_size(pairing, (uint64_t)sizes[i], comparison->tolerance);
        *APPEND(pairing->changes, pairing->change_count) = change;
        comparison->counts[change.kind]++;
    }
    if (unchecked && comparison->gaps.count == 0)
        names_add(&comparison->gaps, "some points are marked incomplete");
    free(sizes);
}

static void find_shortfalls(struct comparison *comparison, const struct launches *launches)
{
    struct names *gaps = &comparison->gaps;
    for (size_t i = 0; i < launches->count; i++) {
        char *shortfall = result_shortfall(&launches->results[i]);
        if (shortfall)
            *APPEND(gaps->items, gaps->count) = text_format("%s %s", launches->paths[i], shortfall);
        free(shortfall);
    }
}

bool compare(const struct launches sides[SIDES], const struct compare_rules *rules,
             struct comparison *comparison, struct problem *problem)
{
    *comparison = (struct comparison){{sides[BEFORE], sides[AFTER]}, rules->tolerance};
    if (!compare_pair_curves(comparison, rules, problem))
        return false;
    find_shortfalls(comparison, &sides[BEFORE]);
    find_shortfalls(comparison, &sides[AFTER]);
    for (size_t i = 0; i < comparison->pairing_count; i++)
        judge_pairing(comparison, &comparison->pairings[i]);

    const size_t *counts = comparison->counts;
    if (counts[CHANGE_NO_TIMING] > 0)
        names_add(&comparison->gaps, "some sizes have no timing on one side");
    size_t compared = counts[CHANGE_SAME] + counts[CHANGE_SLOWER] + counts[CHANGE_FASTER] +
                      counts[CHANGE_UNCLEAR];
    return compared > 0 || comparison->corrupt ||
           REFUSE(problem, "nothing to compare: %s",
                  counts[CHANGE_NO_TIMING] ? "the sizes that both sides have are not timings (from "
                                             "--verify, corrupt, or empty)"
                                           : "the two sides have no size in common");
}

enum status comparison_status(const struct comparison *comparison)
{
    if (comparison->counts[CHANGE_SLOWER] > 0 || comparison->corrupt)
        return STATUS_FAILED;
    return comparison->gaps.count > 0 ? STATUS_INCOMPLETE : STATUS_DONE;
}

void comparison_free(struct comparison *comparison)
{
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->track_counts[side]; i++)
            free(comparison->tracks[side][i].curves);
        free(comparison->tracks[side]);
    }
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        free(comparison->pairings[i].title);
        free(comparison->pairings[i].changes);
    }
    free(comparison->pairings);
    free(comparison->shared);
    names_free(&comparison->gaps);
    *comparison = (struct comparison){0};
}
