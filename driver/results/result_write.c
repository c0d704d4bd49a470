#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "results/result.h"
#include "table/cells.h"

void curve_write_keys(FILE *stream, const struct curve *curve)
{
    for (int key = 0; key < KEY_COUNT; key++) {
        cell_write_text(stream, curve->keys[key]);
        fputc(',', stream);
    }
}

static void write_row(FILE *stream, const struct curve *curve, const struct point *point,
                      bool rounded)
{
    curve_write_keys(stream, curve);
    fprintf(stream, "%" PRIu64 ",", point->bytes);
    for (int value = 0; value < VALUE_COUNT; value++) {
        bool is_count = value == VALUE_SAMPLES || value == VALUE_REPEATS;
        if (is_count && isfinite(point->values[value]))
            fprintf(stream, "%.0f", point->values[value]);
        else
            cell_write_number(stream, point->values[value]);
        fputc(',', stream);
    }
    fputs(point_status_names[point->status], stream);
    if (rounded)
        fprintf(stream, ",%.6g", point->rounding);
    fputc('\n', stream);
}

void result_write(FILE *stream, const struct result *result)
{
    /* The row count lets a reader see that a file was cut short at the end of a line. */
    size_t rows = 0;
    bool rounded = false;
    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++, rows++)
            rounded |= result->curves[i].points[j].rounding > 0;
    fprintf(stream, "# format: pipesweep-result %d\n# rows: %zu\n", RESULT_FORMAT_VERSION, rows);
    notes_write(stream, &result->notes);

    for (int key = 0; key < KEY_COUNT; key++)
        fprintf(stream, "%s,", curve_key_names[key]);
    fputs("bytes,", stream);
    for (int value = 0; value < VALUE_COUNT; value++)
        fprintf(stream, "%s,", point_value_names[value]);
    fputs(rounded ? "status,rounding\n" : "status\n", stream);

    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++)
            write_row(stream, &result->curves[i], &result->curves[i].points[j], rounded);
}

void result_write_netpipe(FILE *stream, const struct result *result)
{
    /* Scripts expect nothing but numbers, so there is a comment only where they should stumble. */
    const char *status = notes_get(&result->notes, "status");
    if (status && strcmp(status, "complete") != 0)
        fprintf(stream, "# status: %s\n", status);

    const struct curve *curve = &result->curves[0];
    uint64_t directions = strcmp(curve->keys[KEY_PATTERN], "bidir") == 0 ? 2 : 1;
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        uint64_t bytes = directions * point->bytes;
        double seconds = point->values[VALUE_TIME_US] * 1e-6;
        if (point_is_timing(point) && seconds > 0)
            fprintf(stream, "%8" PRIu64 " %f %16.12f\n", bytes,
                    (double)bytes * 8 / 0x1p20 / seconds, seconds);
    }
}
