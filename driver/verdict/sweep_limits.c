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

/* False if the curve has no such figure. */
static bool check_curve(const struct limit *limit, const struct result *result,
                        const struct curve *curve, struct findings *findings,
                        struct limit_check *check)
{
    const struct point *point = curve_find_point(curve, limit->bytes);
    if (!point || !point_is_timing(point) || isnan(point->values[limit->value]))
        return false;
    double value = point->values[limit->value];
    check->least = fmin(check->least, value);
    check->most = fmax(check->most, value);
    if (!(value < limit->minimum || value > limit->maximum))
        return true;
    char *title = curve_title(result, curve);
    findings_add(findings,
                 (struct finding){
                     .metric = limit_is_time(limit)             ? METRIC_TIME
                               : limit->value == VALUE_MB_PER_S ? METRIC_BANDWIDTH
                                                                : METRIC_MESSAGE_RATE,
                     .bytes = limit->bytes,
                     .measured = value,
                     .expected = value < limit->minimum ? limit->minimum : limit->maximum,
                     .criterion = CRITERION_LIMITS,
                     .topic = text_format("%s of %s at %s", point_value_names[limit->value], title,
                                          format_size(limit->bytes).text),
                 });
    free(title);
    return true;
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
        size_t checked = 0;
        for (size_t i = 0; i < result->curve_count; i++)
            if (is_for(limit, &result->curves[i])) {
                curves++;
                checked += check_curve(limit, result, &result->curves[i], findings, check);
            }
        check->whole = checked > 0 && checked == curves;
        if (!check->whole)
            *APPEND(gaps->items, gaps->count) =
                text_format("%s at %s has a limit, but %s", point_value_names[limit->value],
                            format_bytes(limit->bytes).text,
                            checked ? "not every curve has it" : "was not measured");
        verdict->criteria |= (unsigned)(checked > 0) << CRITERION_LIMITS;
    }
    verdict_close(verdict);
}
