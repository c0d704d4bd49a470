#include "results/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/units.h"
#include "results/patterns.h"
#include "results/statistics.h"
#include "results/steps.h"
#include "results/summary.h"

#define LISTED_ITEMS 4

/* The file has the whole of a long list. */
static void write_note(FILE *stream, const struct notes *notes, const char *key,
                       const char *separator)
{
    const char *value = notes_get(notes, key);
    if (!value)
        return;
    size_t items = 1;
    size_t shown = strlen(value);
    for (const char *at = strstr(value, separator); at; at = strstr(at + 1, separator))
        if (items++ == LISTED_ITEMS)
            shown = at - value;
    fprintf(stream, "%-9s %.*s", key, (int)shown, value);
    if (items > LISTED_ITEMS)
        fprintf(stream, " and %zu more", items - LISTED_ITEMS);
    fputc('\n', stream);
}

static void write_setup(FILE *stream, const struct notes *notes)
{
    static const char *const keys[] = {"mpi",
                                       "simulated",
                                       "cpu",
                                       "pairs",
                                       "unpaired",
                                       "groups",
                                       "transport",
                                       "adapters",
                                       "detour",
                                       "gpus",
                                       NOTE_SHARED_GPUS,
                                       "bindings",
                                       "oversubscribed",
                                       NOTE_DISTURBED,
                                       "label"};
    if (!notes_get(notes, "pairs"))
        write_note(stream, notes, "hosts", " ");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        write_note(stream, notes, keys[i], " | ");
}

/* Numbers end in one column and units start in the next, whatever their lengths. */
static void write_quantity(FILE *stream, struct label label, int number_width, int unit_width)
{
    char *unit = label.text;
    const char *number = strsep(&unit, " ");
    fprintf(stream, "%*s %-*s", number_width, number, unit_width, unit ? unit : "");
}

static struct label format_percent(double percent)
{
    struct label label;
    /* Adding 0 turns -0 into 0. */
    snprintf(label.text, sizeof label.text, "%.0f %%", round(percent) + 0.0);
    return label;
}

/* The columns after the time and its interval. A curve shows those that it has values for. */
static const struct column {
    const char *heading;
    struct label (*format)(double value);
    enum point_value value;
    int unit_width;
} columns[] = {
    {"mean", format_time, VALUE_TIME_MEAN_US, 2},
    {"p99", format_time, VALUE_P99_US, 2},
    {"overlap", format_percent, VALUE_OVERLAP_PERCENT, 1},
    {"rate", format_rate, VALUE_MB_PER_S, 4},
    {"bus rate", format_rate, VALUE_BUS_MB_PER_S, 4},
    {"messages", format_message_rate, VALUE_MSG_PER_S, 3},
};

static bool has_values(const struct curve *curve, enum point_value value)
{
    for (size_t i = 0; i < curve->point_count; i++)
        if (isfinite(curve->points[i].values[value]))
            return true;
    return false;
}

static void write_row(FILE *stream, const struct point *point, const bool *shown)
{
    const double *values = point->values;
    struct text_builder row;
    write_quantity(text_begin(&row), format_bytes(point->bytes), 10, 3);
    write_quantity(row.stream, format_time(values[VALUE_TIME_US]), 8, 2);
    double spread = estimate_spread((struct estimate){
        values[VALUE_TIME_US], values[VALUE_TIME_LOW_US], values[VALUE_TIME_HIGH_US]});
    if (isfinite(spread))
        fprintf(row.stream, "%7.1f%%", 100 * spread);
    else
        fprintf(row.stream, "%8s", "-");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (shown[i])
            write_quantity(row.stream, columns[i].format(values[columns[i].value]), 8,
                           columns[i].unit_width);
    if (point->status != POINT_OK)
        fprintf(row.stream, "  %s", point_status_names[point->status]);
    char *text = text_end(&row);
    int length = (int)strlen(text);
    while (text[length - 1] == ' ')
        length--;
    fprintf(stream, "%.*s\n", length, text);
    free(text);
}

static void write_table(FILE *stream, const struct curve *curve)
{
    char *const *keys = curve->keys;
    fprintf(stream, "\n%s:%s%s%s, %s", keys[KEY_MODULE], keys[KEY_VARIANT],
            *keys[KEY_OPTIONS] ? " " : "", keys[KEY_OPTIONS], keys[KEY_PATTERN]);
    if (*keys[KEY_WINDOW])
        fprintf(stream, ", window %s", keys[KEY_WINDOW]);
    fprintf(stream, ", %s buffers, %s rank%s\n", keys[KEY_BUFFERS], keys[KEY_RANKS],
            strcmp(keys[KEY_RANKS], "1") == 0 ? "" : "s");

    bool shown[COUNT_OF(columns)];
    fprintf(stream, "%14s%11s%8s", "size", "time", "+/-");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        shown[i] = has_values(curve, columns[i].value);
        if (shown[i])
            fprintf(stream, "%*s", 9 + columns[i].unit_width, columns[i].heading);
    }
    fputc('\n', stream);
    for (size_t i = 0; i < curve->point_count; i++)
        write_row(stream, &curve->points[i], shown);
}

