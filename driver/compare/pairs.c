/* Which curve is compared with which. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compare/compare.h"
#include "import/likeness.h"
#include "results/curve_names.h"

#define DATATYPE "datatype="

static const char *const side_names[SIDES] = {"before", "after"};

/* A log's repeats are launches of one curve, unless --pair picks among them. */
static bool merges_runs(const struct compare_rules *rules)
{
    for (size_t i = 0; i < rules->pairs->count; i++)
        if (strstr(rules->pairs->items[i], OPTION_RUN))
            return false;
    return true;
}

/* The options that name a track. */
static char *own_options(const char *options, bool merge_runs)
{
    size_t length = merge_runs ? options_length_without_run(options) : strlen(options);
    return text_format("%.*s", (int)length, options);
}

static struct track *track_of(struct comparison *comparison, enum side side,
                              const struct curve *curve, bool merge_runs)
{
    struct curve name = {0};
    memcpy(name.keys, curve->keys, sizeof name.keys);
    name.keys[KEY_OPTIONS] = own_options(curve->keys[KEY_OPTIONS], merge_runs);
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
            *APPEND(track->launches, track->count) = (struct launch){result, curve};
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
        bool may_agree = keys_may_agree((struct named_curve){&first->name, first->imported},
                                        (struct named_curve){&second->name, second->imported}, key);
        bool excused = (likeness >= EQUAL_WHERE_KNOWN && may_agree) ||
                       (likeness >= EQUAL_WHERE_ASKED && rules->ignored[key]);
        if (!excused && strcmp(a, b) != 0)
            return false;
    }
    return true;
}

/* The one unpaired track of `side` that is like `track`; NULL if there are none or several. Unknown
 * ranks are not guessed from which track is left over. */
static struct track *sole_match(struct comparison *comparison, enum side side,
                                const struct track *track, enum likeness likeness,
                                const struct compare_rules *rules)
{
    struct track *match = NULL;
    const char *ranks = NULL;
    for (size_t i = 0; i < comparison->track_counts[side]; i++) {
        struct track *other = &comparison->tracks[side][i];
        if (!are_alike(track, other, likeness, rules))
            continue;
        const char *own = other->name.keys[KEY_RANKS];
        if ((match && !other->paired) ||
            (!*track->name.keys[KEY_RANKS] && ranks && *own && strcmp(own, ranks) != 0))
            return NULL;
        ranks = *own ? own : ranks;
        match = other->paired ? match : other;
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

/* A copy that owns its options. Adds the datatype's name to `datatypes`. */
static struct track without_datatype(struct track track, struct names *datatypes)
{
    struct names all = names_split(track.name.keys[KEY_OPTIONS], " ");
    struct names kept = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (strstr(all.items[i], DATATYPE) == all.items[i])
            sentence_add(datatypes, "%s", all.items[i] + strlen(DATATYPE));
        else
            names_add(&kept, all.items[i]);
    }
    track.name.keys[KEY_OPTIONS] = names_join(&kept, " ");
    names_free(&all);
    names_free(&kept);
    return track;
}

/* Such curves time different work, so the remedy is another sweep and not --ignore. */
static void remark_on_datatypes(struct comparison *comparison, const struct track *before,
                                const struct track *after, const struct compare_rules *rules)
{
    if (before->paired || after->paired)
        return;
    struct names types = {0};
    struct track old = without_datatype(*before, &types);
    struct track new = without_datatype(*after, &types);
    if (types.count == SIDES && are_alike(&old, &new, EQUAL_WHERE_ASKED, rules))
        sentence_add(&comparison->remarks,
                     "only the datatype keeps some curves apart (%s before, %s after); %s%s%s",
                     types.items[BEFORE], types.items[AFTER],
                     old.imported && new.imported ? "run both with " : "sweep with --datatype ",
                     types.items[new.imported && !old.imported ? AFTER : BEFORE],
                     old.imported != new.imported ? ", if the module has it" : "");
    free(old.name.keys[KEY_OPTIONS]);
    free(new.name.keys[KEY_OPTIONS]);
    names_free(&types);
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
    if (rules->pairs->count == 0) {
        pair_alike(comparison, rules);
        for (size_t i = 0; i < comparison->track_counts[BEFORE]; i++)
            for (size_t j = 0; j < comparison->track_counts[AFTER]; j++)
                remark_on_datatypes(comparison, &comparison->tracks[BEFORE][i],
                                    &comparison->tracks[AFTER][j], rules);
    }
    if (comparison->pairing_count > 0) {
        give_titles(comparison);
        return true;
    }
    char *before = list_curves(comparison, BEFORE);
    char *after = list_curves(comparison, AFTER);
    problem_set(problem, STATUS_USAGE,
                "no curve has exactly one like it on the other side; %s. Before: %s. After: %s",
                comparison->remarks.count > 0
                    ? comparison->remarks.items[0]
                    : "pair unlike ones with --ignore COLUMN or --pair BEFORE/AFTER",
                before, after);
    free(before);
    free(after);
    return false;
}
