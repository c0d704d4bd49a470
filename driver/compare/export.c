/* A comparison as CSV, as JSON, and as the picture that plots/ratio.gp draws from the same rows. */
#include <inttypes.h>
#include <stdlib.h>

#include "compare/compare.h"
#include "plot/figure.h"
#include "table/cells.h"

#define FORMAT_VERSION 1
#define FIGURES 6

static const char *const figure_names[FIGURES] = {"before_us", "after_us",   "ratio",
                                                  "ratio_low", "ratio_high", "tolerance"};
static const char *const overlap_names[SIDES] = {"before_overlap_percent", "after_overlap_percent"};
static const char *const change_words[CHANGE_KINDS] = {
    "same",        "slower",     "faster",    "unclear",      "unclear",
    "only-before", "only-after", "no-timing", "unlike-times",
};

static double figure_of(const struct change *change, double tolerance, int index)
{
    const double figures[FIGURES] = {change->times_us[BEFORE].median,
                                     change->times_us[AFTER].median,
                                     change->ratio.median,
                                     change->ratio.low,
                                     change->ratio.high,
                                     tolerance};
    return figures[index];
}

static void write_heading(FILE *stream, bool with_overlap)
{
    fputs("bytes,", stream);
    for (int i = 0; i < FIGURES; i++)
        fprintf(stream, "%s,", figure_names[i]);
    fputs("change,compared", stream);
    for (int side = 0; side < SIDES && with_overlap; side++)
        fprintf(stream, ",%s", overlap_names[side]);
    fputs(with_overlap ? ",overlap_change\n" : "\n", stream);
}

static void write_change(FILE *stream, const struct change *change, double tolerance,
                         bool with_overlap)
{
    fprintf(stream, "%" PRIu64 ",", change->bytes);
    for (int i = 0; i < FIGURES; i++) {
        cell_write_number(stream, figure_of(change, tolerance, i));
        fputc(',', stream);
    }
    fprintf(stream, "%s,%s", change_words[change->kind], point_value_names[change->compared]);
    for (int side = 0; side < SIDES && with_overlap; side++) {
        fputc(',', stream);
        cell_write_number(stream, change->overlap_percent[side]);
    }
    if (with_overlap)
        fprintf(stream, ",%s", overlap_words[change->overlap]);
    fputc('\n', stream);
}

void comparison_write_csv(FILE *stream, const struct comparison *comparison)
{
    struct notes notes = {0};
    notes_set(&notes, "format", "pipesweep-comparison %d", FORMAT_VERSION);
    notes_set(&notes, "verdict", "%s", verdict_words[comparison_status(comparison)]);
    for (int side = 0; side < SIDES; side++) {
        char *name = launches_name(&comparison->sides[side]);
        notes_set(&notes, side == BEFORE ? "before" : "after", "%s", name);
        free(name);
    }
    notes_write(stream, &notes);
    notes_free(&notes);

    for (int key = 0; key < KEY_COUNT; key++)
        fprintf(stream, "%s,", curve_key_names[key]);
    bool with_overlap = false;
    for (size_t i = 0; i < comparison->pairing_count; i++)
        with_overlap |= comparison->pairings[i].has_overlap;
    write_heading(stream, with_overlap);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        const struct pairing *pairing = &comparison->pairings[i];
        for (size_t j = 0; j < pairing->change_count; j++) {
            curve_write_keys(stream, &pairing->tracks[AFTER]->name);
            write_change(stream, &pairing->changes[j], comparison->tolerance, with_overlap);
        }
    }
}

static void write_json_rows(struct json *json, const struct pairing *pairing, double tolerance)
{
    for (const struct change *change = pairing->changes;
         change < pairing->changes + pairing->change_count; change++) {
        json_open_object(json, NULL);
        curve_keys_write_json(json, pairing->tracks[AFTER]->name.keys);
        json_exact(json, "bytes", (double)change->bytes);
        for (int i = 0; i < FIGURES; i++)
            json_number(json, figure_names[i], figure_of(change, tolerance, i));
        json_text(json, "change", change_words[change->kind]);
        json_text(json, "compared", point_value_names[change->compared]);
        for (int side = 0; side < SIDES && change->overlap; side++)
            json_number(json, overlap_names[side], change->overlap_percent[side]);
        if (change->overlap)
            json_text(json, "overlap_change", overlap_words[change->overlap]);
        json_close_object(json);
    }
}

