/* Which curve is compared with which. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compare/compare.h"
#include "results/curve_names.h"

static const char *const side_names[SIDES] = {"before", "after"};

/* A log's repeats are launches of one curve, unless --pair picks among them. */
static bool merges_runs(const struct compare_rules *rules)
{
    for (size_t i = 0; i < rules->pairs->count; i++)
        if (strstr(rules->pairs->items[i], OPTION_RUN))
            return false;
    return true;
}

static struct track *track_of(struct comparison *comparison, enum side side,
                              const struct curve *curve, bool merge_runs)
{
    const char *options = curve->keys[KEY_OPTIONS];
    size_t length = merge_runs ? options_length_without_run(options) : strlen(options);
    struct curve name = {0};
    memcpy(name.keys, curve->keys, sizeof name.keys);
    name.keys[KEY_OPTIONS] = text_format("%.*s", (int)length, options);
    for (size_t i = 0; i < comparison->track_counts[side]; i++) {
        if (curve_order(&comparison->tracks[side][i].name, &name) == 0) {
            free(name.keys[KEY_OPTIONS]);
            return &comparison->tracks[side][i];
        }
    }
    struct track *track = APPEND(comparison->tracks[side], comparison->track_counts[side]);
    track->name = name;
    return track;
}

static void gather_tracks(struct comparison *comparison, enum side side,
                          const struct compare_rules *rules)
{
    const struct launches *launches = &comparison->sides[side];
    for (const struct result *result = launches->results;
         result < launches->results + launches->count; result++) {
        bool imported = notes_get(&result->notes, NOTE_SOURCE) != NULL;
        for (size_t i = 0; i < result->curve_count; i++) {
            const struct curve *curve = &result->curves[i];
            if (!curve_is_chosen(curve, rules->only))
                continue;
            struct track *track = track_of(comparison, side, curve, imported && merges_runs(rules));
            *APPEND(track->curves, track->count) = curve;
            track->imported |= imported;
        }
    }
}

static void add_pairing(struct comparison *comparison, struct track *before, struct track *after)
{
    *APPEND(comparison->pairings, comparison->pairing_count) = (struct pairing){{before, after}};
    before->paired = after->paired = true;
}

/* Each step pairs what the stricter ones have left. */
enum likeness {
    EQUAL,
    EQUAL_WHERE_KNOWN,
    EQUAL_WHERE_ASKED,
    LIKENESSES
};

static bool are_alike(const struct track *first, const struct track *second, enum likeness likeness,
                      const struct compare_rules *rules)
{
    for (int key = 0; key < KEY_COUNT; key++) {
        const char *a = first->name.keys[key];
        const char *b = second->name.keys[key];
        bool unknown = (first->imported && !*a) || (second->imported && !*b);
        /* Between two imported curves, no options means none. */
        unknown &= key != KEY_OPTIONS || first->imported != second->imported;
        bool excused = (likeness >= EQUAL_WHERE_KNOWN && unknown) ||
                       (likeness >= EQUAL_WHERE_ASKED && rules->ignored[key]);
        if (!excused && strcmp(a, b) != 0)
            return false;
    }
    return true;
}

/* The one unpaired track of `side` that is like `track`; NULL if there are none or several. */
static struct track *sole_match(struct comparison *comparison, enum side side,
                                const struct track *track, enum likeness likeness,
                                const struct compare_rules *rules)
{
    struct track *match = NULL;
    for (size_t i = 0; i < comparison->track_counts[side]; i++) {
        struct track *other = &comparison->tracks[side][i];
        if (other->paired || !are_alike(track, other, likeness, rules))
            continue;
        if (match)
            return NULL;
        match = other;
    }
    return match;
}

static void pair_alike(struct comparison *comparison, const struct compare_rules *rules)
{
    for (int likeness = 0; likeness < LIKENESSES; likeness++) {
        for (size_t i = 0; i < comparison->track_counts[BEFORE]; i++) {
            struct track *before = &comparison->tracks[BEFORE][i];
            struct track *after =
                before->paired ? NULL : sole_match(comparison, AFTER, before, likeness, rules);
            if (after && sole_match(comparison, BEFORE, after, likeness, rules))
                add_pairing(comparison, before, after);
        }
    }
}

