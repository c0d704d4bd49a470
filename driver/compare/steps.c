/* Whether the steps of a curve have moved, appeared or gone. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "compare/compare.h"

/* Steps this close are the same step. */
#define SAME_BYTES 16
/* A search can miss a jump in time of less than this, so its absence shows nothing. */
#define CLEAR_JUMP 1.2
/* A disturbed search still ends within this factor of its step. */
#define STRAY_FACTOR 2

const char *const step_change_words[] = {"moved", "appeared", "gone"};

struct search {
    const struct curve *curve;
    struct steps steps;
};

/* What the searches of one side found. */
struct searches {
    struct search *launches; /* those that were searched */
    size_t count;
    struct steps agreed;
};

/* As a logarithm: above 0 where the time rises. */
static double jump_of(const struct step *step)
{
    return log(step->after_us / step->before_us);
}

static bool is_clear(const struct step *step)
{
    return fabs(jump_of(step)) >= log(CLEAR_JUMP);
}

/* The ratio of their sizes, at least 1. */
static double distance(const struct step *first, const struct step *second)
{
    return (double)MAX(first->after_bytes, second->after_bytes) /
           (double)MIN(first->after_bytes, second->after_bytes);
}

/* The first size past a step lies above before_bytes and up to after_bytes. */
static bool lies_below(const struct step *first, const struct step *second)
{
    return second->before_bytes >= first->after_bytes &&
           second->before_bytes - first->after_bytes >= SAME_BYTES;
}

/* Of several, the one with the largest jump. */
static const struct step *find_same(const struct steps *steps, const struct step *step)
{
    const struct step *same = NULL;
    for (const struct step *at = steps->items; at < steps->items + steps->count; at++)
        if (!lies_below(at, step) && !lies_below(step, at) &&
            (!same || fabs(jump_of(at)) > fabs(jump_of(same))))
            same = at;
    return same;
}

/* And then the larger jump. */
static int narrower_first(const void *first, const void *second)
{
    const struct step *a = first;
    const struct step *b = second;
    uint64_t a_bytes = a->after_bytes - a->before_bytes;
    uint64_t b_bytes = b->after_bytes - b->before_bytes;
    if (a_bytes != b_bytes)
        return a_bytes < b_bytes ? -1 : 1;
    return (fabs(jump_of(a)) < fabs(jump_of(b))) - (fabs(jump_of(a)) > fabs(jump_of(b)));
}

/* Whether most launches have the step. If so, it gets their median times. */
static bool is_agreed(const struct searches *searches, struct step *step)
{
    double *times = allocate(2 * searches->count, sizeof *times);
    double *jumps = times + searches->count;
    size_t votes = 0;
    for (size_t i = 0; i < searches->count; i++) {
        const struct step *same = find_same(&searches->launches[i].steps, step);
        if (same) {
            times[votes] = same->before_us;
            jumps[votes++] = jump_of(same);
        }
    }
    step->before_us = median_of(times, votes);
    step->after_us = step->before_us * exp(median_of(jumps, votes));
    free(times);
    return 2 * votes > searches->count;
}

static struct searches read_searches(const struct track *track)
{
    struct searches searches = {0};
    struct steps all = {0};
    for (size_t i = 0; i < track->count; i++) {
        struct steps steps;
        if (!steps_read(track->launches[i].result, track->launches[i].curve, &steps))
            continue;
        *APPEND(searches.launches, searches.count) =
            (struct search){track->launches[i].curve, steps};
        for (size_t j = 0; j < steps.count; j++)
            *APPEND(all.items, all.count) = steps.items[j];
    }
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, narrower_first);
    for (size_t i = 0; i < all.count; i++)
        if (!find_same(&searches.agreed, &all.items[i]) && is_agreed(&searches, &all.items[i]))
            *APPEND(searches.agreed.items, searches.agreed.count) = all.items[i];
    free(all.items);
    return searches;
}

static void searches_free(struct searches *searches)
{
    for (size_t i = 0; i < searches->count; i++)
        steps_free(&searches->launches[i].steps);
    free(searches->launches);
    free(searches->agreed.items);
}