static void write_json_step(struct json *json, const char *key, const struct step *step)
{
    if (step->after_bytes == 0) {
        json_null(json, key);
        return;
    }
    json_open_object(json, key);
    json_exact(json, "below_bytes", (double)step->before_bytes);
    json_exact(json, "bytes", (double)step->after_bytes);
    json_number(json, "below_us", step->before_us);
    json_number(json, "time_us", step->after_us);
    json_close_object(json);
}

static void write_json_steps(struct json *json, const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->step_change_count; i++) {
        const struct step_change *change = &pairing->step_changes[i];
        json_open_object(json, NULL);
        curve_keys_write_json(json, pairing->tracks[AFTER]->name.keys);
        json_text(json, "change", step_change_words[change->kind]);
        write_json_step(json, "before", &change->steps[BEFORE]);
        write_json_step(json, "after", &change->steps[AFTER]);
        json_close_object(json);
    }
}

void comparison_write_json(FILE *stream, const struct comparison *comparison)
{
    struct json *json = json_begin(stream, "comparison", FORMAT_VERSION);
    json_verdict(json, comparison_status(comparison));
    for (int side = 0; side < SIDES; side++) {
        json_open_list(json, side == BEFORE ? "before" : "after");
        for (size_t i = 0; i < comparison->sides[side].count; i++)
            json_text(json, NULL, comparison->sides[side].paths[i]);
        json_close_list(json);
    }
    json_exact(json, "sizes_slower", (double)comparison->counts[CHANGE_SLOWER]);
    json_exact(json, "sizes_open", (double)comparison->open_count);
    json_exact(json, "sizes_overlap_lost", (double)comparison->overlap_lost_count);
    json_exact(json, "sizes_overlap_open", (double)comparison->overlap_open_count);
    json_flag(json, "corrupt", comparison->corrupt);
    json_names(json, "gaps", &comparison->gaps);
    json_names(json, "not_compared", &comparison->omissions);
    json_names(json, "remarks", &comparison->remarks);
    json_open_list(json, "steps");
    for (size_t i = 0; i < comparison->pairing_count; i++)
        write_json_steps(json, &comparison->pairings[i]);
    json_close_list(json);
    json_open_list(json, "rows");
    for (size_t i = 0; i < comparison->pairing_count; i++)
        write_json_rows(json, &comparison->pairings[i], comparison->tolerance);
    json_close_list(json);
    json_end(json);
}

/* Sizes that one side lacks are left out, so that the line runs on. */
static void add_ratios(struct figure *figure, const struct pairing *pairing, double tolerance)
{
    FILE *stream = NULL;
    for (size_t i = 0; i < pairing->change_count; i++) {
        const struct change *change = &pairing->changes[i];
        if (change->kind == CHANGE_ONLY_BEFORE || change->kind == CHANGE_ONLY_AFTER)
            continue;
        if (!stream) {
            stream = figure_add_curve(figure, pairing->title, figure->curve_count);
            figure_note_module(figure, pairing->tracks[AFTER]->name.keys[KEY_MODULE]);
            write_heading(stream, false);
        }
        write_change(stream, change, tolerance, false);
    }
}

bool comparison_plot(const struct comparison *comparison, const char *path, const char *title,
                     struct problem *problem)
{
    enum picture_format format;
    if (!picture_format_of(path, &format, problem))
        return false;
    if (comparison->pairing_count > FIGURE_LIMIT_CURVES)
        return REFUSE(problem, FIGURE_TOO_MANY, FIGURE_LIMIT_CURVES);
    char *before = launches_name(&comparison->sides[BEFORE]);
    char *after = launches_name(&comparison->sides[AFTER]);
    char *sides = text_format("before: %s  |  after: %s", before, after);
    struct figure figure;
    figure_begin(&figure, format, 1, title ? title : comparison->shared, sides);
    free(before);
    free(after);
    free(sides);
    for (size_t i = 0; i < comparison->pairing_count; i++)
        add_ratios(&figure, &comparison->pairings[i], comparison->tolerance);
    for (size_t i = 0; i < comparison->gaps.count; i++)
        names_add(&figure.remarks, comparison->gaps.items[i]);
    for (size_t i = 0; i < comparison->remarks.count; i++)
        names_add(&figure.remarks, comparison->remarks.items[i]);
    return figure_save(&figure, "ratio.gp", path, problem);
}
