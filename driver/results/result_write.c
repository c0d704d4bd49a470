#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/output.h"
#include "base/units.h"
#include "results/patterns.h"
#include "results/result_table.h"
#include "table/cells.h"

void curve_write_keys(FILE *stream, const struct curve *curve)
{
    for (int key = 0; key < KEY_COUNT; key++) {
        cell_write_text(stream, curve->keys[key]);
        fputc(',', stream);
    }
}

static bool is_count(enum point_value value)
{
    return value == VALUE_SAMPLES || value == VALUE_REPEATS;
}

/* The rows of a result, and the columns that only some results have. */
struct extent {
    size_t rows;
    bool extra[VALUE_COUNT];
    bool rounded;
};

static struct extent extent_of(const struct result *result)
{
    struct extent extent = {0};
    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++, extent.rows++) {
            const struct point *point = &result->curves[i].points[j];
            extent.rounded |= point->rounding > 0;
            for (int value = VALUE_FIRST_EXTRA; value < VALUE_COUNT; value++)
                extent.extra[value] |= isfinite(point->values[value]);
        }
    return extent;
}

static void write_row(FILE *stream, const struct curve *curve, const struct point *point,
                      const struct extent *extent)
{
    curve_write_keys(stream, curve);
    fprintf(stream, "%" PRIu64 ",", point->bytes);
    for (int value = 0; value < VALUE_FIRST_EXTRA; value++) {
        if (is_count(value) && isfinite(point->values[value]))
            fprintf(stream, "%.0f", point->values[value]);
        else
            cell_write_number(stream, point->values[value]);
        fputc(',', stream);
    }
    fputs(point_status_names[point->status], stream);
    if (extent->rounded)
        fprintf(stream, ",%.6g", point->rounding);
    for (int value = VALUE_FIRST_EXTRA; value < VALUE_COUNT; value++)
        if (extent->extra[value]) {
            fputc(',', stream);
            cell_write_number(stream, point->values[value]);
        }
    fputc('\n', stream);
}

void result_write(FILE *stream, const struct result *result)
{
    /* The row count lets a reader see that a file was cut short at the end of a line. */
    struct extent extent = extent_of(result);
    fprintf(stream, "# format: pipesweep-result %d\n# rows: %zu\n", RESULT_FORMAT_VERSION,
            extent.rows);
    notes_write(stream, &result->notes);

    for (int key = 0; key < KEY_COUNT; key++)
        fprintf(stream, "%s,", curve_key_names[key]);
    fputs("bytes,", stream);
    for (int value = 0; value < VALUE_FIRST_EXTRA; value++)
        fprintf(stream, "%s,", point_value_names[value]);
    fputs(extent.rounded ? "status,rounding" : "status", stream);
    for (int value = VALUE_FIRST_EXTRA; value < VALUE_COUNT; value++)
        if (extent.extra[value])
            fprintf(stream, ",%s", point_value_names[value]);
    fputc('\n', stream);

    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++)
            write_row(stream, &result->curves[i], &result->curves[i].points[j], &extent);
}

void curve_keys_write_json(struct json *json, char *const keys[KEY_COUNT])
{
    for (int key = 0; key < KEY_COUNT; key++) {
        uint64_t count;
        if (key >= KEY_WINDOW && parse_count(keys[key], &count, &(struct problem){0}))
            json_exact(json, curve_key_names[key], (double)count);
        else
            json_text(json, curve_key_names[key], keys[key]);
    }
}

static void write_json_row(struct json *json, const struct curve *curve, const struct point *point)
{
    json_open_object(json, NULL);
    curve_keys_write_json(json, curve->keys);
    json_exact(json, "bytes", (double)point->bytes);
    for (int value = 0; value < VALUE_COUNT; value++)
        if (value < VALUE_FIRST_EXTRA || isfinite(point->values[value]))
            (is_count(value) ? json_exact : json_number)(json, point_value_names[value],
                                                         point->values[value]);
    json_text(json, "status", point_status_names[point->status]);
    if (point->rounding > 0)
        json_number(json, "rounding", point->rounding);
    json_close_object(json);
}

static void write_json(FILE *stream, const struct result *result)
{
    struct json *json = json_begin(stream, "result", RESULT_FORMAT_VERSION);
    char *shortfall = result_shortfall(result);
    json_flag(json, "complete", !shortfall);
    free(shortfall);
    json_notes(json, "notes", &result->notes);
    json_open_list(json, "rows");
    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++)
            write_json_row(json, &result->curves[i], &result->curves[i].points[j]);
    json_close_list(json);
    json_end(json);
}

result_writer *result_writer_for(const char *path)
{
    return has_extension(path, ".json") ? write_json : result_write;
}

void result_write_netpipe(FILE *stream, const struct result *result)
{
    /* Scripts expect nothing but numbers, so there is a comment only where they should stumble. */
    const char *status = notes_get(&result->notes, "status");
    if (status && strcmp(status, "complete") != 0)
        fprintf(stream, "# status: %s\n", status);

    const struct curve *curve = &result->curves[0];
    uint64_t directions = pattern_named(curve->keys[KEY_PATTERN])->duplex ? 2 : 1;
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        uint64_t bytes = directions * point->bytes;
        double seconds = point->values[VALUE_TIME_US] * 1e-6;
        if (point_is_timing(point) && seconds > 0)
            fprintf(stream, "%8" PRIu64 " %f %16.12f\n", bytes,
                    (double)bytes * 8 / 0x1p20 / seconds, seconds);
    }
}
