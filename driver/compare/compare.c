#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "results/curve_names.h"
#include "results/patterns.h"
#include "results/result_table.h"

#define UNLIKE_TIMES                                                                               \
    "one side has only the slowest rank's time, and the other only the mean over ranks"

/* Among many sizes the noise always leaves a few open. Such a size is cleared by its neighbours,
 * unless it is far slower. */
static bool stays_open(const struct pairing *pairing, size_t index)
{
    if (pairing->changes[index].kind != CHANGE_MAYBE_SLOWER)
        return false;
    const struct change *below = change_neighbour(pairing, index, -1);
    const struct change *above = change_neighbour(pairing, index, 1);
    return pairing->changes[index].ratio.median >= FAR_BEYOND_NOISE || (!below && !above) ||
           (below && below->kind == CHANGE_MAYBE_SLOWER) ||
           (above && above->kind == CHANGE_MAYBE_SLOWER);
}

static void judge_pairing(struct comparison *comparison, struct pairing *pairing)
{
    double *sizes = NULL;
    size_t count = 0;
    bool unchecked = false;
    for (int side = 0; side < SIDES; side++) {
        const struct track *track = pairing->tracks[side];
        for (size_t i = 0; i < track->count; i++) {
            for (size_t j = 0; j < track->launches[i].curve->point_count; j++) {
                const struct point *point = &track->launches[i].curve->points[j];
                *APPEND(sizes, count) = (double)point->bytes;
                unchecked |= point->status == POINT_INCOMPLETE;
            }
        }
    }
    sort_values(sizes, count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sizes[i] == sizes[i - 1])
            continue;
        struct change change = change_at(pairing, (uint64_t)sizes[i], comparison->tolerance);
        *APPEND(pairing->changes, pairing->change_count) = change;
        comparison->counts[change.kind]++;
    }
    for (size_t i = 0; i < pairing->change_count; i++)
        comparison->open_count += stays_open(pairing, i);
    if (unchecked && comparison->gaps.count == 0)
        names_add(&comparison->gaps, "some points are marked incomplete");
    free(sizes);
}

static void add_remarks(struct names *remarks, const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->change_count; i++)
        if (pairing->changes[i].compared == VALUE_TIME_MEAN_US)
            sentence_add(
                remarks,
                "means over ranks are compared where a side lacks the slowest rank's time");
    const struct curve *before = &pairing->tracks[BEFORE]->name;
    const struct curve *after = &pairing->tracks[AFTER]->name;
    if (pattern_named(after->keys[KEY_PATTERN])->all_ranks &&
        (!*before->keys[KEY_RANKS] || !*after->keys[KEY_RANKS]))
        sentence_add(remarks, "a file does not say how many ranks it had, so they are taken to be "
                              "the same; import --ranks records them");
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

/* Also in a curve that has no partner. */
static bool has_corruption(const struct track *track)
{
    for (size_t i = 0; i < track->count; i++)
        for (size_t j = 0; j < track->launches[i].curve->point_count; j++)
            if (track->launches[i].curve->points[j].status == POINT_CORRUPT)
                return true;
    return false;
}

/* Whether some launches of a side lack a size that others have. Or the whole curve: it has fewer
 * launches than its partner, and than the other curves of its side. */
static bool lacks_launches(const struct comparison *comparison, const struct pairing *pairing,
                           enum side side)
{
    size_t most = 0;
    size_t fewest = SIZE_MAX;
    for (const struct change *change = pairing->changes;
         change < pairing->changes + pairing->change_count; change++) {
        if (!change_is_compared(change->kind))
            continue;
        most = MAX(most, change->timings[side]);
        fewest = change->untimed ? 0 : MIN(fewest, change->timings[side]);
    }
    size_t count = pairing->tracks[side]->count;
    bool lacks = fewest < most;
    for (size_t i = 0; i < comparison->track_counts[side]; i++)
        lacks |= count < MIN(comparison->tracks[side][i].count, pairing->tracks[!side]->count);
    return lacks;
}