/* The caller frees it. */
static char *describe_sizes(uint64_t first_bytes, uint64_t last_bytes)
{
    if (first_bytes == last_bytes)
        return text_copy(format_bytes(first_bytes).text);
    return text_format("%s to %s", format_bytes(first_bytes).text, format_bytes(last_bytes).text);
}

static void write_step(FILE *stream, struct step step)
{
    fprintf(stream, "  step       %s at %" PRIu64 " B, %s at %" PRIu64 " B (%+.0f%%)\n",
            format_time(step.before_us).text, step.before_bytes, format_time(step.after_us).text,
            step.after_bytes, 100 * (step.after_us / step.before_us - 1));
}

static void write_dip(FILE *stream, const struct feature *feature)
{
    const double *before = feature->before->values;
    const double *after = feature->after->values;
    char *sizes = describe_sizes(feature->first_bytes, feature->last_bytes);
    fprintf(stream, "  dip        %s: down to %s, against %s at %s\n", sizes,
            format_rate(after[VALUE_MB_PER_S]).text, format_rate(before[VALUE_MB_PER_S]).text,
            format_bytes(feature->before->bytes).text);
    free(sizes);
}

static const char *noise_meaning(const struct notes *notes)
{
    if (notes_get(notes, NOTE_DISTURBED))
        return "are wider than --precision, since other processes had the cores";
    if (notes_get(notes, "oversubscribed"))
        return "are wider than --precision, since ranks share cores";
    return "are wider than --precision; a longer --budget narrows them";
}

static void write_statuses(FILE *stream, const struct notes *notes, const struct curve *curve)
{
    const char *const meanings[POINT_STATUS_COUNT] = {
        [POINT_NOISY] = noise_meaning(notes),
        [POINT_INCOMPLETE] = "were not finished, and their delivery was not checked",
        [POINT_CORRUPT] = "delivered wrong data",
        [POINT_VERIFY] = "delivered intact in every operation; these times are not timings",
    };
    size_t counts[POINT_STATUS_COUNT] = {0};
    for (size_t i = 0; i < curve->point_count; i++)
        counts[curve->points[i].status]++;
    for (int status = POINT_OK + 1; status < POINT_STATUS_COUNT; status++)
        if (counts[status])
            fprintf(stream, "  %-10s %zu of %zu sizes %s\n", point_status_names[status],
                    counts[status], curve->point_count, meanings[status]);
}

/* Overlapping messages follow each other sooner than any of them arrives. */
static const char *time_name(const struct curve *curve, const struct point *point)
{
    if (*curve->keys[KEY_WINDOW])
        return "interval";
    bool grouped = pattern_named(curve->keys[KEY_PATTERN])->all_ranks;
    return !grouped && point->bytes <= KIB ? "latency" : "time";
}

/* Ends a line with a point's rate, the remark, and any doubt about the point. */
static void write_rate(FILE *stream, const struct point *point, const char *remark)
{
    double gbit_per_s = point->values[VALUE_MB_PER_S] * 8e-3;
    fprintf(stream, gbit_per_s < 999 ? "%s (%.3g Gbit/s) at %s%s" : "%s (%.0f Gbit/s) at %s%s",
            format_rate(point->values[VALUE_MB_PER_S]).text, gbit_per_s,
            format_bytes(point->bytes).text, remark);
    if (point->status != POINT_OK)
        fprintf(stream, ", %s", point_status_names[point->status]);
    fputc('\n', stream);
}

static void write_half_rate(FILE *stream, const struct point *below, const struct point *reached)
{
    fputs("  half rate  reached ", stream);
    if (below && reached->bytes > 2 * below->bytes)
        fprintf(stream, "between %s and ", format_bytes(below->bytes).text);
    else
        fputs(below ? "at " : "already at ", stream);
    fprintf(stream, "%s\n", format_bytes(reached->bytes).text);
}

static void write_peak(FILE *stream, const struct peak *peak)
{
    bool single = peak->first_bytes == peak->last_bytes;
    fputs("  peak       ", stream);
    if (!single)
        fprintf(stream, "only from %s to %s: up to ", format_bytes(peak->first_bytes).text,
                format_bytes(peak->last_bytes).text);
    write_rate(stream, peak->top, single ? " only" : "");
}

static void write_rates(FILE *stream, const struct summary *summary)
{
    static const char *const trends[] = {
        [TREND_UNKNOWN] = "",
        [TREND_RISING] = ", still rising",
        [TREND_LEVEL] = "",
        [TREND_FALLING] = ", still falling",
    };
    fprintf(stream, "  %-10s ", summary->sustained ? "sustained" : "rate");
    write_rate(stream, summary->largest, trends[summary->trend]);
    if (summary->half_rate)
        write_half_rate(stream, summary->below_half_rate, summary->half_rate);
    if (summary->peak.top)
        write_peak(stream, &summary->peak);
}

