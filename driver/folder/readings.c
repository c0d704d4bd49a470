#include "folder/readings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"
#include "table/table.h"

#define LINKS_START "src,dst,bytes,time_us,mb_per_s,phase,pass,round,turn,elapsed_s,"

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
    MB_PER_S,
    RAIL,
};

static const char *const columns[] = {"src",   "dst",  "bytes",     "time_us", "phase",    "pass",
                                      "round", "turn", "elapsed_s", "status",  "mb_per_s", "rail"};
static const char *const phase_names[PHASE_COUNT] = {"",       "pairs", "sample", "retest",
                                                     "uplink", "load",  "probe",  "fill"};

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

const struct reading *readings_last(const struct readings *readings)
{
    const struct reading *row = readings->count ? &readings->rows[readings->count - 1] : NULL;
    const struct reading *flow =
        readings->flow_count ? &readings->flows[readings->flow_count - 1].row : NULL;
    return flow && (!row || flow->round > row->round) ? flow : row;
}

void readings_next_pass(struct readings *readings, uint32_t pass, int rail)
{
    free(readings->rows);
    readings->rows = NULL;
    readings->count = 0;
    free(readings->flows);
    readings->flows = NULL;
    readings->flow_count = 0;
    readings->pass = pass;
    readings->rail = rail;
}

void readings_free(struct readings *readings)
{
    roster_free(&readings->hosts);
    readings_next_pass(readings, 0, 0);
    *readings = (struct readings){0};
}

struct reader {
    struct table *table;
    struct readings *readings;
    pass_handler *passed;
    void *context;
    size_t digits[READING_SIZES_MAX]; /* of the latest time at each size */
};

static bool locate(const struct table *table, struct problem *problem)
{
    problem_prefix(problem, "%s:%zu", table_name(table), table_line(table));
    return false;
}

/* Of a bare table's phases, only a retest means anything. */
static enum phase read_phase(const struct reader *reader)
{
    for (enum phase phase = PHASE_PAIRS; phase < PHASE_COUNT; phase++)
        if ((reader->readings->scheduled || phase == PHASE_RETEST) &&
            strcasecmp(table_text(reader->table, PHASE), phase_names[phase]) == 0)
            return phase;
    return PHASE_GIVEN;
}

/* The other columns that `accept` adds. Of a bare table's, only the status means anything. */
static bool read_schedule(struct reader *reader, struct reading *row, struct problem *problem)
{
    struct table *table = reader->table;
    struct readings *readings = reader->readings;
    const char *status = table_text(table, STATUS);
    row->corrupt = strcasecmp(status, "corrupt") == 0;
    if (!readings->scheduled)
        return true;
    if (row->phase == PHASE_GIVEN ||
        (row->corrupt ? row->phase >= PHASE_LOAD : strcasecmp(status, "ok") != 0))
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
    bool together = readings->railed && strcasecmp(table_text(table, RAIL), ALL_RAILS) == 0;
    uint64_t rail = together ? RAIL_ALL : 0;
    if (readings->railed && !together && !table_count(table, RAIL, &rail, problem))
        return false;
    if (pass < readings->pass || pass > UINT32_MAX || round > UINT32_MAX || turn > 1 ||
        (!together && rail >= RAILS_MAX) || (pass == readings->pass && (int)rail < readings->rail))
        return TABLE_REFUSE(table, problem,
                            "pass, rail, round or turn is out of order or of range");
    row->round = round;
    row->turn = turn;
    row->elapsed_s = (float)fmin(elapsed_s, LINK_LONGEST_US);
    if (pass > readings->pass || (int)rail > readings->rail) {
        if (readings_last(readings) && !reader->passed(reader->context, problem))
            return false;
        readings_next_pass(readings, pass, (int)rail);
    }
    return true;
}

static enum column time_column(const struct table *table)
{
    return table_has(table, TIME_US) ? TIME_US : MB_PER_S;
}

/* Whether a last row without a line end has lost some of its last cell. In accept's own table that
 * is the status; in another, the sign is a time with fewer digits than the one before. */
static bool is_cut(struct reader *reader)
{
    struct table *table = reader->table;
    const char *status = table_text(table, STATUS);
    uint64_t bytes;
    if (!table_row_is_open(table))
        return false;
    if (reader->readings->scheduled)
        return strcasecmp(status, "ok") != 0 && strcasecmp(status, "corrupt") != 0;
    int size = table_size(table, BYTES, &bytes, &(struct problem){0})
                   ? readings_find_size(reader->readings, bytes)
                   : -1;
    size_t digits = strlen(table_text(table, time_column(table)));
    return size >= 0 && digits < reader->digits[size] &&
           strcmp(table_text(table, SRC), table_text(table, DST)) != 0;
}

