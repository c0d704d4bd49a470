#include "results/result_table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "results/curve_names.h"
#include "table/table.h"

#define FORMAT_NAME "pipesweep-result "

/* The required columns come first. */
enum {
    COLUMN_BYTES,
    COLUMN_VALUES,
    COLUMN_KEYS = COLUMN_VALUES + VALUE_COUNT,
    COLUMN_STATUS = COLUMN_KEYS + KEY_COUNT,
    COLUMN_ROUNDING,
    COLUMN_SOURCE, /* only a table of links has it */
    COLUMN_COUNT,
};

/* Rows come in any order, so they are sorted before they join their curves. */
struct found_row {
    size_t curve;
    size_t line;
    struct point point;
};

struct known_curve {
    struct curve curve; /* its keys only */
    size_t index;
};

struct reader {
    struct table *table;
    struct result *result;
    void *known_curves; /* a tsearch tree; the texts are the result's */
    struct found_row *entries;
    size_t entry_count;
};

static bool check_format(struct table *table, struct problem *problem)
{
    const char *format = notes_get(table_notes(table), "format");
    const char *name = table_name(table);
    if (table_has(table, COLUMN_SOURCE))
        return REFUSE(problem, "%s: this is a table of links, which `pipesweep judge` reads", name);
    if (!format || strncasecmp(format, FORMAT_NAME, strlen(FORMAT_NAME)) != 0)
        return true;
    long version = strtol(format + strlen(FORMAT_NAME), NULL, 10);
    return (version >= 1 && version <= RESULT_FORMAT_VERSION) ||
           REFUSE(problem,
                  "%s: its format is \"%s\", and this program reads up to version %d; "
                  "use a newer pipesweep",
                  name, format, RESULT_FORMAT_VERSION);
}

static int compare_keys(const void *first, const void *second)
{
    return curve_order(first, second);
}

/* Spells the key as a sweep does, whatever a spreadsheet made of it. The caller frees it. */
static bool read_key(struct table *table, int key, char **text, struct problem *problem)
{
    const char *cell = table_text(table, COLUMN_KEYS + key);
    if (*cell && (key == KEY_WINDOW || key == KEY_RANKS)) {
        uint64_t count;
        if (!table_count(table, COLUMN_KEYS + key, &count, problem))
            return false;
        *text = text_format("%" PRIu64, count);
        return true;
    }
    *text = text_copy(cell);
    for (char *at = *text; *at && key != KEY_OPTIONS; at++)
        *at = (char)tolower((unsigned char)*at);
    return true;
}

static bool place_curve(struct reader *reader, const struct known_curve *wanted, size_t *index,
                        struct problem *problem)
{
    struct known_curve **found = tfind(wanted, &reader->known_curves, compare_keys);
    *index = found ? (*found)->index : reader->result->curve_count;
    if (found)
        return true;
    if (*index == RESULT_LIMIT_CURVES)
        return TABLE_REFUSE(reader->table, problem, "more curves than the limit of %d",
                            RESULT_LIMIT_CURVES);
    struct curve *curve = result_add_curve(reader->result, (const char *const *)wanted->curve.keys);
    struct known_curve *known = allocate(1, sizeof *known);
    *known = (struct known_curve){*curve, *index};
    tsearch(known, &reader->known_curves, compare_keys);
    return true;
}

static bool read_curve(struct reader *reader, size_t *index, struct problem *problem)
{
    struct known_curve wanted = {0};
    bool read = true;
    for (int key = 0; key < KEY_COUNT && read; key++)
        read = read_key(reader->table, key, &wanted.curve.keys[key], problem);
    read = read && place_curve(reader, &wanted, index, problem);
    for (int key = 0; key < KEY_COUNT; key++)
        free(wanted.curve.keys[key]);
    return read;
}

static bool read_status(struct table *table, struct point *point, struct problem *problem)
{
    const char *word = table_has(table, COLUMN_STATUS) ? table_text(table, COLUMN_STATUS) : "ok";
    for (point->status = 0; point->status < POINT_STATUS_COUNT; point->status++)
        if (strcasecmp(word, point_status_names[point->status]) == 0)
            return true;
    return TABLE_REFUSE(table, problem, "status: \"%.60s\" is not a status such as ok or noisy%s",
                        word, table_row_is_open(table) ? ": the file is cut short" : "");
}

static bool read_rounding(struct table *table, struct point *point, struct problem *problem)
{
    double rounding;
    if (!table_optional_number(table, COLUMN_ROUNDING, &rounding, problem))
        return false;
    point->rounding = fmax(rounding, 0);
    return point->rounding <= 0.5 ||
           TABLE_REFUSE(table, problem, "rounding: %g is more than half of the figure", rounding);
}

static bool read_row(struct reader *reader, struct problem *problem)
{
    struct table *table = reader->table;
    struct found_row *entry = APPEND(reader->entries, reader->entry_count);
    double *values = entry->point.values;
    entry->line = table_line(table);
    if (!read_curve(reader, &entry->curve, problem) ||
        !table_size(table, COLUMN_BYTES, &entry->point.bytes, problem))
        return false;
    for (int value = 0; value < VALUE_COUNT; value++) {
        int column = COLUMN_VALUES + value;
        bool is_count = value == VALUE_SAMPLES || value == VALUE_REPEATS;
        uint64_t count = 0;
        if (is_count && *table_text(table, column)) {
            if (!table_count(table, column, &count, problem))
                return false;
            values[value] = (double)count;
        } else if (!(value == VALUE_OVERLAP_PERCENT ? table_signed_number : table_optional_number)(
                       table, column, &values[value], problem)) {
            return false;
        }
    }
    return read_status(table, &entry->point, problem) &&
           read_rounding(table, &entry->point, problem);
}