/* A search for steps knows better than the ladder. */
static void write_features(FILE *stream, const struct result *result, const struct curve *curve,
                           const struct summary *summary)
{
    struct steps steps;
    bool searched = steps_read(result, curve, &steps);
    for (size_t i = 0; i < steps.count; i++)
        write_step(stream, steps.items[i]);
    steps_free(&steps);
    for (size_t i = 0; i < summary->feature_count; i++) {
        const struct feature *feature = &summary->features[i];
        if (feature->kind == FEATURE_DIP)
            write_dip(stream, feature);
        else if (!searched)
            write_step(stream, step_between(feature->before, feature->after));
    }
}

static void write_extras(FILE *stream, const struct curve *curve)
{
    const struct point *point = &curve->points[curve->point_count - 1];
    const double *values = point->values;
    if (!point_is_timing(point))
        return;
    if (values[VALUE_BUS_MB_PER_S] > 0)
        fprintf(stream, "  bus rate   %s at %s\n", format_rate(values[VALUE_BUS_MB_PER_S]).text,
                format_bytes(point->bytes).text);
    double hidden = round(values[VALUE_OVERLAP_PERCENT]);
    if (isnan(hidden))
        return;
    if (hidden > 0)
        fprintf(stream, "  overlap    %.0f%%", hidden);
    else
        fputs("  overlap    none", stream);
    fprintf(stream, " of %s is hidden at %s%s\n", format_time(values[VALUE_TIME_US]).text,
            format_bytes(point->bytes).text, point->status == POINT_NOISY ? ", noisy" : "");
}

static void write_summary(FILE *stream, const struct result *result, const struct curve *curve)
{
    char *title = curve_title(result, curve);
    fprintf(stream, "\nSummary of %s\n", title);
    free(title);
    struct summary summary = summarize(curve);
    if (summary.latency)
        fprintf(stream, "  %-10s %s at %s\n", time_name(curve, summary.latency),
                format_time(summary.latency->values[VALUE_TIME_US]).text,
                format_bytes(summary.latency->bytes).text);
    if (summary.largest)
        write_rates(stream, &summary);
    write_extras(stream, curve);
    write_features(stream, result, curve, &summary);
    free(summary.features);
    write_statuses(stream, &result->notes, curve);
}

static void write_lead(FILE *stream, const struct result *result, const struct lead *lead,
                       const struct curve *const *curves, size_t count)
{
    struct names leaders = {0};
    for (size_t i = 0; i < count; i++) {
        char *title = curve_title(result, curves[i]);
        if (lead->leaders[i])
            names_add(&leaders, title);
        free(title);
    }
    char *range = describe_sizes(lead->first_bytes, lead->last_bytes);
    char *list = names_join(&leaders, ", ");
    fprintf(stream, "  %-22s %s%s\n", range, leaders.count > 1 ? "tie: " : "",
            leaders.count == count && count > 2 ? "all" : list);
    free(list);
    free(range);
    names_free(&leaders);
}

static void write_contest_heading(FILE *stream, const struct result *result,
                                  const struct curve *const *curves, size_t count)
{
    fprintf(stream, "\nFastest by size (a tie where intervals overlap)\n");
    if (count == result->curve_count)
        return;
    fprintf(stream, "  %-22s", "among");
    for (size_t i = 0; i < count; i++) {
        char *title = curve_title(result, curves[i]);
        fprintf(stream, " %s%s", title, i + 1 < count ? "," : "\n");
        free(title);
    }
}

/* Writes the contest that curve `first` is in, unless an earlier curve is in it too. */
static void write_contest(FILE *stream, const struct result *result, const char *const *contests,
                          size_t first)
{
    const struct curve **curves = NULL;
    size_t count = 0;
    for (size_t i = 0; i < result->curve_count; i++)
        if (strcmp(contests[i], contests[first]) == 0)
            *APPEND(curves, count) = &result->curves[i];
    if (count > 1 && curves[0] == &result->curves[first]) {
        size_t lead_count;
        struct lead *leads = find_leads(curves, count, &lead_count);
        if (lead_count > 0)
            write_contest_heading(stream, result, curves, count);
        for (size_t i = 0; i < lead_count; i++)
            write_lead(stream, result, &leads[i], curves, count);
        leads_free(leads, lead_count);
    }
    free(curves);
}

void terminal_write(FILE *stream, const struct result *result, const char *const *contests)
{
    write_setup(stream, &result->notes);
    for (size_t i = 0; i < result->curve_count; i++)
        if (result->curves[i].point_count > 0)
            write_table(stream, &result->curves[i]);
    for (size_t i = 0; i < result->curve_count; i++)
        if (result->curves[i].point_count > 0)
            write_summary(stream, result, &result->curves[i]);
    for (size_t i = 0; i < result->curve_count; i++)
        write_contest(stream, result, contests, i);
}
