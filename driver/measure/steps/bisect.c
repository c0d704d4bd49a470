#include "measure/steps/bisect.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "results/statistics.h"

/* A gap's ends are this far apart, which passes over the sizes beside a rung. Over a wider one, a
 * cache explains as much as a protocol. */
#define NARROWEST 1.2
#define WIDEST 2.05
/* Halves cannot tell a rise in one from a fall in the other. Of four parts, most show the slope. */
#define PARTS 4
/* A change that could be a step is followed, and held to STEP_FACTOR only at the end. */
#define SUSPECT 0.07
/* Passes over the parts go on until they agree, within these bounds. */
#define LEAST_PASSES 3
#define MOST_PASSES 9
#define CONFIRMING_PASSES 13
/* A gap this odd is searched again if a disturbance hid its step. */
#define PLAINLY_ODD 0.15
#define TRIES 3

static double time_of(const struct point *point)
{
    return point->values[VALUE_TIME_US];
}

static double slope_of(const struct gap *gap)
{
    return (time_of(gap->last) - time_of(gap->first)) /
           (double)(gap->last->bytes - gap->first->bytes);
}

/* Without a step, a gap's slope is near its neighbour's, and between none and a constant rate's. */
static double oddness_beside(const struct gap *gap, const struct gap *neighbour)
{
    double most = time_of(gap->first) / (double)gap->first->bytes;
    double expected = neighbour ? fmin(fmax(slope_of(neighbour), 0), most) : 0;
    return fabs(slope_of(gap) - expected) * (double)(gap->last->bytes - gap->first->bytes) /
           fmin(time_of(gap->first), time_of(gap->last));
}

static int oddest_first(const void *first, const void *second)
{
    const struct gap *a = first;
    const struct gap *b = second;
    return (a->oddness < b->oddness) - (a->oddness > b->oddness);
}

struct gap *gaps_to_search(const struct curve *curve, size_t *count)
{
    struct gap *gaps = NULL;
    size_t all = 0;
    const struct point *first = curve->points;
    const struct point *end = curve->points + curve->point_count;
    for (const struct point *last = first + 1; last < end; last++) {
        double ratio = (double)last->bytes / (double)first->bytes;
        bool goes_on = last + 1 < end && (double)last[1].bytes <= WIDEST * (double)first->bytes;
        if (ratio < NARROWEST && goes_on)
            continue;
        if (time_of(first) > 0 && time_of(last) > 0 && first->bytes > 0)
            *APPEND(gaps, all) = (struct gap){first, last, .wide = ratio > WIDEST};
        first = last;
    }
    for (size_t i = 0; i < all; i++) {
        const struct gap *below = i > 0 ? &gaps[i - 1] : NULL;
        const struct gap *above = i + 1 < all ? &gaps[i + 1] : below;
        gaps[i].oddness =
            gaps[i].wide ? SUSPECT
                         : fmax(oddness_beside(&gaps[i], below), oddness_beside(&gaps[i], above));
    }
    if (all > 1)
        qsort(gaps, all, sizeof *gaps, oddest_first);
    for (*count = 0; *count < all && gaps[*count].oddness >= SUSPECT;)
        ++*count;
    return gaps;
}

struct search {
    step_probe *probe;
    void *context;
    struct steps *steps;
};

/* Times the sizes one after the other, so that they see the same machine. Passes take turns at the
 * direction, so that a drift favours none. */
static bool take_pass(const struct search *search, const uint64_t *sizes, size_t count, int pass,
                      double *times_us)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = pass % 2 ? count - 1 - i : i;
        times_us[at] = search->probe(search->context, sizes[at]);
        if (isnan(times_us[at]))
            return false;
    }
    return true;
}

static bool confirm(const struct search *search, uint64_t before_bytes)
{
    const uint64_t sizes[] = {before_bytes, before_bytes + 1};
    double before_us[CONFIRMING_PASSES];
    double ratios[CONFIRMING_PASSES];
    for (int pass = 0; pass < CONFIRMING_PASSES; pass++) {
        double times_us[2];
        if (!take_pass(search, sizes, 2, pass, times_us))
            return false;
        before_us[pass] = times_us[0];
        ratios[pass] = times_us[1] / times_us[0];
    }
    struct estimate ratio = estimate_median(ratios, CONFIRMING_PASSES);
    double time_us = median_of(before_us, CONFIRMING_PASSES);
    if ((ratio.median >= STEP_FACTOR && ratio.low > 1) ||
        (ratio.median <= 1 / STEP_FACTOR && ratio.high < 1))
        *APPEND(search->steps->items, search->steps->count) =
            (struct step){sizes[0], sizes[1], time_us, time_us * ratio.median};
    return true;
}

/* Each part's change beyond the common slope, over its lower time. */
static void find_excess(const double *times_us, size_t parts, double *excess)
{
    double changes[PARTS];
    for (size_t i = 0; i < parts; i++)
        changes[i] = times_us[i + 1] - times_us[i];
    double common = parts == PARTS ? median_of(changes, parts) : 0;
    for (size_t i = 0; i < parts; i++)
        excess[i] = (times_us[i + 1] - times_us[i] - common) / fmin(times_us[i], times_us[i + 1]);
}

/* Whether all passes say the same of a part: that it rises, that it falls, or that it does neither.
 */
static bool passes_agree(double *excess, int passes)
{
    sort_values(excess, passes);
    /* Each two further passes allow for one that was disturbed. */
    int outliers = (passes - LEAST_PASSES) / 2;
    double low = excess[(outliers + 1) / 2];
    double high = excess[passes - 1 - (outliers + 1) / 2];
    return low > SUSPECT || high < -SUSPECT || (low > -SUSPECT && high < SUSPECT);
}

static bool narrow(const struct search *search, uint64_t first_bytes, uint64_t last_bytes)
{
    uint64_t width = last_bytes - first_bytes;
    if (width == 1)
        return confirm(search, first_bytes);
    size_t parts = MIN(width, PARTS);
    uint64_t sizes[PARTS + 1];
    for (size_t i = 0; i <= parts; i++)
        sizes[i] = first_bytes + width * i / parts;

    double excess[PARTS][MOST_PASSES];
    int passes = 0;
    for (bool agreed = false; !agreed && passes < MOST_PASSES;) {
        double times_us[PARTS + 1];
        double found[PARTS];
        if (!take_pass(search, sizes, parts + 1, passes++, times_us))
            return false;
        find_excess(times_us, parts, found);
        agreed = passes >= LEAST_PASSES;
        for (size_t i = 0; i < parts; i++) {
            excess[i][passes - 1] = found[i];
            agreed = agreed && passes_agree(excess[i], passes);
        }
    }
    for (size_t i = 0; i < parts; i++)
        if (fabs(median_of(excess[i], passes)) > SUSPECT && !narrow(search, sizes[i], sizes[i + 1]))
            return false;
    return true;
}

bool bisect_gap(const struct gap *gap, step_probe *probe, void *context, struct steps *steps)
{
    const struct search search = {probe, context, steps};
    size_t known = steps->count;
    int tries = gap->oddness > PLAINLY_ODD ? TRIES : 1;
    while (tries-- > 0 && steps->count == known)
        if (!narrow(&search, gap->first->bytes, gap->last->bytes))
            return false;
    return true;
}
