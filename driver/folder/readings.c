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

int links_find_host(const struct links *links, const char *name)
{
    ENTRY *found;
    struct hsearch_data index = links->index;
    if (links->hosts.count == 0 || !hsearch_r((ENTRY){(char *)name}, FIND, &found, &index))
        return -1;
    return (int)(intptr_t)found->data;
}

bool links_host(struct links *links, const char *name, int *index, struct problem *problem)
{
    *index = links_find_host(links, name);
    if (*index >= 0)
        return true;
    if (!*name || strlen(name) > HOST_NAME_LIMIT)
        return REFUSE(problem, "a host's name must have 1 to %d characters", HOST_NAME_LIMIT);
    for (const char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at))
            return REFUSE(problem, "the host name \"%s\" holds a control character", name);
    if (links->hosts.count == HOSTS_MAX)
        return REFUSE(problem, "more than %d hosts; take the cluster in parts", HOSTS_MAX);
    if (links->hosts.count == 0 && !hcreate_r(4 * HOSTS_MAX, &links->index))
        return FAIL(problem, STATUS_INCOMPLETE, "out of memory");

    *index = (int)links->hosts.count;
    names_add(&links->hosts, name);
    ENTRY *entered;
    hsearch_r((ENTRY){links->hosts.items[*index], (void *)(intptr_t)*index}, ENTER, &entered,
              &links->index);
    return true;
}

int links_find_size(const struct links *links, uint64_t bytes)
{
    for (int size = 0; size < links->size_count; size++)
        if (links->sizes[size] == bytes)
            return size;
    return -1;
}

bool links_size(struct links *links, uint64_t bytes, int *index, struct problem *problem)
{
    *index = links_find_size(links, bytes);
    if (*index >= 0)
        return true;
    if (links->size_count == LINK_SIZES_MAX)
        return REFUSE(problem, "more than %d sizes", LINK_SIZES_MAX);
    *index = links->size_count++;
    links->sizes[*index] = bytes;
    return true;
}

int links_latency_size(const struct links *links)
{
    int size = -1;
    for (uint64_t bytes = 0; size < 0 && bytes <= LATENCY_BYTES; bytes++)
        size = links_find_size(links, bytes);
    return size;
}

int links_largest_size(const struct links *links)
{
    int largest = -1;
    for (int size = 0; size < links->size_count; size++)
        if (links->sizes[size] > (largest < 0 ? LATENCY_BYTES : links->sizes[largest]))
            largest = size;
    return largest;
}

void links_next_pass(struct links *links, uint32_t pass)
{
    free(links->rows);
    links->rows = NULL;
    links->count = 0;
    links->pass = pass;
}

void links_free(struct links *links)
{
    if (links->hosts.count > 0)
        hdestroy_r(&links->index);
    names_free(&links->hosts);
    free(links->rows);
    *links = (struct links){0};
}

struct reader {
    struct table *table;
    struct links *links;
    pass_handler *passed;
    void *context;
    size_t digits[LINK_SIZES_MAX]; /* of the latest time at each size */
};

static bool read_place(struct reader *reader, struct link *row, struct problem *problem)
{
    struct table *table = reader->table;
    uint64_t bytes;
    int src;
    int dst;
    int size;
    if (!table_size(table, BYTES, &bytes, problem))
        return false;
    if (!links_host(reader->links, table_text(table, SRC), &src, problem) ||
        !links_host(reader->links, table_text(table, DST), &dst, problem) ||
        !links_size(reader->links, bytes, &size, problem)) {
        problem_prefix(problem, "%s:%zu", table_name(table), table_line(table));
        return false;
    }
    *row = (struct link){.src = src, .dst = dst, .size = size};
    return true;
}

/* The columns that `accept` adds. Of a bare table's, only a retest and a status mean anything. */
static bool read_schedule(struct reader *reader, struct link *row, struct problem *problem)
{
    struct table *table = reader->table;
    struct links *links = reader->links;
    const char *status = table_text(table, STATUS);
    row->corrupt = strcasecmp(status, "corrupt") == 0;
    for (int phase = PHASE_PAIRS; phase < PHASE_COUNT; phase++)
        if ((links->scheduled || phase == PHASE_RETEST) &&
            strcasecmp(table_text(table, PHASE), phase_names[phase]) == 0)
            row->phase = phase;
    if (!links->scheduled)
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
    if (pass < links->pass || pass > UINT32_MAX || round > UINT32_MAX || turn > 1)
        return TABLE_REFUSE(table, problem, "pass, round or turn is out of order or of range");
    row->round = round;
    row->turn = turn;
    row->elapsed_s = (float)fmin(elapsed_s, LINK_LONGEST_US);
    if (pass > links->pass) {
        if (links->count > 0 && !reader->passed(reader->context, problem))
            return false;
        links_next_pass(links, pass);
    }
    return true;
}

static bool read_row(struct reader *reader, struct problem *problem)
{
    struct table *table = reader->table;
    struct link row;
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
    if (table_row_is_open(table) && !reader->links->scheduled &&
        strlen(text) < reader->digits[row.size])
        return TABLE_REFUSE(table, problem,
                            "the file seems cut short at \"%s\"; if it is whole, end the line",
                            text);
    reader->digits[row.size] = strlen(text);
    row.time_us = (float)time_us;
    if (!read_schedule(reader, &row, problem))
        return false;
    if (reader->links->count == PASS_ROWS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d rows in one pass", PASS_ROWS_MAX);
    *APPEND(reader->links->rows, reader->links->count) = row;
    return true;
}

bool links_read(const char *path, struct links *links, pass_handler *passed, void *context,
                struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), TIME_US + 1};
    struct lines lines;
    if (!lines_open(&lines, path, UINT64_MAX, problem))
        return false;
    struct reader reader = {table_begin(&lines, &spec, problem), links, passed, context};
    if (!reader.table)
        return false;
    links->scheduled = true;
    for (int column = PHASE; column <= STATUS; column++)
        links->scheduled &= table_has(reader.table, column);
    while (table_next(reader.table, problem) && read_row(&reader, problem))
        continue;
    table_close(reader.table);
    return problem->status == STATUS_DONE;
}

bool links_recognize(const char *path)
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

void links_write_header(FILE *stream)
{
    fputs("src,dst,bytes,time_us,mb_per_s,phase,pass,round,turn,elapsed_s,status\n", stream);
}

void links_write(FILE *stream, const struct links *links, size_t first)
{
    for (size_t i = first; i < links->count; i++) {
        const struct link *row = &links->rows[i];
        uint64_t bytes = links->sizes[row->size];
        cell_write_text(stream, links->hosts.items[row->src]);
        fputc(',', stream);
        cell_write_text(stream, links->hosts.items[row->dst]);
        fprintf(stream, ",%" PRIu64 ",%.6g,%.6g,%s,%" PRIu32 ",%" PRIu32 ",%d,%.6g,%s\n", bytes,
                row->time_us, (double)bytes / row->time_us, phase_names[row->phase], links->pass,
                row->round, row->turn, row->elapsed_s, row->corrupt ? "corrupt" : "ok");
    }
}
