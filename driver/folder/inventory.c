#include "folder/inventory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"
#include "table/table.h"

#define PORTS_A_HOST_MAX 1024

const char *const adapter_kind_names[ADAPTER_KINDS] = {
    "ethernet", "ipoib", "infiniband", "roce", "omni-path", "slingshot", "efa"};
const char *const counter_names[COUNTERS] = {"sent_bytes",    "received_bytes",  "link_downs",
                                             "symbol_errors", "link_recoveries", "receive_errors",
                                             "send_errors"};

enum column {
    HOST,
    ADAPTER,
    KIND,
    WANTED,
    RAIL,
    STATE_BEFORE,
    STATE_AFTER,
    GB_PER_S,
    MTU,
    PCIE_GT_PER_S,
    PCIE_LANES,
    PCIE_MOST_GT_PER_S,
    PCIE_MOST_LANES,
    NUMA_NODE,
    LID,
    MODEL,
    FIRMWARE,
    PARENT,
    FULL_COUNTERS,
    RAIL_BYTES,
    STRAY_BYTES,
    EARLIER_LINK_DOWNS,
    FIRST_COUNTER,
    COLUMNS = FIRST_COUNTER + COUNTERS,
};

static const char *column_name(int column)
{
    static const char *const names[FIRST_COUNTER] = {
        "host",         "adapter",           "kind",           "wanted",        "rail",
        "state_before", "state_after",       "gbit_per_s",     "mtu",           "pcie_gt_per_s",
        "pcie_lanes",   "pcie_max_gt_per_s", "pcie_max_lanes", "numa_node",     "lid",
        "model",        "firmware",          "parent",         "full_counters", "rail_bytes",
        "stray_bytes",  "earlier_link_downs"};
    return column < FIRST_COUNTER ? names[column] : counter_names[column - FIRST_COUNTER];
}

struct host_ports *inventory_add(struct inventory *inventory, const char *host,
                                 struct problem *problem)
{
    size_t count = inventory->hosts.names.count;
    int index;
    if (!roster_add(&inventory->hosts, host, &index, problem))
        return NULL;
    return (size_t)index < count ? &inventory->ports[index] : APPEND(inventory->ports, count);
}

struct host_ports inventory_find(const struct inventory *inventory, const char *host)
{
    int index = roster_find(&inventory->hosts, host);
    return index < 0 ? (struct host_ports){0} : inventory->ports[index];
}

const struct port *inventory_port(const struct inventory *inventory, const char *host, int rail)
{
    struct host_ports ports = inventory_find(inventory, host);
    for (size_t i = 0; i < ports.count; i++)
        if (ports.items[i].rail == rail)
            return &ports.items[i];
    return NULL;
}

struct detour ports_detour(struct host_ports ports, double least_bytes)
{
    struct adapter *adapters = allocate(ports.count, sizeof *adapters);
    bool counted = ports.count > 0;
    for (size_t i = 0; i < ports.count; i++) {
        adapters[i] = ports.items[i].adapter;
        counted &= ports.items[i].counted;
    }
    /* Other programs may move a few bytes over an idle port, but not a large share of the host's.
     */
    double bytes = 0;
    for (size_t i = 0; i < ports.count; i++)
        bytes += adapter_carried(adapters, ports.count, &adapters[i]);
    struct detour detour = {
        counted ? adapters_detour(adapters, ports.count, fmax(least_bytes, bytes / 2)).kind
                : DETOUR_NONE};
    free(adapters);
    return detour;
}

int ports_wanted(struct host_ports ports)
{
    int count = 0;
    for (size_t i = 0; i < ports.count; i++)
        count += ports.items[i].adapter.wanted;
    return count;
}

size_t inventory_count(const struct inventory *inventory)
{
    size_t count = 0;
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        count += inventory->ports[host].count;
    return count;
}

void inventory_free(struct inventory *inventory)
{
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        free(inventory->ports[host].items);
    free(inventory->ports);
    roster_free(&inventory->hosts);
    *inventory = (struct inventory){0};
}

static bool read_choice(struct table *table, int column, const char *const *words, int count,
                        int *choice, struct problem *problem)
{
    for (*choice = 0; *choice < count; ++*choice)
        if (strcasecmp(table_text(table, column), words[*choice]) == 0)
            return true;
    return TABLE_REFUSE(table, problem, "unknown %s \"%s\"", column_name(column),
                        table_text(table, column));
}

static bool read_words(struct table *table, struct port *port, struct problem *problem)
{
    static const char *const answers[] = {"no", "yes"};
    static const char *const states[] = {"up", "down", ""};
    struct adapter *adapter = &port->adapter;
    int kind;
    int wanted;
    int before;
    int after;
    if (!read_choice(table, KIND, adapter_kind_names, ADAPTER_KINDS, &kind, problem) ||
        !read_choice(table, WANTED, answers, 2, &wanted, problem) ||
        !read_choice(table, STATE_BEFORE, states, 2, &before, problem) ||
        !read_choice(table, STATE_AFTER, states, 3, &after, problem))
        return false;
    adapter->kind = kind;
    adapter->wanted = wanted;
    port->was_down = before;
    port->counted = after < 2;
    adapter->down = port->counted ? after : before;
    snprintf(adapter->name, sizeof adapter->name, "%s", table_text(table, ADAPTER));
    snprintf(adapter->model, sizeof adapter->model, "%s", table_text(table, MODEL));
    snprintf(adapter->firmware, sizeof adapter->firmware, "%s", table_text(table, FIRMWARE));
    snprintf(adapter->parent, sizeof adapter->parent, "%s", table_text(table, PARENT));
    for (int counter = 0; counter < COUNTERS; counter++)
        if (strcasestr(table_text(table, FULL_COUNTERS), counter_names[counter]))
            adapter->full_counters |= 1U << counter;
    return true;
}

