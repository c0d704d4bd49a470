/* A comparison for people. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "compare/compare.h"
#include "import/printed.h"
#include "results/curve_names.h"
#include "results/result_table.h"

#define SHOWN_CHARACTERS 90
#define SHOWN_RANGES 12

static const char *const side_names[SIDES] = {"before", "after"};
static const char *const kind_words[CHANGE_KINDS] = {
    "",           "slower",    "faster",       "maybe slower", "maybe faster", "only before",
    "only after", "no timing", "unlike times",
};

char *launches_name(const struct launches *launches)
{
    const char *label = notes_get(&launches->results[0].notes, "label");
    struct text_builder name;
    FILE *stream = text_begin(&name);
    fputs(launches->paths[0], stream);
    if (label)
        fprintf(stream, " (%s)", label);
    if (launches->count > 1)
        fprintf(stream, " and %zu more launch%s", launches->count - 1,
                launches->count > 2 ? "es" : "");
    return text_end(&name);
}

static void write_table(FILE *stream, const struct pairing *pairing)
{
    fprintf(stream, "\n%s\n%9s %10s %10s %7s  %s\n", pairing->title, "size", "before", "after",
            "ratio", "with the noise");
    for (size_t i = 0; i < pairing->change_count; i++) {
        const struct change *change = &pairing->changes[i];
        struct label ratio = {"-"};
        struct label noise = {""};
        if (isfinite(change->ratio.median))
            snprintf(ratio.text, sizeof ratio.text, "%.3f", change->ratio.median);
        if (isfinite(change->ratio.low))
            snprintf(noise.text, sizeof noise.text, "%.2f to %.2f", change->ratio.low,
                     change->ratio.high);
        bool same = change->kind == CHANGE_SAME;
        bool means = change->compared == VALUE_TIME_MEAN_US;
        fprintf(stream, "%9s %10s %10s %7s  %-*s%s%s%s\n", format_size(change->bytes).text,
                format_time(change->times_us[BEFORE].median).text,
                format_time(change->times_us[AFTER].median).text, ratio.text,
                same && !means ? 0 : 16, noise.text, kind_words[change->kind],
                means && !same ? " " : "", means ? "(means over ranks)" : "");
    }
}

static void write_overlap_table(FILE *stream, const struct pairing *pairing)
{
    if (pairing->has_overlap)
        fprintf(stream, "%9s %10s %10s  overlap\n", "size", "before", "after");
    for (size_t i = 0; i < pairing->change_count; i++) {
        const struct change *change = &pairing->changes[i];
        bool same = change->overlap == OVERLAP_SAME;
        if (change->overlap != OVERLAP_NONE)
            fprintf(stream, "%9s %9.0f%% %9.0f%%%s%s\n", format_size(change->bytes).text,
                    change->overlap_percent[BEFORE], change->overlap_percent[AFTER],
                    same ? "" : "  ", same ? "" : overlap_words[change->overlap]);
    }
}

/* The values that a side's launches have for a note. */
static char *values_of(const struct launches *launches, const char *key)
{
    struct names values = {0};
    for (size_t i = 0; i < launches->count; i++) {
        const char *value = notes_get(&launches->results[i].notes, key);
        value = value ? value : "(not recorded)";
        if (names_find(&values, value) < 0)
            names_add(&values, value);
    }
    char *text = names_join(&values, "; or ");
    names_free(&values);
    return text;
}

/* Lists of ranks are long, so they are shown from just before their first difference. */
static void write_difference(FILE *stream, const char *key, char *const values[SIDES])
{
    size_t from = 0;
    while (values[BEFORE][from] == values[AFTER][from])
        from++;
    from = from < SHOWN_CHARACTERS - 20 ? 0 : from - 20;
    fprintf(stream, "  %s\n", key);
    for (int side = 0; side < SIDES; side++)
        fprintf(stream, "    %-7s %s%.*s%s\n", side_names[side], from ? "..." : "",
                SHOWN_CHARACTERS, values[side] + from,
                strlen(values[side] + from) > SHOWN_CHARACTERS ? "..." : "");
}

/* What another tool's file does not record may well have been the same. */
static bool is_known(const struct launches *launches, const char *key)
{
    const struct notes *notes = &launches->results[0].notes;
    return !notes_get(notes, NOTE_SOURCE) || notes_get(notes, key) || strcmp(key, "simulated") == 0;
}

