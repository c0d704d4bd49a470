#include "folder/readings.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"
#include "table/table.h"

enum column {
    SRC,
    DST,
    BYTES,
    TIME_US,
    PHASE,
    PASS,
    ROUND,
    TURN,
    ELAPSED_S,
    STATUS,
};

static const char *const columns[] = {"src",  "dst",   "bytes", "time_us",   "phase",
                                      "pass", "round", "turn",  "elapsed_s", "status"};
static const char *const phase_names[PHASE_COUNT] = {"", "pairs", "sample", "retest", "uplink"};

int readings_find_host(const struct readings *readings, const char *name)
{
    ENTRY *found;
    struct hsearch_data index = readings->index;
    if (readings->hosts.count == 0 || !hsearch_r((ENTRY){(char *)name}, FIND, &found, &index))
        return -1;
    return (int)(intptr_t)found->data;
}

bool readings_host(struct readings *readings, const char *name, int *index, struct problem *problem)
{
    *index = readings_find_host(readings, name);
    if (*index >= 0)
        return true;
    if (!*name || strlen(name) > HOST_NAME_LIMIT)
        return REFUSE(problem, "a host's name must have 1 to %d characters", HOST_NAME_LIMIT);
    for (const char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at))
            return REFUSE(problem, "the host name \"%s\" holds a control character", name);
    if (readings->hosts.count == HOSTS_MAX)
        return REFUSE(problem, "more than %d hosts; take the cluster in parts", HOSTS_MAX);
    if (readings->hosts.count == 0 && !hcreate_r(4 * HOSTS_MAX, &readings->index))
        return FAIL(problem, STATUS_INCOMPLETE, "out of memory");

    *index = (int)readings->hosts.count;
    names_add(&readings->hosts, name);
    ENTRY *entered;
    hsearch_r((ENTRY){readings->hosts.items[*index], (void *)(intptr_t)*index}, ENTER, &entered,
              &readings->index);
    return true;
}

int readings_find_size(const struct readings *readings, uint64_t bytes)
{
    for (int size = 0; size < readings->size_count; size++)
        if (readings->sizes[size] == bytes)
            return size;
    return -1;
}

bool readings_size(struct readings *readings, uint64_t bytes, int *index, struct problem *problem)
{
    *index = readings_find_size(readings, bytes);
    if (*index >= 0)
        return true;
    if (readings->size_count == READING_SIZES_MAX)
        return REFUSE(problem, "more than %d sizes", READING_SIZES_MAX);
    *index = readings->size_count++;
    readings->sizes[*index] = bytes;
    return true;
}

int readings_latency_size(const struct readings *readings)
{
    int size = -1;
    for (uint64_t bytes = 0; size < 0 && bytes <= LATENCY_BYTES; bytes++)
        size = readings_find_size(readings, bytes);
    return size;
}

int readings_largest_size(const struct readings *readings)
{
    int largest = -1;
    for (int size = 0; size < readings->size_count; size++)
        if (readings->sizes[size] > (largest < 0 ? LATENCY_BYTES : readings->sizes[largest]))
            largest = size;
    return largest;
}

void readings_next_pass(struct readings *readings, uint32_t pass)
{
    free(readings->rows);
    readings->rows = NULL;
    readings->count = 0;
    readings->pass = pass;
}

void readings_free(struct readings *readings)
{
    if (readings->hosts.count > 0)
        hdestroy_r(&readings->index);
    names_free(&readings->hosts);
    free(readings->rows);
    *readings = (struct readings){0};
}

struct reader {
    struct table *table;
    struct readings *readings;
    pass_handler *passed;
    void *context;
    size_t digits[READING_SIZES_MAX]; /* of the latest time at each size */
};

static bool read_place(struct reader *reader, struct reading *row, struct problem *problem)
{
    struct table *table = reader->table;
    uint64_t bytes;
    int src;
    int dst;
    int size;
    if (!table_size(table, BYTES, &bytes, problem))
        return false;
    if (!readings_host(reader->readings, table_text(table, SRC), &src, problem) ||
        !readings_host(reader->readings, table_text(table, DST), &dst, problem) ||
        !readings_size(reader->readings, bytes, &size, problem)) {
        problem_prefix(problem, "%s:%zu", table_name(table), table_line(table));
        return false;
    }
    *row = (struct reading){.src = src, .dst = dst, .size = size};
    return true;
}

