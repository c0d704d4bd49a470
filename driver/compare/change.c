/* Whether one size got slower, given each side's launches. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compare/compare.h"
#include "results/patterns.h"

/* From here on, the spread between launches is known well enough to stand alone. */
#define MANY_LAUNCHES 9

/* What one side has at one size. The estimates lie around the median over launches. */
struct evidence {
    size_t points;
    size_t timings;
    struct estimate all;     /* from the fastest launch to the slowest */
    struct estimate usual;   /* the same without odd launches */
    struct estimate typical; /* a typical launch's own interval */
    double rounding;         /* a typical launch's */
};

/* A disturbance only adds time. So the slow side of a span counts as at most `widths` times as wide
 * as its fast side. */
static double without_strays(struct estimate time, double widths)
{
    double most = time.median * pow(time.median / time.low, widths);
    return time.high > most ? most : time.high;
}

/* Leaves out what one odd launch could have moved. Two launches cannot outvote each other. */
static struct estimate without_odd(double *sorted, size_t count, struct estimate time)
{
    if (count < 3)
        return (struct estimate){time.median, sorted[0], sorted[count - 1]};
    bool slow_is_odder = sorted[count - 1] / time.median >= time.median / sorted[0];
    double low = sorted[count >= 5 || !slow_is_odder];
    double high = sorted[count - 1 - (count >= 5 || slow_is_odder)];
    /* Many launches have a narrower interval of their median. */
    return (struct estimate){median_of(sorted + !slow_is_odder, count - 1), fmax(low, time.low),
                             fmin(high, time.high)};
}

/* The point with the time to compare in place of time_us. A mean over ranks has no interval or
 * rounding of its own, and takes those of the slowest rank's time. */
static struct point point_as(const struct launch *launch, struct point point,
                             enum point_value compared)
{
    double *values = point.values;
    /* One pair is its own mean. */
    char *const *keys = launch->curve->keys;
    if (!pattern_named(keys[KEY_PATTERN])->all_ranks && strcmp(keys[KEY_RANKS], "2") == 0)
        values[VALUE_TIME_MEAN_US] = fmax(values[VALUE_TIME_US], values[VALUE_TIME_MEAN_US]);
    double share = values[compared] / values[VALUE_TIME_US];
    values[VALUE_TIME_US] = values[compared];
    values[VALUE_TIME_LOW_US] *= share;
    values[VALUE_TIME_HIGH_US] *= share;
    return point;
}

static struct evidence weigh(const struct track *track, uint64_t bytes, enum point_value compared)
{
    struct evidence evidence = {0};
    double *times = allocate(4 * track->count, sizeof *times);
    double *lows = times + track->count;
    double *highs = lows + track->count;
    double *roundings = highs + track->count;
    size_t intervals = 0;
    for (size_t i = 0; i < track->count; i++) {
        const struct point *found = curve_find_point(track->launches[i].curve, bytes);
        if (!found)
            continue;
        evidence.points++;
        struct point point = point_as(&track->launches[i], *found, compared);
        const double *values = point.values;
        if (!point_is_timing(&point) || !(values[VALUE_TIME_US] > 0))
            continue;
        struct estimate own = {values[VALUE_TIME_US], values[VALUE_TIME_LOW_US],
                               values[VALUE_TIME_HIGH_US]};
        roundings[evidence.timings] = point.rounding;
        times[evidence.timings++] = own.median;
        if (isfinite(own.low) && isfinite(own.high)) {
            lows[intervals] = own.low;
            highs[intervals++] = without_strays(own, 2);
        }
    }
    struct estimate time = estimate_median(times, evidence.timings);
    evidence.all = evidence.usual = time;
    evidence.rounding = evidence.timings > 0 ? median_of(roundings, evidence.timings) : 0;
    if (evidence.timings > 1) {
        evidence.all = (struct estimate){time.median, times[0], times[evidence.timings - 1]};
        evidence.usual = without_odd(times, evidence.timings, time);
    }
    evidence.typical =
        (struct estimate){time.median, median_of(lows, intervals), median_of(highs, intervals)};
    free(times);
    return evidence;
}

/* A single launch on the other side could be like any launch of this one. And at one size in many,
 * launches agree by luck, so the span is never narrower than a typical launch's own interval. */
