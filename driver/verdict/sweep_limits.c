#include "verdict/sweep_limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/result_read.h"

static bool is_for(const struct limit *limit, const struct curve *curve)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key] && strcasecmp(limit->keys[key], curve->keys[key]) != 0)
            return false;
    return true;
}

/* What a curve shows of a limit. */
enum shown {
    SHOWN_NOTHING,
    SHOWN_MEAN, /* only a mean over ranks, which cannot meet a limit for the slowest one */
    SHOWN_ALL,
};

/* Whether the figure in a row with only a mean is the very one that the limit means. A rate there
 * is the other tool's own, and a limit means that if it names the tool's module. */
static bool is_for_mean(const struct limit *limit)
{
    return limit->value == VALUE_TIME_MEAN_US ||
           (limit->value == VALUE_BUS_MB_PER_S && *limit->keys[KEY_MODULE]);
}

static enum shown check_curve(const struct limit *limit, const struct result *result,
                              const struct curve *curve, struct findings *findings,
                              struct limit_check *check)
{
    const struct point *point = curve_find_point(curve, limit->bytes);
    if (!point || point->status == POINT_VERIFY || point->status == POINT_CORRUPT)
        return SHOWN_NOTHING;
    bool has_slowest = isfinite(point->values[VALUE_TIME_US]);
    if (!has_slowest && isnan(point->values[VALUE_TIME_MEAN_US]))
        return SHOWN_NOTHING;
    enum point_value column =
        !has_slowest && limit->value == VALUE_TIME_US ? VALUE_TIME_MEAN_US : limit->value;
    double value = point->values[column];
    /* The slowest rank is no faster than the mean, so a mean can only prove it too slow. */
    bool too_slow = limit_is_time(limit) ? value > limit->maximum : value < limit->minimum;
    if (!has_slowest && !is_for_mean(limit) && !too_slow)
        return SHOWN_MEAN;
    if (isnan(value))
        return SHOWN_NOTHING;
    check->least = fmin(check->least, value);
    check->most = fmax(check->most, value);
    if (!(value < limit->minimum || value > limit->maximum))
        return SHOWN_ALL;
    char *title = curve_title(result, curve);
    findings_add(findings, (struct finding){
                               .metric = limit_is_time(limit)        ? METRIC_TIME
                                         : limit_is_bandwidth(limit) ? METRIC_BANDWIDTH
                                                                     : METRIC_MESSAGE_RATE,
                               .bytes = limit->bytes,
                               .measured = value,
                               .expected = value < limit->minimum ? limit->minimum : limit->maximum,
                               .criterion = CRITERION_LIMITS,
                               .topic = text_format("%s of %s at %s", point_value_names[column],
                                                    title, format_size(limit->bytes).text),
                           });
    free(title);
    return SHOWN_ALL;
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
    struct findings *findings = &verdict->findings;
    struct names *gaps = &verdict->gaps;
    find_corruption(result, findings);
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
        size_t counts[SHOWN_ALL + 1] = {0};
        for (size_t i = 0; i < result->curve_count; i++)
            if (is_for(limit, &result->curves[i])) {
                curves++;
                counts[check_curve(limit, result, &result->curves[i], findings, check)]++;
            }
        size_t checked = counts[SHOWN_ALL];
        check->whole = checked > 0 && checked == curves;
        if (!check->whole)
            *APPEND(gaps->items, gaps->count) =
                text_format("%s at %s has a limit, but %s", point_value_names[limit->value],
                            format_bytes(limit->bytes).text,
                            counts[SHOWN_MEAN] ? why_no_mean(limit)
                            : checked          ? "not every curve has it"
                                               : "was not measured");
        verdict->criteria |= (unsigned)(checked > 0) << CRITERION_LIMITS;
    }
    verdict_close(verdict);
}