/* The columns that `accept` adds. Of a bare table's, only a retest and a status mean anything. */
static bool read_schedule(struct reader *reader, struct reading *row, struct problem *problem)
{
    struct table *table = reader->table;
    struct readings *readings = reader->readings;
    const char *status = table_text(table, STATUS);
    row->corrupt = strcasecmp(status, "corrupt") == 0;
    for (int phase = PHASE_PAIRS; phase < PHASE_COUNT; phase++)
        if ((readings->scheduled || phase == PHASE_RETEST) &&
            strcasecmp(table_text(table, PHASE), phase_names[phase]) == 0)
            row->phase = phase;
    if (!readings->scheduled)
        return true;
    if (row->phase == PHASE_GIVEN || (!row->corrupt && strcasecmp(status, "ok") != 0))
        return TABLE_REFUSE(table, problem, "unknown phase \"%s\" or status \"%s\"",
                            table_text(table, PHASE), status);

    uint64_t pass;
    uint64_t round;
    uint64_t turn;
    double elapsed_s;
    if (!table_count(table, PASS, &pass, problem) || !table_count(table, ROUND, &round, problem) ||
        !table_count(table, TURN, &turn, problem) ||
        !table_number(table, ELAPSED_S, &elapsed_s, problem))
        return false;
    if (pass < readings->pass || pass > UINT32_MAX || round > UINT32_MAX || turn > 1)
        return TABLE_REFUSE(table, problem, "pass, round or turn is out of order or of range");
    row->round = round;
    row->turn = turn;
    row->elapsed_s = (float)fmin(elapsed_s, LINK_LONGEST_US);
    if (pass > readings->pass) {
        if (readings->count > 0 && !reader->passed(reader->context, problem))
            return false;
        readings_next_pass(readings, pass);
    }
    return true;
}

static bool read_row(struct reader *reader, struct problem *problem)
{
    struct table *table = reader->table;
    struct reading row;
    double time_us;
    if (!read_place(reader, &row, problem) ||
        !table_optional_number(table, TIME_US, &time_us, problem))
        return false;
    /* A matrix's diagonal is no link, and an empty time was not measured. */
    if (row.src == row.dst || isnan(time_us))
        return true;
    const char *text = table_text(table, TIME_US);
    if (time_us < LINK_SHORTEST_US || time_us > LINK_LONGEST_US)
        return TABLE_REFUSE(table, problem, "time_us: %s cannot be a message's time", text);
    if (table_row_is_open(table) && !reader->readings->scheduled &&
        strlen(text) < reader->digits[row.size])
        return TABLE_REFUSE(table, problem,
                            "the file seems cut short at \"%s\"; if it is whole, end the line",
                            text);
    reader->digits[row.size] = strlen(text);
    row.time_us = (float)time_us;
    if (!read_schedule(reader, &row, problem))
        return false;
    if (reader->readings->count == PASS_ROWS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d rows in one pass", PASS_ROWS_MAX);
    *APPEND(reader->readings->rows, reader->readings->count) = row;
    return true;
}

bool readings_read(const char *path, struct readings *readings, pass_handler *passed, void *context,
                   struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), TIME_US + 1};
    struct lines lines;
    if (!lines_open(&lines, path, UINT64_MAX, problem))
        return false;
    struct reader reader = {table_begin(&lines, &spec, problem), readings, passed, context};
    if (!reader.table)
        return false;
    readings->scheduled = true;
    for (int column = PHASE; column <= STATUS; column++)
        readings->scheduled &= table_has(reader.table, column);
    while (table_next(reader.table, problem) && read_row(&reader, problem))
        continue;
    table_close(reader.table);
    return problem->status == STATUS_DONE;
}

bool readings_recognize(const char *path)
{
    /* One of the two ends is enough, so that a misspelt header is refused as a table of links. */
    for (int end = SRC; end <= DST; end++) {
        struct table_spec spec = {columns + end, 1, 1};
        struct table *table = table_open(path, &spec, &(struct problem){0});
        if (table) {
            table_close(table);
            return true;
        }
    }
    return false;
}

void readings_write_header(FILE *stream)
{
    fputs("src,dst,bytes,time_us,mb_per_s,phase,pass,round,turn,elapsed_s,status\n", stream);
}

void readings_write(FILE *stream, const struct readings *readings, size_t first)
{
    for (size_t i = first; i < readings->count; i++) {
        const struct reading *row = &readings->rows[i];
        uint64_t bytes = readings->sizes[row->size];
        cell_write_text(stream, readings->hosts.items[row->src]);
        fputc(',', stream);
        cell_write_text(stream, readings->hosts.items[row->dst]);
        fprintf(stream, ",%" PRIu64 ",%.6g,%.6g,%s,%" PRIu32 ",%" PRIu32 ",%d,%.6g,%s\n", bytes,
                row->time_us, (double)bytes / row->time_us, phase_names[row->phase], readings->pass,
                row->round, row->turn, row->elapsed_s, row->corrupt ? "corrupt" : "ok");
    }
}
