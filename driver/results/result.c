#include "results/result.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const char *const curve_key_names[KEY_COUNT] = {
    "module", "variant", "options", "pattern", "buffers", "window", "ranks",
};
const char *const point_value_names[VALUE_COUNT] = {
    "time_us", "time_low_us", "time_high_us", "p99_us",       "mb_per_s",        "msg_per_s",
    "samples", "repeats",     "time_mean_us", "bus_mb_per_s", "overlap_percent",
};
const char *const point_status_names[POINT_STATUS_COUNT] = {
    "ok", "noisy", "incomplete", "corrupt", "verify",
};

struct curve *result_add_curve(struct result *result, const char *const keys[KEY_COUNT])
{
    struct curve *curve = APPEND(result->curves, result->curve_count);
    for (int key = 0; key < KEY_COUNT; key++)
        curve->keys[key] = text_copy(keys[key] ? keys[key] : "");
    return curve;
}

struct point *curve_add_point(struct curve *curve, uint64_t bytes)
{
    struct point *point = APPEND(curve->points, curve->point_count);
    point->bytes = bytes;
    for (int value = 0; value < VALUE_COUNT; value++)
        point->values[value] = NAN;
    return point;
}

static int compare_size(const void *bytes, const void *point)
{
    uint64_t wanted = *(const uint64_t *)bytes;
    uint64_t found = ((const struct point *)point)->bytes;
    return (wanted > found) - (wanted < found);
}

const struct point *curve_find_point(const struct curve *curve, uint64_t bytes)
{
    if (curve->point_count == 0)
        return NULL;
    return bsearch(&bytes, curve->points, curve->point_count, sizeof *curve->points, compare_size);
}

bool point_is_timing(const struct point *point)
{
    return isfinite(point->values[VALUE_TIME_US]) && point->status != POINT_VERIFY &&
           point->status != POINT_CORRUPT;
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < result->curve_count; i++) {
        for (int key = 0; key < KEY_COUNT; key++)
            free(result->curves[i].keys[key]);
        free(result->curves[i].points);
    }
    free(result->curves);
    notes_free(&result->notes);
    *result = (struct result){0};
}

/* Options belong to a variant, so they only tell curves of the same variant apart. */
static bool tells_apart(const struct result *result, const struct curve *curve, int key)
{
    for (size_t i = 0; i < result->curve_count; i++) {
        char *const *other = result->curves[i].keys;
        bool same_variant = strcmp(other[KEY_MODULE], curve->keys[KEY_MODULE]) == 0 &&
                            strcmp(other[KEY_VARIANT], curve->keys[KEY_VARIANT]) == 0;
        if ((key != KEY_OPTIONS || same_variant) && strcmp(other[key], curve->keys[key]) != 0)
            return true;
    }
    return false;
}

char *curve_title(const struct result *result, const struct curve *curve)
{
    struct text_builder title;
    FILE *stream = text_begin(&title);
    fprintf(stream, "%s%s%s", curve->keys[KEY_MODULE], *curve->keys[KEY_VARIANT] ? ":" : "",
            curve->keys[KEY_VARIANT]);
    for (int key = KEY_OPTIONS; key < KEY_COUNT; key++) {
        if (!*curve->keys[key] || !tells_apart(result, curve, key))
            continue;
        if (key >= KEY_WINDOW)
            fprintf(stream, " %s=%s", curve_key_names[key], curve->keys[key]);
        else
            fprintf(stream, " %s", curve->keys[key]);
    }
    return text_end(&title);
}
