#include "accept/stock.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void stocks_free(struct stock **stocks)
{
    for (struct stock **stock = stocks; stocks && *stock; stock++)
        free(*stock);
    free(stocks);
}

static struct port *find_port(struct host_ports ports, const char *name)
{
    for (size_t i = 0; i < ports.count; i++)
        if (strcmp(ports.items[i].adapter.name, name) == 0)
            return &ports.items[i];
    return NULL;
}

/* A port that is found down has gone down, whether or not it counts that. */
static void add_counts(struct port *port, const struct adapter *gained)
{
    uint64_t *counters = port->adapter.counters;
    for (int counter = 0; counter < COUNTERS; counter++)
        counters[counter] += gained->counters[counter];
    if (gained->down && !port->was_down && counters[COUNTER_LINK_DOWNS] == 0)
        counters[COUNTER_LINK_DOWNS] = 1;
    port->adapter.down = gained->down;
    port->adapter.full_counters |= gained->full_counters;
    port->counted |= counters[COUNTER_LINK_DOWNS] > 0;
}

/* A port that goes down can end a launch before it is read. So for a host that `stalled`, what it
 * has counted since then belongs to the run. */
static void enter_ports(struct host_ports *ports, const struct stock *stock, bool stalled)
{
    for (size_t i = 0; i < stock->count; i++) {
        struct adapter adapter = stock->adapters[i];
        uint64_t downs = adapter.counters[COUNTER_LINK_DOWNS];
        memset(adapter.counters, 0, sizeof adapter.counters);
        struct port *port = find_port(*ports, adapter.name);
        if (!port) {
            *APPEND(ports->items, ports->count) =
                (struct port){adapter, NO_RAIL, adapter.down, .earlier_link_downs = downs};
            continue;
        }
        uint64_t *in_run = &port->adapter.counters[COUNTER_LINK_DOWNS];
        if (stalled && downs > port->earlier_link_downs + *in_run)
            *in_run = downs - port->earlier_link_downs;
        port->earlier_link_downs = downs > *in_run ? downs - *in_run : 0;
        add_counts(port, &adapter);
    }
}

/* With only one adapter to choose from, a rank needs no holding. NULL if its adapter is unknown. */
static struct port *port_of(struct host_ports ports, const struct stock *stock)
{
    for (size_t i = 0; !*stock->own && ports_wanted(ports) == 1 && i < ports.count; i++)
        if (ports.items[i].adapter.wanted)
            return &ports.items[i];
    return find_port(ports, stock->own);
}

/* The rails have the names that the host with the most adapters gives them. A host that has other
 * names takes them in order. */
static void place_on_rails(const struct names *rails, const struct names *own,
                           struct host_ports ports)
{
    bool named_alike = true;
    for (size_t i = 0; i < own->count; i++)
        named_alike &= names_find(rails, own->items[i]) >= 0;
    for (size_t i = 0; i < own->count; i++)
        find_port(ports, own->items[i])->rail =
            named_alike ? names_find(rails, own->items[i]) : (int)i;
}

bool stock_enter(struct acceptance *acceptance, struct stock *const *stocks, struct names *rails,
                 int *rail_of, struct problem *problem)
{
    struct inventory *inventory = &acceptance->inventory;
    struct run *run = &acceptance->run;
    for (struct stock *const *stock = stocks; *stock; stock++) {
        struct host_ports *ports = inventory_add(inventory, (*stock)->host, problem);
        if (!ports)
            return false;
        enter_ports(ports, *stock, names_find(&run->stalled, (*stock)->host) >= 0);
        run->has_inventory |= ports->count > 0 && inventory->hosts.names.count > 1;
        if (*(*stock)->users_variable && !run->users_variable)
            run->users_variable = text_copy((*stock)->users_variable);
    }
    if (!run->has_inventory)
        inventory_free(inventory);
    if (!run->has_inventory || run->per_rank)
        return true;

    size_t hosts = inventory->hosts.names.count;
    struct names *held = allocate(hosts, sizeof *held);
    const struct names *most = held;
    for (size_t member = 0; stocks[member]; member++) {
        int host = roster_find(&inventory->hosts, stocks[member]->host);
        const struct port *port = port_of(inventory->ports[host], stocks[member]);
        if (port && held[host].count < RAILS_MAX)
            names_add(&held[host], port->adapter.name);
        most = held[host].count > most->count ? &held[host] : most;
    }
    for (size_t i = 0; most->count > 1 && i < most->count; i++)
        names_add(rails, most->items[i]);
    for (size_t host = 0; host < hosts; host++)
        place_on_rails(run->rails.count > 0 ? &run->rails : rails, &held[host],
                       inventory->ports[host]);
    for (size_t member = 0; stocks[member]; member++) {
        const struct port *port =
            port_of(inventory_find(inventory, stocks[member]->host), stocks[member]);
        rail_of[member] = !port ? 0 : port->was_down || port->adapter.down ? NO_RAIL : port->rail;
    }
    for (size_t host = 0; host < hosts; host++)
        names_free(&held[host]);
    free(held);
    return true;
}

/* Late counters may still be showing an earlier rail's bytes, so those ports are no sign of a
 * stray. */
static double stray_bytes(struct host_ports ports, const struct stock *stock, int rail)
{
    double bytes = 0;
    for (size_t i = 0; i < stock->count; i++) {
        const struct port *port = find_port(ports, stock->adapters[i].name);
        if (port && (port->rail == NO_RAIL || port->rail > rail))
            bytes += adapter_carried(stock->adapters, stock->count, &stock->adapters[i]);
    }
    return bytes;
}

bool stock_count(struct acceptance *acceptance, struct stock *const *stocks)
{
    const struct readings *readings = &acceptance->readings;
    int largest = readings_largest_size(readings);
    uint64_t least = largest < 0 || acceptance->run.focus ? 1 : readings->sizes[largest];
    bool shown = true;
    for (; *stocks; stocks++) {
        const struct stock *stock = *stocks;
        struct host_ports ports = inventory_find(&acceptance->inventory, stock->host);
        for (size_t i = 0; i < stock->count; i++) {
            const struct adapter *gained = &stock->adapters[i];
            struct port *port = find_port(ports, gained->name);
            if (!port)
                continue;
            add_counts(port, gained);
            port->counted = true;
            if (port->rail != readings->rail || readings->pass > 1)
                continue;
            port->rail_bytes += (uint64_t)adapter_carried(stock->adapters, stock->count, gained);
            port->stray_bytes += (uint64_t)stray_bytes(ports, stock, port->rail);
            shown &= port->rail_bytes + port->stray_bytes >= least || gained->down ||
                     !adapter_counts_bytes(gained);
        }
    }
    return shown;
}