static int compare_entries(const void *first, const void *second)
{
    const struct found_row *a = first;
    const struct found_row *b = second;
    if (a->curve != b->curve)
        return a->curve < b->curve ? -1 : 1;
    if (a->point.bytes != b->point.bytes)
        return a->point.bytes < b->point.bytes ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static bool fill_curves(struct reader *reader, struct problem *problem)
{
    if (reader->entry_count == 0)
        return REFUSE(problem, "%s: there are no rows below the header", table_name(reader->table));
    qsort(reader->entries, reader->entry_count, sizeof *reader->entries, compare_entries);
    for (size_t i = 0; i < reader->entry_count; i++) {
        const struct found_row *entry = &reader->entries[i];
        if (i > 0 && entry[-1].curve == entry->curve &&
            entry[-1].point.bytes == entry->point.bytes) {
            problem_at_line(problem, table_name(reader->table), entry->line,
                            "line %zu has the same curve at %s; keep each launch in its own file",
                            entry[-1].line, format_bytes(entry->point.bytes).text);
            return false;
        }
        *curve_add_point(&reader->result->curves[entry->curve], 0) = entry->point;
    }
    return true;
}

/* Version 0.1.0 imported a mean over ranks as time_us, and marked it with this option. */
static void move_mean(const struct result *result, struct curve *curve)
{
    struct names options = names_split(curve->keys[KEY_OPTIONS], " ");
    struct names kept = {0};
    for (size_t i = 0; i < options.count; i++)
        if (strcmp(options.items[i], "time=mean-of-ranks") != 0)
            names_add(&kept, options.items[i]);
    for (size_t i = 0; kept.count < options.count && i < curve->point_count; i++) {
        double *values = curve->points[i].values;
        values[VALUE_TIME_MEAN_US] = fmax(values[VALUE_TIME_US], values[VALUE_TIME_MEAN_US]);
        values[VALUE_TIME_US] = NAN;
    }
    /* The option stays where it is all that tells two curves apart. */
    struct curve plain = *curve;
    plain.keys[KEY_OPTIONS] = names_join(&kept, " ");
    bool taken = kept.count == options.count;
    for (size_t i = 0; i < result->curve_count && !taken; i++)
        taken = curve_order(&plain, &result->curves[i]) == 0;
    free((taken ? &plain : curve)->keys[KEY_OPTIONS]);
    if (!taken)
        *curve = plain;
    names_free(&options);
    names_free(&kept);
}

/* `format` and `rows` describe the file and not the run, and result_write makes them anew. */
static void take_notes(struct reader *reader)
{
    const struct notes *notes = table_notes(reader->table);
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        if (strcmp(note->key, "format") != 0 && strcmp(note->key, "rows") != 0)
            notes_set(&reader->result->notes, note->key, "%s", note->value);
    }
    const char *rows = notes_get(notes, "rows");
    unsigned long long written = rows ? strtoull(rows, NULL, 10) : 0;
    if (written > reader->entry_count)
        notes_set(&reader->result->notes, NOTE_SHORTFALL,
                  "has only %zu of the %llu rows that its `rows` note counts", reader->entry_count,
                  written);
}

bool result_read_table(struct lines *lines, struct result *result, struct problem *problem)
{
    const char *columns[COLUMN_COUNT] = {[COLUMN_BYTES] = "bytes",
                                         [COLUMN_STATUS] = "status",
                                         [COLUMN_ROUNDING] = "rounding",
                                         [COLUMN_SOURCE] = "src"};
    memcpy(columns + COLUMN_VALUES, point_value_names, sizeof point_value_names);
    memcpy(columns + COLUMN_KEYS, curve_key_names, sizeof curve_key_names);
    const struct table_spec spec = {columns, COLUMN_COUNT, COLUMN_VALUES + VALUE_TIME_US + 1};

    struct reader reader = {.table = table_begin(lines, &spec, problem), .result = result};
    if (!reader.table)
        return false;
    if (check_format(reader.table, problem))
        while (table_next(reader.table, problem) && read_row(&reader, problem))
            continue;
    bool read = !problem->status && fill_curves(&reader, problem);
    if (read)
        take_notes(&reader);
    else
        result_free(result);
    tdestroy(reader.known_curves, free);
    for (size_t i = 0; i < result->curve_count; i++)
        move_mean(result, &result->curves[i]);
    free(reader.entries);
    table_close(reader.table);
    return read;
}

char *result_shortfall(const struct result *result)
{
    const char *status = notes_get(&result->notes, "status");
    const char *cause = notes_get(&result->notes, "cause");
    if (status && strcasecmp(status, "complete") != 0)
        return cause ? text_format("is marked %s (%s)", status, cause)
                     : text_format("is marked %s", status);
    const char *shortfall = notes_get(&result->notes, NOTE_SHORTFALL);
    return shortfall ? text_copy(shortfall) : NULL;
}