static struct estimate with_noise(const struct evidence *own, const struct evidence *other)
{
    struct estimate span = other->timings == 1 ? own->all : own->usual;
    span.median = own->all.median;
    if (own->timings >= MANY_LAUNCHES && other->timings > 1)
        return span;
    return (struct estimate){span.median, fmin(span.low, own->typical.low),
                             fmax(span.high, own->typical.high)};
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

/* A disturbance can lift a whole median, so a real change must also show between the two sides at
 * their best. */
static bool is_slower(struct estimate slow, struct estimate fast, double limit)
{
    double fast_best = isnan(slow.low) ? fast.median : low_of(fast);
    return slow.median > limit * fast.median && low_of(slow) > high_of(fast) &&
           low_of(slow) > limit * fast_best;
}

/* Equal medians show nothing where launches scatter widely, unless they are the same launches. */
static bool may_be_slower(struct estimate after, struct estimate before, double limit)
{
    bool same =
        after.median == before.median && after.low == before.low && after.high == before.high;
    return !same && (fmax(without_strays(after, 0.5), after.median) > limit * low_of(before) ||
                     high_of(after) > FAR_BEYOND_NOISE * limit * high_of(before));
}

/* How many launches can be compared. */
static size_t in_common(const struct evidence sides[SIDES])
{
    return sides[BEFORE].timings && sides[AFTER].timings
               ? sides[BEFORE].timings + sides[AFTER].timings
               : 0;
}

static struct change change_in(const struct evidence sides[SIDES], enum point_value compared,
                               uint64_t bytes, double tolerance)
{
    struct evidence old = sides[BEFORE];
    struct evidence new = sides[AFTER];
    struct estimate before = with_noise(&old, &new);
    struct estimate after = with_noise(&new, &old);
    struct change change = {
        bytes, CHANGE_SAME, compared, {before, after}, {after.median / before.median, NAN, NAN}};
    change.timings[BEFORE] = old.timings;
    change.timings[AFTER] = new.timings;
    change.untimed = old.timings < old.points || new.timings < new.points;
    if (isfinite(change.ratio.median) && (isfinite(before.low) || isfinite(after.low))) {
        change.ratio.low = low_of(after) / high_of(before);
        change.ratio.high = high_of(after) / low_of(before);
    }
    /* Rounding is no change: neither another tool's, nor that of our six digits. */
    double limit = (1 + tolerance) * (1 + 1e-5) / ((1 - old.rounding) * (1 - new.rounding));
    if (!old.points || !new.points)
        change.kind = old.points ? CHANGE_ONLY_BEFORE : CHANGE_ONLY_AFTER;
    else if (!old.timings || !new.timings)
        change.kind = CHANGE_NO_TIMING;
    else if (is_slower(after, before, limit))
        change.kind = CHANGE_SLOWER;
    else if (is_slower(before, after, limit))
        change.kind = CHANGE_FASTER;
    else if (after.median > limit * limit * before.median ||
             may_be_slower(new.usual, old.usual, limit))
        change.kind = CHANGE_MAYBE_SLOWER;
    else if (before.median > limit * after.median)
        change.kind = CHANGE_MAYBE_FASTER;
    return change;
}

struct change change_at(const struct pairing *pairing, uint64_t bytes, double tolerance)
{
    static const int gravity[CHANGE_KINDS] = {[CHANGE_MAYBE_SLOWER] = 1, [CHANGE_SLOWER] = 2};
    struct evidence slowest[SIDES];
    struct evidence means[SIDES];
    bool timed = true;
    for (int side = 0; side < SIDES; side++) {
        slowest[side] = weigh(pairing->tracks[side], bytes, VALUE_TIME_US);
        means[side] = weigh(pairing->tracks[side], bytes, VALUE_TIME_MEAN_US);
        timed &= slowest[side].timings + means[side].timings > 0;
    }
    struct change change = change_in(slowest, VALUE_TIME_US, bytes, tolerance);
    if (timed && change.kind == CHANGE_NO_TIMING)
        change.kind = CHANGE_UNLIKE;
    if (in_common(means) <= in_common(slowest))
        return change;
    /* The means cover more launches, but can hide one slow rank. */
    struct change of_means = change_in(means, VALUE_TIME_MEAN_US, bytes, tolerance);
    memcpy(change.timings, of_means.timings, sizeof change.timings);
    change.untimed = of_means.untimed;
    return gravity[change.kind] > gravity[of_means.kind] ? change : of_means;
}

bool change_is_compared(enum change_kind kind)
{
    return kind != CHANGE_ONLY_BEFORE && kind != CHANGE_ONLY_AFTER && kind != CHANGE_NO_TIMING &&
           kind != CHANGE_UNLIKE;
}

const struct change *change_neighbour(const struct pairing *pairing, size_t index, int step)
{
    double own = fmax((double)pairing->changes[index].bytes, 1);
    for (size_t i = index + (size_t)step; i < pairing->change_count; i += (size_t)step) {
        double other = fmax((double)pairing->changes[i].bytes, 1);
        if (fmax(own, other) > NEIGHBOUR_FACTOR * fmin(own, other))
            break;
        if (change_is_compared(pairing->changes[i].kind))
            return &pairing->changes[i];
    }
    return NULL;
}