/* The first few curves of a side, for a message. */
static char *list_curves(const struct comparison *comparison, enum side side)
{
    struct text_builder list;
    FILE *stream = text_begin(&list);
    size_t count = comparison->track_counts[side];
    for (size_t i = 0; i < count && i < 4; i++) {
        char *text = curves_describe(&comparison->tracks[side][i].name, 1);
        fprintf(stream, "%s[%s]", i ? " " : "", text);
        free(text);
    }
    fputs(count > 4 ? " and more" : count == 0 ? "none" : "", stream);
    return text_end(&list);
}

static struct track *named_track(struct comparison *comparison, enum side side, const char *words,
                                 struct problem *problem)
{
    struct track *named = NULL;
    size_t count = 0;
    for (size_t i = 0; i < comparison->track_counts[side]; i++) {
        if (curve_is_named(&comparison->tracks[side][i].name, words)) {
            named = &comparison->tracks[side][i];
            count++;
        }
    }
    if (count == 1)
        return named;
    char *list = list_curves(comparison, side);
    problem_set(problem, STATUS_USAGE, "--pair: \"%s\" names %zu of the curves %s, not one: %s",
                words, count, side_names[side], list);
    free(list);
    return NULL;
}

static bool pair_named(struct comparison *comparison, const char *pair, struct problem *problem)
{
    struct names words = names_split(pair, "/");
    struct track *before = NULL;
    struct track *after = NULL;
    if (words.count != SIDES)
        problem_set(problem, STATUS_USAGE,
                    "--pair: \"%s\" is not BEFORE/AFTER (try mpi:send/mpi:ssend)", pair);
    else
        before = named_track(comparison, BEFORE, words.items[BEFORE], problem);
    if (before)
        after = named_track(comparison, AFTER, words.items[AFTER], problem);
    if (after)
        add_pairing(comparison, before, after);
    names_free(&words);
    return after != NULL;
}

static void give_titles(struct comparison *comparison)
{
    struct result all = {0};
    for (size_t i = 0; i < comparison->pairing_count; i++)
        for (int side = 0; side < SIDES; side++)
            *APPEND(all.curves, all.curve_count) = comparison->pairings[i].tracks[side]->name;
    comparison->shared = curves_describe(all.curves, all.curve_count);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        const struct curve *curves = &all.curves[SIDES * i];
        char *before = curve_title(&all, &curves[BEFORE]);
        char *after = curve_title(&all, &curves[AFTER]);
        const char *names[SIDES] = {*before ? before + (*before == ' ') : "unnamed",
                                    *after ? after + (*after == ' ') : "unnamed"};
        comparison->pairings[i].title = strcmp(before, after) == 0
                                            ? text_copy(names[AFTER])
                                            : text_format("%s -> %s", names[BEFORE], names[AFTER]);
        free(before);
        free(after);
    }
    free(all.curves);
}

bool compare_pair_curves(struct comparison *comparison, const struct compare_rules *rules,
                         struct problem *problem)
{
    gather_tracks(comparison, BEFORE, rules);
    gather_tracks(comparison, AFTER, rules);
    for (size_t i = 0; i < rules->pairs->count; i++)
        if (!pair_named(comparison, rules->pairs->items[i], problem))
            return false;
    if (rules->pairs->count == 0)
        pair_alike(comparison, rules);
    if (comparison->pairing_count > 0) {
        give_titles(comparison);
        return true;
    }
    char *before = list_curves(comparison, BEFORE);
    char *after = list_curves(comparison, AFTER);
    problem_set(problem, STATUS_USAGE,
                "no curve has exactly one like it on the other side; pair unlike ones with "
                "--ignore COLUMN or --pair BEFORE/AFTER. Before: %s. After: %s",
                before, after);
    free(before);
    free(after);
    return false;
}