/* --only and --pair say which curves count, so the others are not missed. */
static void find_omissions(const struct comparison *comparison, const struct compare_rules *rules,
                           struct names *omissions)
{
    const size_t *counts = comparison->counts;
    if (counts[CHANGE_NO_TIMING] > 0)
        names_add(omissions, "some sizes have no timing on one side");
    if (counts[CHANGE_UNLIKE] > 0)
        names_add(omissions, "at some sizes " UNLIKE_TIMES);
    if (counts[CHANGE_ONLY_BEFORE] + counts[CHANGE_ONLY_AFTER] > 0)
        names_add(omissions, "some sizes are on one side only");
    for (size_t i = 0; i < SIDES * comparison->pairing_count; i++)
        if (lacks_launches(comparison, &comparison->pairings[i / SIDES], i % SIDES))
            sentence_add(omissions, "some launches lack sizes or curves that others have");
    if (rules->pairs->count > 0)
        return;
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->track_counts[side]; i++)
            if (!comparison->tracks[side][i].paired)
                sentence_add(omissions, "some curves have no partner");
        const struct launches *launches = &comparison->sides[side];
        for (size_t i = 0; i < launches->count; i++) {
            const char *tables = notes_get(&launches->results[i].notes, NOTE_PASSED_OVER);
            if (tables)
                sentence_add(omissions, "tables of %s were passed over: %s", launches->paths[i],
                             tables);
        }
    }
}

static void check_choices(struct comparison *comparison, const struct compare_rules *rules)
{
    for (size_t i = 0; i < rules->only->count; i++) {
        bool found = false;
        for (size_t j = 0; j < comparison->track_counts[BEFORE]; j++)
            found |= curve_is_named(comparison->tracks[BEFORE][j].launches[0].curve,
                                    rules->only->items[i]);
        if (!found)
            sentence_add(&comparison->gaps, "--only \"%s\" names no curve before",
                         rules->only->items[i]);
    }
}

bool compare(const struct launches sides[SIDES], const struct compare_rules *rules,
             struct comparison *comparison, struct problem *problem)
{
    *comparison =
        (struct comparison){{sides[BEFORE], sides[AFTER]}, rules->tolerance, rules->common};
    if (!compare_pair_curves(comparison, rules, problem))
        return false;
    find_shortfalls(comparison, &sides[BEFORE]);
    find_shortfalls(comparison, &sides[AFTER]);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        judge_pairing(comparison, &comparison->pairings[i]);
        compare_steps(&comparison->pairings[i]);
        compare_overlap(comparison, &comparison->pairings[i]);
        add_remarks(&comparison->remarks, &comparison->pairings[i]);
    }

    find_omissions(comparison, rules, &comparison->omissions);
    check_choices(comparison, rules);
    for (size_t i = 0; i < comparison->track_counts[AFTER]; i++)
        comparison->corrupt |= has_corruption(&comparison->tracks[AFTER][i]);

    const size_t *counts = comparison->counts;
    size_t compared = 0;
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        compared += change_is_compared(kind) ? counts[kind] : 0;
    return compared > 0 || comparison->corrupt ||
           REFUSE(problem, "nothing to compare: %s",
                  counts[CHANGE_UNLIKE] ? UNLIKE_TIMES "; sweep again, or run OSU with -f"
                  : counts[CHANGE_NO_TIMING]
                      ? "the sizes that both sides have are not timings (from "
                        "--verify, corrupt, or empty)"
                      : "the two sides have no size in common");
}

enum status comparison_status(const struct comparison *comparison)
{
    if (comparison->counts[CHANGE_SLOWER] + comparison->overlap_lost_count > 0 ||
        comparison->corrupt)
        return STATUS_FAILED;
    bool open = comparison->open_count + comparison->overlap_open_count > 0;
    bool omitted = comparison->omissions.count > 0 && !comparison->common;
    return comparison->gaps.count > 0 || open || omitted ? STATUS_INCOMPLETE : STATUS_DONE;
}

void comparison_free(struct comparison *comparison)
{
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->track_counts[side]; i++) {
            free(comparison->tracks[side][i].name.keys[KEY_OPTIONS]);
            free(comparison->tracks[side][i].launches);
        }
        free(comparison->tracks[side]);
    }
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        free(comparison->pairings[i].title);
        free(comparison->pairings[i].changes);
        free(comparison->pairings[i].step_changes);
    }
    free(comparison->pairings);
    free(comparison->shared);
    names_free(&comparison->gaps);
    names_free(&comparison->omissions);
    names_free(&comparison->remarks);
    *comparison = (struct comparison){0};
}