static bool has_swept(const struct curve *curve, const struct step *step)
{
    return curve->point_count > 0 && curve->points[0].bytes <= step->before_bytes &&
           step->after_bytes <= curve->points[curve->point_count - 1].bytes;
}

/* Whether most launches show that the step is not there. One that has a step nearby, on which the
 * others do not agree, may have found this one and misplaced it. */
static bool is_absent(const struct searches *searches, const struct step *step)
{
    size_t votes = 0;
    for (size_t i = 0; i < searches->count; i++) {
        const struct steps *steps = &searches->launches[i].steps;
        bool absent = has_swept(searches->launches[i].curve, step) && steps_cover(steps, step) &&
                      !find_same(steps, step);
        for (size_t j = 0; j < steps->count; j++)
            absent &= distance(&steps->items[j], step) > STRAY_FACTOR ||
                      find_same(&searches->agreed, &steps->items[j]);
        votes += absent;
    }
    return 2 * votes > searches->count;
}

/* Two weak steps, or a weak one far away, are more likely two that a search each missed. */
static bool may_have_moved(const struct step *from, const struct step *to)
{
    return (jump_of(from) > 0) == (jump_of(to) > 0) &&
           is_clear(from) + is_clear(to) >= (distance(from, to) <= NEIGHBOUR_FACTOR ? 1 : 2);
}

/* Takes the nearest two that may be one step out of the lists. False if there are none. */
static bool take_move(struct steps lone[SIDES], struct pairing *pairing)
{
    struct step *best[SIDES] = {0};
    for (size_t i = 0; i < lone[BEFORE].count * lone[AFTER].count; i++) {
        struct step *from = &lone[BEFORE].items[i / lone[AFTER].count];
        struct step *to = &lone[AFTER].items[i % lone[AFTER].count];
        if (may_have_moved(from, to) &&
            (!best[BEFORE] || distance(from, to) < distance(best[BEFORE], best[AFTER]))) {
            best[BEFORE] = from;
            best[AFTER] = to;
        }
    }
    if (!best[BEFORE])
        return false;
    *APPEND(pairing->step_changes, pairing->step_change_count) =
        (struct step_change){STEP_MOVED, {*best[BEFORE], *best[AFTER]}};
    for (int side = 0; side < SIDES; side++)
        *best[side] = lone[side].items[--lone[side].count];
    return true;
}

static int smaller_first(const void *first, const void *second)
{
    const struct step_change *a = first;
    const struct step_change *b = second;
    uint64_t a_bytes = a->steps[a->kind == STEP_APPEARED].after_bytes;
    uint64_t b_bytes = b->steps[b->kind == STEP_APPEARED].after_bytes;
    return (a_bytes > b_bytes) - (a_bytes < b_bytes);
}

void compare_steps(struct pairing *pairing)
{
    struct searches sides[SIDES] = {read_searches(pairing->tracks[BEFORE]),
                                    read_searches(pairing->tracks[AFTER])};
    struct steps lone[SIDES] = {0};
    for (int side = 0; side < SIDES; side++)
        for (size_t i = 0; i < sides[side].agreed.count; i++)
            if (is_absent(&sides[!side], &sides[side].agreed.items[i]))
                *APPEND(lone[side].items, lone[side].count) = sides[side].agreed.items[i];
    while (take_move(lone, pairing))
        continue;
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < lone[side].count; i++) {
            if (!is_clear(&lone[side].items[i]))
                continue;
            struct step_change *change = APPEND(pairing->step_changes, pairing->step_change_count);
            change->kind = side == BEFORE ? STEP_GONE : STEP_APPEARED;
            change->steps[side] = lone[side].items[i];
        }
        free(lone[side].items);
        searches_free(&sides[side]);
    }
    if (pairing->step_change_count > 0)
        qsort(pairing->step_changes, pairing->step_change_count, sizeof *pairing->step_changes,
              smaller_first);
}
