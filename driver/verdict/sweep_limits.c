#include "verdict/sweep_limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/likeness.h"
#include "import/printed.h"
#include "import/result_read.h"

static bool is_same_setting(const char *first, const char *second)
{
    char *a = setting_without_maker(first);
    char *b = setting_without_maker(second);
    bool same = strcasecmp(a, b) == 0;
    free(a);
    free(b);
    return same;
}

static bool has_settings(const char *options, const char *settings)
{
    struct names own = names_split(options, " ");
    struct names wanted = names_split(settings, " ");
    if (!strstr(options, OPTION_MEMORY))
        names_add(&own, OPTION_MEMORY "host");
    bool has = true;
    for (size_t i = 0; i < wanted.count && has; i++) {
        has = !*wanted.items[i];
        for (size_t j = 0; j < own.count; j++)
            has |= is_same_setting(own.items[j], wanted.items[i]);
    }
    names_free(&own);
    names_free(&wanted);
    return has;
}

static bool is_for(const struct limit *limit, const struct curve *curve)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key] &&
            (key == KEY_OPTIONS ? !has_settings(curve->keys[key], limit->keys[key])
                                : strcasecmp(limit->keys[key], curve->keys[key]) != 0))
            return false;
    return true;
}

/* What a curve shows of a limit. */
enum shown {
    SHOWN_NOTHING,
    SHOWN_MEAN, /* only a mean over ranks, which cannot meet a limit for the slowest one */
    SHOWN_MET,
    SHOWN_MISSED,
    SHOWN_EITHER, /* it depends on the terms in which the limit is read */
    SHOWN_COUNT,
};

struct figure {
    enum shown shown;
    enum point_value column;
    double value;
    bool printed; /* in a log's terms, which differ from a sweep's */
};

/* Whether the figure in a row with only a mean is the very one that the limit means. A rate there
 * is the other tool's own, and a limit means that if it names the tool's module or terms. */
static bool is_for_mean(const struct limit *limit)
{
    return limit->value == VALUE_TIME_MEAN_US || limit->value == VALUE_OVERLAP_PERCENT ||
           (limit->value == VALUE_BUS_MB_PER_S &&
            (*limit->keys[KEY_MODULE] || limit->terms == TERMS_LOG));
}

static const struct point *point_at(const struct curve *curve, uint64_t bytes, double scale)
{
    double own = round((double)bytes / scale);
    if (scale == 1)
        return curve_find_point(curve, bytes);
    return own < 0x1p63 && fabs(own * scale - (double)bytes) < 0.01
               ? curve_find_point(curve, (uint64_t)own)
               : NULL;
}

static struct figure figure_in(const struct limit *limit, const struct curve *curve,
                               struct printed_scale scale)
{
    const struct point *point = point_at(curve, limit->bytes, scale.bytes);
    if (!point || point->status == POINT_VERIFY || point->status == POINT_CORRUPT)
        return (struct figure){SHOWN_NOTHING};
    bool has_slowest = isfinite(point->values[VALUE_TIME_US]);
    if (!has_slowest && isnan(point->values[VALUE_TIME_MEAN_US]))
        return (struct figure){SHOWN_NOTHING};
    enum point_value column =
        !has_slowest && limit->value == VALUE_TIME_US ? VALUE_TIME_MEAN_US : limit->value;
    double factor = column == VALUE_MB_PER_S    ? scale.mb_per_s
                    : column == VALUE_MSG_PER_S ? scale.msg_per_s
                                                : 1;
    /* Only an overlap can be below 0, where other tools print 0. */
    double value = point->values[column] < 0 ? 0 : factor * point->values[column];
    /* The slowest rank is no faster than the mean, so a mean can only prove it too slow. */
    bool too_slow = limit_is_time(limit) ? value > limit->maximum : value < limit->minimum;
    enum shown shown = !has_slowest && !is_for_mean(limit) && !too_slow   ? SHOWN_MEAN
                       : isnan(value)                                     ? SHOWN_NOTHING
                       : value < limit->minimum || value > limit->maximum ? SHOWN_MISSED
                                                                          : SHOWN_MET;
    return (struct figure){shown, column, value, scale.bytes != 1 || factor != 1};
}

static void add_miss(const struct limit *limit, const char *title, struct figure figure,
                     struct findings *findings)
{
    findings_add(findings,
                 (struct finding){
                     .metric = limit_is_time(limit)                    ? METRIC_TIME
                               : limit_is_bandwidth(limit)             ? METRIC_BANDWIDTH
                               : limit->value == VALUE_OVERLAP_PERCENT ? METRIC_OVERLAP
                                                                       : METRIC_MESSAGE_RATE,
                     .bytes = limit->bytes,
                     .measured = figure.value,
                     .expected = figure.value < limit->minimum ? limit->minimum : limit->maximum,
                     .criterion = CRITERION_LIMITS,
                     .topic = text_format("%s of %s at %s%s", point_value_names[figure.column],
                                          title, format_size(limit->bytes).text,
                                          figure.printed ? ", as the log prints it" : ""),
                 });
}

