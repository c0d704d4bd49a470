#include "folder/baseline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"
#include "table/table.h"

enum column {
    HOST,
    LEAF,
    BYTES,
    SEND_US,
    RECEIVE_US,
    FAR_US,
    FIRST_CUT,
    RAIL = FIRST_CUT + CUT_LEVELS,
};

static const char *const columns[RAIL + 1] = {
    "host",   "leaf",          "bytes",        "send_us",        "receive_us",
    "far_us", "leaf_mb_per_s", "pod_mb_per_s", "upper_mb_per_s", "rail"};

struct baseline_host *baseline_add(struct baseline *baseline, const char *host,
                                   struct problem *problem)
{
    size_t count = baseline->index.hosts.names.count;
    int index;
    if (!roster_add(&baseline->index.hosts, host, &index, problem))
        return NULL;
    return (size_t)index < count ? &baseline->hosts[index] : APPEND(baseline->hosts, count);
}

const struct baseline_host *baseline_find(const struct baseline *baseline, const char *host)
{
    int index = roster_find(&baseline->index.hosts, host);
    return index < 0 ? NULL : &baseline->hosts[index];
}

double baseline_time_us(const struct baseline *baseline, const char *host, uint64_t bytes, int end)
{
    const struct baseline_host *entry = baseline_find(baseline, host);
    int size = readings_find_size(&baseline->index, bytes);
    return entry && size >= 0 ? entry->time_us[size][end] : 0;
}

void baseline_copy(struct baseline *copy, const struct baseline *baseline)
{
    struct problem impossible; /* the original has kept within the same limits */
    for (size_t host = 0; host < baseline->index.hosts.names.count; host++)
        *baseline_add(copy, baseline->index.hosts.names.items[host], &impossible) =
            baseline->hosts[host];
    for (int size = 0; size < baseline->index.size_count; size++) {
        readings_size(&copy->index, baseline->index.sizes[size], &(int){0}, &impossible);
        copy->far_us[size] = baseline->far_us[size];
    }
}

void baseline_free(struct baseline *baseline)
{
    readings_free(&baseline->index);
    free(baseline->hosts);
    *baseline = (struct baseline){0};
}

static float *figure_of(const struct baseline *baseline, struct baseline_host *host, int size,
                        int column)
{
    if (column >= FIRST_CUT)
        return &host->cut_mb_per_s[column - FIRST_CUT];
    return column == FAR_US ? (float *)&baseline->far_us[size]
                            : &host->time_us[size][column - SEND_US];
}

static bool read_row(struct table *table, struct baseline *baselines, struct problem *problem)
{
    uint64_t rail = strcasecmp(table_text(table, RAIL), ALL_RAILS) == 0 ? RAIL_ALL : 0;
    if (rail == 0 && *table_text(table, RAIL) &&
        !(table_count(table, RAIL, &rail, problem) &&
          (rail < RAILS_MAX || TABLE_REFUSE(table, problem, "more than %d rails", RAILS_MAX))))
        return false;
    struct baseline *baseline = &baselines[rail];
    uint64_t leaf;
    uint64_t bytes;
    int size;
    struct baseline_host *host = baseline_add(baseline, table_text(table, HOST), problem);
    if (!host || !table_count(table, LEAF, &leaf, problem) ||
        !table_size(table, BYTES, &bytes, problem) ||
        !readings_size(&baseline->index, bytes, &size, problem))
        return false;
    host->leaf = (int)(leaf % HOSTS_MAX);
    for (int column = SEND_US; column < RAIL; column++) {
        double value;
        if (!table_optional_number(table, column, &value, problem))
            return false;
        *figure_of(baseline, host, size, column) = value < LINK_LONGEST_US ? (float)value : 0;
    }
    return true;
}

bool baselines_read(const char *path, struct baseline baselines[RAIL_SLOTS],
                    struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), FAR_US};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    while (table_next(table, problem) && read_row(table, baselines, problem))
        continue;
    table_close(table);
    return problem->status == STATUS_DONE;
}

int baselines_count(const struct baseline baselines[RAIL_SLOTS])
{
    int count = RAILS_MAX;
    while (count > 0 && !baselines[count - 1].hosts)
        count--;
    return count;
}

static void write_rows(FILE *stream, const struct baseline *baseline, const char *ending)
{
    for (size_t index = 0; index < baseline->index.hosts.names.count; index++)
        for (int size = 0; size < baseline->index.size_count; size++) {
            struct baseline_host *host = &baseline->hosts[index];
            cell_write_text(stream, baseline->index.hosts.names.items[index]);
            fprintf(stream, ",%d,%" PRIu64, host->leaf, baseline->index.sizes[size]);
            for (int column = SEND_US; column < RAIL; column++) {
                float value = *figure_of(baseline, host, size, column);
                fputc(',', stream);
                cell_write_number(stream, value > 0 ? value : NAN);
            }
            fprintf(stream, "%s\n", ending);
        }
}

void baselines_write(FILE *stream, const struct baseline baselines[RAIL_SLOTS])
{
    bool railed = baselines_count(baselines) > 1;
    for (int column = 0; column < RAIL + railed; column++)
        fprintf(stream, "%s%s", column ? "," : "", columns[column]);
    fputc('\n', stream);
    for (int rail = 0; rail < RAILS_MAX; rail++) {
        char cell[16];
        snprintf(cell, sizeof cell, ",%d", rail);
        write_rows(stream, &baselines[rail], railed ? cell : "");
    }
    write_rows(stream, &baselines[RAIL_ALL], "," ALL_RAILS);
}