/* From time_us, or in a table without that from mb_per_s. NAN if the cell is empty. */
static bool read_time(struct reader *reader, uint64_t bytes, int size, double *time_us,
                      struct problem *problem)
{
    struct table *table = reader->table;
    enum column column = time_column(table);
    const char *text = table_text(table, column);
    if (!table_optional_number(table, column, time_us, problem))
        return false;
    if (isnan(*time_us))
        return true;
    if (column == MB_PER_S)
        *time_us = (double)bytes / *time_us;
    if (!(*time_us >= LINK_SHORTEST_US && *time_us <= LINK_LONGEST_US))
        return TABLE_REFUSE(table, problem, "%s: %s cannot be a message's %s", columns[column],
                            text, column == TIME_US ? "time" : "rate");
    reader->digits[size] = strlen(text);
    return true;
}

static bool read_row(struct reader *reader, struct problem *problem)
{
    struct table *table = reader->table;
    struct readings *readings = reader->readings;
    enum phase phase = read_phase(reader);
    bool load = phase >= PHASE_LOAD;
    uint64_t bytes;
    int src;
    int dst;
    int size = 0;
    readings->cut = is_cut(reader);
    if (readings->cut)
        return true;
    if (!table_size(table, BYTES, &bytes, problem))
        return false;
    if (load && (bytes == 0 || bytes > UINT32_MAX))
        return TABLE_REFUSE(table, problem, "bytes: no flow has messages of that size");
    if (!roster_add(&readings->hosts, table_text(table, SRC), &src, problem) ||
        !roster_add(&readings->hosts, table_text(table, DST), &dst, problem) ||
        !(load || readings_size(readings, bytes, &size, problem)))
        return locate(table, problem);
    /* A matrix's diagonal is no link, and an empty time was not measured. */
    double time_us = NAN;
    if (src != dst && !read_time(reader, bytes, size, &time_us, problem))
        return false;
    if (isnan(time_us))
        return true;
    struct reading row = {(float)time_us, .src = src, .dst = dst, .size = size, .phase = phase};
    if (!read_schedule(reader, &row, problem))
        return false;
    if (readings->count + readings->flow_count == PASS_ROWS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d rows in one pass", PASS_ROWS_MAX);
    if (load)
        *APPEND(readings->flows, readings->flow_count) = (struct flow_reading){row, bytes};
    else
        *APPEND(readings->rows, readings->count) = row;
    return true;
}

bool readings_read(const char *path, struct readings *readings, pass_handler *passed, void *context,
                   struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), BYTES + 1,
                                           .may_be_cut = true};
    readings->cut = readings_cut_in_header(path);
    if (readings->cut)
        return true;
    struct lines lines;
    if (!lines_open(&lines, path, UINT64_MAX, problem))
        return false;
    struct reader reader = {table_begin(&lines, &spec, problem), readings, passed, context};
    if (!reader.table)
        return false;
    readings->scheduled = true;
    for (int column = PHASE; column <= STATUS; column++)
        readings->scheduled &= table_has(reader.table, column);
    readings->railed = readings->scheduled && table_has(reader.table, RAIL);
    bool timed = table_has(reader.table, TIME_US) || table_has(reader.table, MB_PER_S) ||
                 TABLE_REFUSE(reader.table, problem, "no column \"time_us\" or \"mb_per_s\"");
    while (timed && table_next(reader.table, problem) && read_row(&reader, problem))
        continue;
    readings->cut |= table_was_cut(reader.table);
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

const char *readings_header(bool railed)
{
    return railed ? LINKS_START "rail,status\n" : LINKS_START "status\n";
}

bool readings_cut_in_header(const char *path)
{
    char start[2 * sizeof LINKS_START] = "";
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    return !strchr(start, '\n') && strlen(start) == length &&
           (strncmp(start, readings_header(false), length) == 0 ||
            strncmp(start, readings_header(true), length) == 0);
}

static void write_row(FILE *stream, const struct readings *readings, const struct reading *row,
                      uint64_t bytes)
{
    cell_write_text(stream, readings->hosts.names.items[row->src]);
    fputc(',', stream);
    cell_write_text(stream, readings->hosts.names.items[row->dst]);
    fprintf(stream, ",%" PRIu64 ",%.6g,%.6g,%s,%" PRIu32 ",%" PRIu32 ",%d,%.6g,", bytes,
            row->time_us, (double)bytes / row->time_us, phase_names[row->phase], readings->pass,
            row->round, row->turn, row->elapsed_s);
    if (readings->rail == RAIL_ALL)
        fputs(ALL_RAILS ",", stream);
    else if (readings->railed)
        fprintf(stream, "%d,", readings->rail);
    fputs(row->corrupt ? "corrupt\n" : "ok\n", stream);
}

void readings_write(FILE *stream, const struct readings *readings, size_t first_row,
                    size_t first_flow)
{
    for (size_t i = first_row; i < readings->count; i++)
        write_row(stream, readings, &readings->rows[i], readings->sizes[readings->rows[i].size]);
    for (size_t i = first_flow; i < readings->flow_count; i++)
        write_row(stream, readings, &readings->flows[i].row, readings->flows[i].bytes);
}