static int whole(double value, int unknown)
{
    return value >= 0 && value <= INT32_MAX ? (int)value : unknown;
}

static uint64_t count_of(double value)
{
    return (uint64_t)fmin(fmax(value, 0), 0x1p63);
}

static bool read_row(struct table *table, struct inventory *inventory, struct problem *problem)
{
    struct port port = {0};
    double numbers[COLUMNS];
    for (int column = RAIL; column < COLUMNS; column++)
        if ((column == RAIL || (column >= GB_PER_S && column <= LID) || column >= RAIL_BYTES) &&
            !table_optional_number(table, column, &numbers[column], problem))
            return false;
    struct host_ports *ports = inventory_add(inventory, table_text(table, HOST), problem);
    if (!ports || !read_words(table, &port, problem))
        return false;
    port.rail = whole(numbers[RAIL], NO_RAIL);
    if (ports->count == PORTS_A_HOST_MAX || port.rail >= RAILS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d adapters or %d rails on a host",
                            PORTS_A_HOST_MAX, RAILS_MAX);
    struct adapter *adapter = &port.adapter;
    adapter->mb_per_s = fmax(numbers[GB_PER_S], 0) / 8e-3;
    adapter->mtu = whole(numbers[MTU], 0);
    adapter->pcie = (struct pcie){fmax(numbers[PCIE_GT_PER_S], 0), whole(numbers[PCIE_LANES], 0)};
    adapter->pcie_most =
        (struct pcie){fmax(numbers[PCIE_MOST_GT_PER_S], 0), whole(numbers[PCIE_MOST_LANES], 0)};
    adapter->numa_node = whole(numbers[NUMA_NODE], -1);
    adapter->lid = whole(numbers[LID], 0);
    for (int counter = 0; counter < COUNTERS; counter++)
        adapter->counters[counter] = count_of(numbers[FIRST_COUNTER + counter]);
    port.rail_bytes = count_of(numbers[RAIL_BYTES]);
    port.earlier_link_downs = count_of(numbers[EARLIER_LINK_DOWNS]);
    port.stray_bytes = count_of(numbers[STRAY_BYTES]);
    *APPEND(ports->items, ports->count) = port;
    return true;
}

bool inventory_read(const char *path, struct inventory *inventory, struct problem *problem)
{
    const char *columns[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        columns[column] = column_name(column);
    struct table_spec spec = {columns, COLUMNS, COLUMNS};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    while (table_next(table, problem) && read_row(table, inventory, problem))
        continue;
    table_close(table);
    return problem->status == STATUS_DONE;
}

static void write_number(FILE *stream, double value, bool known)
{
    fputc(',', stream);
    cell_write_number(stream, known ? value : NAN);
}

static void write_count(FILE *stream, uint64_t count, bool known)
{
    fputc(',', stream);
    if (known)
        fprintf(stream, "%" PRIu64, count);
}

static void write_text(FILE *stream, const char *text)
{
    fputc(',', stream);
    cell_write_text(stream, text);
}

static void write_row(FILE *stream, const char *host, const struct port *port)
{
    const struct adapter *adapter = &port->adapter;
    cell_write_text(stream, host);
    write_text(stream, adapter->name);
    fprintf(stream, ",%s,%s", adapter_kind_names[adapter->kind], adapter->wanted ? "yes" : "no");
    write_number(stream, port->rail, port->rail != NO_RAIL);
    fprintf(stream, ",%s,%s", port->was_down ? "down" : "up",
            !port->counted  ? ""
            : adapter->down ? "down"
                            : "up");
    double figures[] = {adapter->mb_per_s * 8e-3,    adapter->mtu,
                        adapter->pcie.gt_per_s,      adapter->pcie.lanes,
                        adapter->pcie_most.gt_per_s, adapter->pcie_most.lanes};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        write_number(stream, figures[i], figures[i] > 0);
    write_number(stream, adapter->numa_node, adapter->numa_node >= 0);
    write_number(stream, adapter->lid, adapter->lid > 0);
    write_text(stream, adapter->model);
    write_text(stream, adapter->firmware);
    write_text(stream, adapter->parent);
    fputc(',', stream);
    for (int counter = 0, written = 0; counter < COUNTERS; counter++)
        if (adapter->full_counters & 1U << counter)
            fprintf(stream, "%s%s", written++ ? " " : "", counter_names[counter]);
    write_count(stream, port->rail_bytes, port->counted && port->rail != NO_RAIL);
    write_count(stream, port->stray_bytes, port->counted && port->rail != NO_RAIL);
    write_count(stream, port->earlier_link_downs, true);
    for (int counter = 0; counter < COUNTERS; counter++)
        write_count(stream, adapter->counters[counter], port->counted);
    fputc('\n', stream);
}

void inventory_write(FILE *stream, const struct inventory *inventory)
{
    for (int column = 0; column < COLUMNS; column++)
        fprintf(stream, "%s%c", column_name(column), column + 1 < COLUMNS ? ',' : '\n');
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        for (size_t i = 0; i < inventory->ports[host].count; i++)
            write_row(stream, inventory->hosts.names.items[host], &inventory->ports[host].items[i]);
}