/* A limit that does not say whose terms it is in must come out the same in both. */
static enum shown check_curve(const struct limit *limit, const struct result *result,
                              const struct curve *curve, struct verdict *verdict,
                              struct limit_check *check)
{
    /* No sweep has the module nccl. */
    enum limit_terms terms =
        limit->terms == TERMS_OPEN && strcasecmp(limit->keys[KEY_MODULE], "nccl") == 0
            ? TERMS_LOG
            : limit->terms;
    struct figure ours = {SHOWN_NOTHING};
    struct figure printed = {SHOWN_NOTHING};
    if (terms != TERMS_LOG)
        ours = figure_in(limit, curve, (struct printed_scale){1, 1, 1});
    if (terms != TERMS_SWEEP && notes_get(&result->notes, NOTE_SOURCE))
        printed = figure_in(limit, curve, printed_scale_of(result, curve));
    struct figure figure = ours.shown ? ours : printed;
    char *title = curve_title(result, curve);
    if (ours.shown && printed.shown && ours.shown != printed.shown) {
        figure = ours.shown == SHOWN_MISSED ? printed : ours;
        figure.shown = SHOWN_EITHER;
        sentence_add(
            &verdict->gaps,
            "%s of %s at %s is %g %s as the log prints it, and %g %s as a sweep counts size "
            "and rate; say which the limit means with log or sweep in a column terms",
            point_value_names[figure.column], title, format_bytes(limit->bytes).text, printed.value,
            limit_unit(limit), ours.value, limit_unit(limit));
    }
    if (figure.shown == SHOWN_MISSED)
        add_miss(limit, title, figure, &verdict->findings);
    if (figure.shown >= SHOWN_MET) {
        check->least = fmin(check->least, figure.value);
        check->most = fmax(check->most, figure.value);
    }
    free(title);
    return figure.shown;
}

static void find_corruption(const struct result *result, struct findings *findings)
{
    for (const struct curve *curve = result->curves; curve < result->curves + result->curve_count;
         curve++)
        for (size_t i = 0; i < curve->point_count; i++)
            if (curve->points[i].status == POINT_CORRUPT)
                findings_add(findings, (struct finding){.metric = METRIC_DELIVERY,
                                                        .bytes = curve->points[i].bytes,
                                                        .topic = curve_title(result, curve)});
}

static const char *why_no_mean(const struct limit *limit)
{
    return limit->value == VALUE_BUS_MB_PER_S
               ? "the tool gave only a mean over ranks (a limit with the module nccl takes "
                 "nccl-tests' own figure)"
               : "the tool gave only a mean over ranks, which a limit on time_mean_us can judge";
}

void limits_judge_sweep(const struct limits *limits, const struct result *result,
                        struct verdict *verdict)
{
    struct names *gaps = &verdict->gaps;
    find_corruption(result, &verdict->findings);
    char *shortfall = result_shortfall(result);
    if (shortfall)
        *APPEND(gaps->items, gaps->count) = text_format("the result %s", shortfall);
    free(shortfall);

    verdict->limit_checks = allocate(limits->count, sizeof *verdict->limit_checks);
    for (const struct limit *limit = limits->items; limit < limits->items + limits->count;
         limit++) {
        struct limit_check *check = &verdict->limit_checks[limit - limits->items];
        check->least = check->most = NAN;
        size_t curves = 0;
        size_t counts[SHOWN_COUNT] = {0};
        for (size_t i = 0; i < result->curve_count; i++)
            if (is_for(limit, &result->curves[i])) {
                curves++;
                counts[check_curve(limit, result, &result->curves[i], verdict, check)]++;
            }
        size_t checked = counts[SHOWN_MET] + counts[SHOWN_MISSED];
        check->whole = checked > 0 && checked == curves;
        if (curves == 0 || checked + counts[SHOWN_EITHER] < curves)
            *APPEND(gaps->items, gaps->count) =
                text_format("%s at %s has a limit, but %s", point_value_names[limit->value],
                            format_bytes(limit->bytes).text,
                            counts[SHOWN_MEAN]          ? why_no_mean(limit)
                            : checked                   ? "not every curve has it"
                            : limit->terms == TERMS_LOG ? "no log of another tool has that row"
                                                        : "was not measured");
        verdict->criteria |= (unsigned)(checked > 0) << CRITERION_LIMITS;
    }
    verdict_close(verdict);
}
