#include "folder/baseline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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
};

struct level *baseline_add(struct baseline *levels, const char *host, struct problem *problem)
{
    size_t count = levels->names.hosts.count;
    int index;
    if (!readings_host(&levels->names, host, &index, problem))
        return NULL;
    return (size_t)index < count ? &levels->hosts[index] : APPEND(levels->hosts, count);
}

const struct level *baseline_find(const struct baseline *levels, const char *host)
{
    int index = readings_find_host(&levels->names, host);
    return index < 0 ? NULL : &levels->hosts[index];
}

void baseline_free(struct baseline *levels)
{
    readings_free(&levels->names);
    free(levels->hosts);
    levels->hosts = NULL;
}

static bool read_row(struct table *table, struct baseline *levels, struct problem *problem)
{
    uint64_t leaf;
    uint64_t bytes;
    int size;
    struct level *level = baseline_add(levels, table_text(table, HOST), problem);
    if (!level || !table_count(table, LEAF, &leaf, problem) ||
        !table_size(table, BYTES, &bytes, problem) ||
        !readings_size(&levels->names, bytes, &size, problem))
        return false;
    level->leaf = (int)(leaf % HOSTS_MAX);
    float *times_us[] = {&level->time_us[size][0], &level->time_us[size][1], &levels->far_us[size]};
    for (int column = SEND_US; column <= FAR_US; column++) {
        double time_us;
        if (!table_optional_number(table, column, &time_us, problem))
            return false;
        *times_us[column - SEND_US] = time_us < 1e30 ? (float)time_us : 0;
    }
    return true;
}

bool baseline_read(const char *path, struct baseline *levels, struct problem *problem)
{
    static const char *const columns[] = {"host",    "leaf",       "bytes",
                                          "send_us", "receive_us", "far_us"};
    static const struct table_spec spec = {columns, COUNT_OF(columns), FAR_US};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    while (table_next(table, problem) && read_row(table, levels, problem))
        continue;
    table_close(table);
    return problem->status == STATUS_DONE;
}

void baseline_write(FILE *stream, const struct baseline *levels)
{
    fputs("host,leaf,bytes,send_us,receive_us,far_us\n", stream);
    for (size_t host = 0; host < levels->names.hosts.count; host++)
        for (int size = 0; size < levels->names.size_count; size++) {
            const struct level *level = &levels->hosts[host];
            cell_write_text(stream, levels->names.hosts.items[host]);
            fprintf(stream, ",%d,%" PRIu64, level->leaf, levels->names.sizes[size]);
            float times_us[] = {level->time_us[size][0], level->time_us[size][1],
                                levels->far_us[size]};
            for (size_t i = 0; i < COUNT_OF(times_us); i++) {
                fputc(',', stream);
                cell_write_number(stream, times_us[i] > 0 ? times_us[i] : NAN);
            }
            fputc('\n', stream);
        }
}
