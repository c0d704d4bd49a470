#include <inttypes.h>
#include <math.h>
#include <stdbool.h>

#include "results/cells.h"
#include "results/result.h"

static void write_row(FILE *stream, const struct curve *curve, const struct point *point)
{
    for (int key = 0; key < KEY_COUNT; key++) {
        cell_write_text(stream, curve->keys[key]);
        fputc(',', stream);
    }
    fprintf(stream, "%" PRIu64 ",", point->bytes);
    for (int value = 0; value < VALUE_COUNT; value++) {
        bool is_count = value == VALUE_SAMPLES || value == VALUE_REPEATS;
        if (is_count && isfinite(point->values[value]))
            fprintf(stream, "%.0f", point->values[value]);
        else
            cell_write_number(stream, point->values[value]);
        fputc(',', stream);
    }
    fprintf(stream, "%s\n", point_status_names[point->status]);
}

void result_write(FILE *stream, const struct result *result)
{
    /* The row count lets a reader see that a file was cut short at the end of a line. */
    size_t rows = 0;
    for (size_t i = 0; i < result->curve_count; i++)
        rows += result->curves[i].point_count;
    fprintf(stream, "# format: pipesweep-result %d\n# rows: %zu\n", RESULT_FORMAT_VERSION, rows);
    notes_write(stream, &result->notes);

    for (int key = 0; key < KEY_COUNT; key++)
        fprintf(stream, "%s,", curve_key_names[key]);
    fputs("bytes,", stream);
    for (int value = 0; value < VALUE_COUNT; value++)
        fprintf(stream, "%s,", point_value_names[value]);
    fputs("status\n", stream);

    for (size_t i = 0; i < result->curve_count; i++)
        for (size_t j = 0; j < result->curves[i].point_count; j++)
            write_row(stream, &result->curves[i], &result->curves[i].points[j]);
}