static void write_set_ups(FILE *stream, const struct comparison *comparison)
{
    const struct launches *sides = comparison->sides;
    /* These differ between any two runs, or are said elsewhere. */
    struct names seen = names_split(
        "date,command,label,status,cause,assumed," NOTE_SHORTFALL "," NOTE_PASSED_OVER, ",");
    struct names withheld = {0};
    size_t differences = 0;
    for (const struct launches *side = sides; side < sides + SIDES; side++) {
        for (const struct result *result = side->results; result < side->results + side->count;
             result++) {
            for (size_t i = 0; i < result->notes.count; i++) {
                const char *key = result->notes.items[i].key;
                if (names_find(&seen, key) >= 0 || steps_are_in(&result->notes.items[i]) ||
                    printed_scale_is_in(&result->notes.items[i]))
                    continue;
                names_add(&seen, key);
                char *values[SIDES] = {values_of(&sides[BEFORE], key),
                                       values_of(&sides[AFTER], key)};
                if (is_known(&sides[BEFORE], key) && is_known(&sides[AFTER], key) &&
                    strcmp(values[BEFORE], values[AFTER]) != 0) {
                    fputs(differences++ ? "" : "\nThe recorded set-ups differ in\n", stream);
                    write_difference(stream, key, values);
                } else if (strcmp(values[BEFORE], NOTE_WITHHELD) == 0) {
                    names_add(&withheld, key);
                }
                free(values[BEFORE]);
                free(values[AFTER]);
            }
        }
    }
    fputs(differences ? "" : "\nThe recorded set-ups do not differ.\n", stream);
    for (size_t i = 0; i < withheld.count; i++)
        fprintf(stream, "The value of %s is withheld, and may differ.\n", withheld.items[i]);
    names_free(&withheld);
    names_free(&seen);
}

static bool is_one_sided(enum change_kind kind)
{
    return kind == CHANGE_ONLY_BEFORE || kind == CHANGE_ONLY_AFTER;
}

/* Writes the range of sizes that starts at `first`, and gives the index after it. A size that one
 * side lacks does not break a range of compared ones. */
static size_t write_range(FILE *stream, const struct pairing *pairing, size_t first)
{
    const struct change *changes = pairing->changes;
    enum change_kind kind = changes[first].kind;
    double least = changes[first].ratio.median;
    double most = least;
    size_t last = first;
    for (size_t i = first + 1; i < pairing->change_count; i++) {
        if (changes[i].kind != kind && (is_one_sided(kind) || !is_one_sided(changes[i].kind)))
            break;
        last = changes[i].kind == kind ? i : last;
        least = fmin(least, changes[i].ratio.median);
        most = fmax(most, changes[i].ratio.median);
    }
    fputs(format_size(changes[first].bytes).text, stream);
    if (last > first)
        fprintf(stream, " to %s", format_size(changes[last].bytes).text);
    if (kind != CHANGE_SAME && isfinite(least))
        fprintf(stream, most - least < 0.005 ? " (%.2fx)" : " (%.2fx to %.2fx)", least, most);
    return last + 1;
}

static void write_ranges(FILE *stream, const struct pairing *pairing, enum change_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < pairing->change_count; i++)
        count += pairing->changes[i].kind == kind;
    if (count == 0)
        return;
    fprintf(stream, "    %-12s %4zu size%s ", kind == CHANGE_SAME ? "same" : kind_words[kind],
            count, count > 1 ? "s:" : ": ");
    for (size_t i = 0, ranges = 0; i < pairing->change_count;) {
        if (pairing->changes[i].kind != kind) {
            i++;
        } else if (ranges == SHOWN_RANGES) {
            fputs(", and more", stream);
            break;
        } else {
            fputs(ranges++ ? ", " : "", stream);
            i = write_range(stream, pairing, i);
        }
    }
    fputc('\n', stream);
}

static void write_overlap_counts(FILE *stream, const struct pairing *pairing)
{
    const char *separator = "    overlap: ";
    for (enum overlap_change kind = OVERLAP_LOST; kind <= OVERLAP_SAME; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < pairing->change_count; i++)
            count += pairing->changes[i].overlap == kind;
        if (count == 0)
            continue;
        fprintf(stream, "%s%s at %zu size%s", separator, overlap_words[kind], count,
                count > 1 ? "s" : "");
        separator = ", ";
    }
    fputs(pairing->has_overlap ? "\n" : "", stream);
}

static void write_step(FILE *stream, const char *preposition, const struct step *step)
{
    fprintf(stream, " %s ", preposition);
    if (step->after_bytes - step->before_bytes > 1)
        fprintf(stream, "%" PRIu64 "-", step->before_bytes + 1);
    fprintf(stream, "%" PRIu64 " B (%+.0f%% in time)", step->after_bytes,
            100 * (step->after_us / step->before_us - 1));
}

static void write_steps(FILE *stream, const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->step_change_count; i++) {
        const struct step_change *change = &pairing->step_changes[i];
        fprintf(stream, "    step %s", step_change_words[change->kind]);
        if (change->kind != STEP_APPEARED)
            write_step(stream, "from", &change->steps[BEFORE]);
        if (change->kind != STEP_GONE)
            write_step(stream, change->kind == STEP_MOVED ? "to" : "at", &change->steps[AFTER]);
        fputc('\n', stream);
    }
}

