/* Whether less of an operation hides behind computation than before. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "compare/compare.h"

/* From here on, a side outvotes one odd launch. */
#define SEVERAL_LAUNCHES 3

const char *const overlap_words[] = {
    [OVERLAP_NONE] = "",         [OVERLAP_SAME] = "same",          [OVERLAP_LOST] = "lost",
    [OVERLAP_GAINED] = "gained", [OVERLAP_MAYBE_LOST] = "unclear",
};

/* What one side has at one size. NAN where it has too few launches. */
struct shares {
    double median, second_least, most;
    bool noisy;
};

static struct shares weigh(const struct track *track, uint64_t bytes)
{
    double *values = allocate(track->count, sizeof *values);
    size_t count = 0;
    bool noisy = false;
    for (size_t i = 0; i < track->count; i++) {
        const struct point *point = curve_find_point(track->launches[i].curve, bytes);
        if (!point || isnan(point->values[VALUE_OVERLAP_PERCENT]) ||
            point->status == POINT_VERIFY || point->status == POINT_CORRUPT)
            continue;
        /* Other tools print 0 for less. */
        values[count++] = fmax(point->values[VALUE_OVERLAP_PERCENT], 0);
        noisy |= point->status != POINT_OK;
    }
    sort_values(values, count);
    bool several = count >= SEVERAL_LAUNCHES;
    struct shares shares = {median_of(values, count), several ? values[1] : NAN,
                            several ? values[count - 1] : NAN, noisy};
    free(values);
    return shares;
}

static double points_lost(const struct change *change)
{
    return change ? change->overlap_percent[BEFORE] - change->overlap_percent[AFTER] : NAN;
}

/* One disturbance can take all overlap from a size in a launch. So a loss must show in every launch
 * of several, or else in a row that is not noisy and on both sides of it. */
static void judge_size(struct comparison *comparison, struct pairing *pairing, size_t index)
{
    struct change *change = &pairing->changes[index];
    double lost = points_lost(change);
    change->overlap = isnan(lost)              ? OVERLAP_NONE
                      : lost < -OVERLAP_POINTS ? OVERLAP_GAINED
                                               : OVERLAP_SAME;
    if (!(lost > OVERLAP_POINTS))
        return;
    struct shares before = weigh(pairing->tracks[BEFORE], change->bytes);
    struct shares after = weigh(pairing->tracks[AFTER], change->bytes);
    double below = points_lost(change_neighbour(pairing, index, -1));
    double above = points_lost(change_neighbour(pairing, index, 1));
    bool shown =
        before.second_least - after.most > OVERLAP_POINTS ||
        (!before.noisy && !after.noisy && below > OVERLAP_POINTS && above > OVERLAP_POINTS);
    change->overlap = shown ? OVERLAP_LOST : OVERLAP_MAYBE_LOST;
    comparison->overlap_lost_count += shown;
    comparison->overlap_open_count += !shown && !(fmax(below, above) <= OVERLAP_POINTS);
}

void compare_overlap(struct comparison *comparison, struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->change_count; i++) {
        struct change *change = &pairing->changes[i];
        double *percent = change->overlap_percent;
        for (int side = 0; side < SIDES; side++)
            percent[side] = weigh(pairing->tracks[side], change->bytes).median;
        if (change_is_compared(change->kind) && isnan(percent[BEFORE]) != isnan(percent[AFTER]))
            sentence_add(&comparison->remarks,
                         "overlap is not compared where only the side %s has it",
                         isnan(percent[AFTER]) ? "before" : "after");
        pairing->has_overlap |= !isnan(points_lost(change));
    }
    for (size_t i = 0; i < pairing->change_count; i++)
        judge_size(comparison, pairing, i);
}
