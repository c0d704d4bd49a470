/* A comparison as CSV, and as the picture that plots/ratio.gp draws from the same rows. */
#include <inttypes.h>
#include <stdlib.h>

#include "compare/compare.h"
#include "plot/figure.h"
#include "table/cells.h"

#define MEASURED_COLUMNS "bytes,before_us,after_us,ratio,ratio_low,ratio_high,tolerance,change\n"

static void write_change(FILE *stream, const struct change *change, double tolerance)
{
    static const char *const words[CHANGE_KINDS] = {
        "same", "slower", "faster", "unclear", "unclear", "only-before", "only-after", "no-timing",
    };
    const double numbers[] = {change->times_us[BEFORE].median,
                              change->times_us[AFTER].median,
                              change->ratio.median,
                              change->ratio.low,
                              change->ratio.high,
                              tolerance};
    fprintf(stream, "%" PRIu64 ",", change->bytes);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        cell_write_number(stream, numbers[i]);
        fputc(',', stream);
    }
    fprintf(stream, "%s\n", words[change->kind]);
}

void comparison_write_csv(FILE *stream, const struct comparison *comparison)
{
    static const char *const verdicts[] = {
        [STATUS_DONE] = "passed", [STATUS_FAILED] = "failed", [STATUS_INCOMPLETE] = "incomplete"};
    struct notes notes = {0};
    notes_set(&notes, "format", "pipesweep-comparison 1");
    notes_set(&notes, "verdict", "%s", verdicts[comparison_status(comparison)]);
    for (int side = 0; side < SIDES; side++) {
        char *name = launches_name(&comparison->sides[side]);
        notes_set(&notes, side == BEFORE ? "before" : "after", "%s", name);
        free(name);
    }
    notes_write(stream, &notes);
    notes_free(&notes);

    for (int key = 0; key < KEY_COUNT; key++)
        fprintf(stream, "%s,", curve_key_names[key]);
    fputs(MEASURED_COLUMNS, stream);
    for (size_t i = 0; i < comparison->pairing_count; i++) {
        const struct pairing *pairing = &comparison->pairings[i];
        for (size_t j = 0; j < pairing->change_count; j++) {
            curve_write_keys(stream, &pairing->tracks[AFTER]->name);
            write_change(stream, &pairing->changes[j], comparison->tolerance);
        }
    }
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
            fputs(MEASURED_COLUMNS, stream);
        }
        write_change(stream, change, tolerance);
    }
}

bool comparison_plot(const struct comparison *comparison, const char *path, struct problem *problem)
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
    figure_begin(&figure, format, 1, comparison->shared, sides);
    free(before);
    free(after);
    free(sides);
    for (size_t i = 0; i < comparison->pairing_count; i++)
        add_ratios(&figure, &comparison->pairings[i], comparison->tolerance);
    for (size_t i = 0; i < comparison->gaps.count; i++)
        names_add(&figure.remarks, comparison->gaps.items[i]);
    return figure_save(&figure, "ratio.gp", path, problem);
}