static void write_summary(FILE *stream, const struct comparison *comparison)
{
    static const enum change_kind order[CHANGE_KINDS] = {
        CHANGE_SLOWER,    CHANGE_FASTER, CHANGE_MAYBE_SLOWER, CHANGE_MAYBE_FASTER, CHANGE_SAME,
        CHANGE_NO_TIMING, CHANGE_UNLIKE, CHANGE_ONLY_BEFORE,  CHANGE_ONLY_AFTER,
    };
    fputs("\nSummary (ratios are of times, after over before)\n", stream);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        fprintf(stream, "  %s\n", comparison->pairings[i].title);
        for (int kind = 0; kind < CHANGE_KINDS; kind++)
            write_ranges(stream, &comparison->pairings[i], order[kind]);
        write_overlap_counts(stream, &comparison->pairings[i]);
        write_steps(stream, &comparison->pairings[i]);
    }
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->track_counts[side]; i++) {
            const struct track *track = &comparison->tracks[side][i];
            char *name = curves_describe(&track->name, 1);
            if (!track->paired)
                fprintf(stream, "  not compared, having no partner (%s): %s\n", side_names[side],
                        name);
            free(name);
        }
    }
}

static bool has_noise(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->pairing_count; i++)
        for (size_t j = 0; j < comparison->pairings[i].change_count; j++)
            if (isfinite(comparison->pairings[i].changes[j].ratio.low))
                return true;
    return false;
}

static bool has_launches(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->pairing_count; i++)
        for (int side = 0; side < SIDES; side++)
            if (comparison->pairings[i].tracks[side]->count > 1)
                return true;
    return false;
}

static void write_gaps(FILE *stream, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->gaps.count; i++)
        fprintf(stream, "INCOMPLETE: %s\n", comparison->gaps.items[i]);
    for (size_t i = 0; i < comparison->omissions.count; i++)
        fprintf(stream,
                comparison->common ? "Not compared: %s\n"
                                   : "INCOMPLETE: %s (--common accepts this)\n",
                comparison->omissions.items[i]);
    if (comparison->open_count > 0)
        fprintf(stream,
                "INCOMPLETE: the noise leaves a slowdown of more than %g%% open at %zu point%s; "
                "compare more launches\n",
                100 * comparison->tolerance, comparison->open_count,
                comparison->open_count > 1 ? "s" : "");
    if (comparison->overlap_open_count > 0)
        fprintf(stream,
                "INCOMPLETE: the noise leaves a loss of overlap open at %zu size%s; compare three "
                "or more launches a side\n",
                comparison->overlap_open_count, comparison->overlap_open_count > 1 ? "s" : "");
}

static void write_verdict(FILE *stream, const struct comparison *comparison)
{
    const size_t *counts = comparison->counts;
    size_t unclear = counts[CHANGE_MAYBE_SLOWER];
    fputc('\n', stream);
    if (!has_noise(comparison))
        fputs("The files give no intervals, so the tolerance alone decides.\n", stream);
    if (!has_launches(comparison) && counts[CHANGE_SLOWER] + counts[CHANGE_FASTER] + unclear > 0)
        fputs("One launch a side cannot show how launches vary. To be sure, compare several: "
              "B1 B2 B3 vs A1 A2 A3\n",
              stream);
    for (size_t i = 0; i < comparison->remarks.count; i++)
        fprintf(stream, "Note: %s\n", comparison->remarks.items[i]);
    write_gaps(stream, comparison);
    if (comparison->corrupt)
        fputs("FAILED: corrupt data arrived in the run after\n", stream);
    if (counts[CHANGE_SLOWER] > 0)
        fprintf(stream, "REGRESSION: %zu point%s slower by more than %g%% and the noise\n",
                counts[CHANGE_SLOWER], counts[CHANGE_SLOWER] > 1 ? "s are" : " is",
                100 * comparison->tolerance);
    if (comparison->overlap_lost_count > 0)
        fprintf(stream, "REGRESSION: the overlap fell by more than %d points at %zu size%s\n",
                OVERLAP_POINTS, comparison->overlap_lost_count,
                comparison->overlap_lost_count > 1 ? "s" : "");
    if (comparison_status(comparison) != STATUS_DONE)
        return;
    fprintf(stream, "No regression beyond %g%%", 100 * comparison->tolerance);
    if (unclear > 0)
        fprintf(stream, "; %zu lone point%s too noisy to tell", unclear,
                unclear > 1 ? "s are" : " is");
    fputc('\n', stream);
}

void comparison_write(FILE *stream, const struct comparison *comparison)
{
    struct text_builder builder;
    FILE *page = text_begin(&builder);
    for (int side = 0; side < SIDES; side++) {
        char *name = launches_name(&comparison->sides[side]);
        const char *date = notes_get(&comparison->sides[side].results[0].notes, "date");
        fprintf(page, "%-7s %s%s%s\n", side_names[side], name, date ? ", " : "", date ? date : "");
        free(name);
    }
    if (*comparison->shared)
        fprintf(page, "%-7s %s\n", "both", comparison->shared);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        write_table(page, &comparison->pairings[i]);
        write_overlap_table(page, &comparison->pairings[i]);
    }
    write_set_ups(page, comparison);
    write_summary(page, comparison);
    write_verdict(page, comparison);
    /* A file's notes must not steer the terminal. */
    char *text = text_end(&builder);
    for (const char *at = text; *at; at++)
        fputc(iscntrl((unsigned char)*at) && *at != '\n' ? '?' : *at, stream);
    free(text);
}
