/* The criteria as they hold on one rail: its own baseline, cables and line rates. */
#include "verdict/rails.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const char *rail_name(const struct run *run, int rail)
{
    return run->rails.count == 0 ? NULL : rail == RAIL_ALL ? ALL_RAILS : run->rails.items[rail];
}

bool rail_has_host(const struct acceptance *acceptance, int rail, const char *host)
{
    struct host_ports ports = inventory_find(&acceptance->inventory, host);
    const struct port *port = inventory_port(&acceptance->inventory, host, rail);
    bool placed = false;
    for (size_t i = 0; i < ports.count; i++)
        placed |= ports.items[i].rail != NO_RAIL;
    return port ? !port->was_down : !acceptance->run.has_inventory || (rail == 0 && !placed);
}

const struct baseline *rail_baseline(const struct acceptance *acceptance)
{
    static const struct baseline none;
    const struct baseline *baselines = acceptance->criteria.baselines;
    bool alike = baselines_count(baselines) == fmax(1, (double)acceptance->run.rails.count);
    return alike ? &baselines[acceptance->readings.rail] : &none;
}

/* By its name, or else by its address, which two subnets may both have. */
static const struct port *port_at(const struct inventory *inventory,
                                  const struct attachment *attachment)
{
    struct host_ports ports = inventory_find(inventory, attachment->host);
    const struct port *addressed = NULL;
    for (size_t i = 0; attachment->adapter && i < ports.count; i++) {
        const struct adapter *adapter = &ports.items[i].adapter;
        if (strcmp(adapter->name, attachment->adapter) == 0)
            return &ports.items[i];
        if (attachment->lid > 0 && adapter->lid == (unsigned)attachment->lid && !*adapter->parent)
            addressed = &ports.items[i];
    }
    return addressed;
}

/* The hosts' other ports become nobody's. False if that leaves none of the hosts in the topology,
 * which is then that of another rail's subnet. */
static bool choose_attachments(const struct acceptance *acceptance, struct topology *topology)
{
    const struct inventory *inventory = &acceptance->inventory;
    const struct attachment *all = topology->attachments;
    topology->attachments = allocate(topology->attachment_count, sizeof *all);
    size_t kept = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < topology->attachment_count; i++) {
        const struct port *port = port_at(inventory, &all[i]);
        const struct port *own = inventory_port(inventory, all[i].host, acceptance->readings.rail);
        bool other = port && port != own && (own || acceptance->run.rails.count > 0);
        topology->attachments[i] = all[i];
        topology->attachments[i].host = other ? "" : all[i].host;
        dropped += other;
        kept += !other && roster_find(&acceptance->readings.hosts, all[i].host) >= 0;
    }
    return kept > 0 || dropped == 0;
}

static double capacity_mb_per_s(const struct adapter *adapter)
{
    struct pcie most = adapter->pcie_most;
    double line_code = most.gt_per_s < 8 ? 0.8 : 128.0 / 130;
    double pcie_mb_per_s = 125 * most.gt_per_s * most.lanes * line_code * PCIE_PAYLOAD_SHARE;
    return pcie_mb_per_s > 0 ? fmin(adapter->mb_per_s, pcie_mb_per_s) : adapter->mb_per_s;
}

/* A port that has come up slower than its like is held to their rate. 0 if it has none. */
static double own_mb_per_s(const struct acceptance *acceptance, const struct usual_ports *usual,
                           const char *host)
{
    const struct inventory *inventory = &acceptance->inventory;
    const struct port *port = inventory_port(inventory, host, acceptance->readings.rail);
    if (!port || port->was_down || !adapter_is_rdma(&port->adapter) ||
        ports_detour(inventory_find(inventory, host), PORT_RATE_BYTES_LEAST).kind != DETOUR_NONE)
        return 0;
    struct adapter like = usual_port(usual, &port->adapter);
    return fmax(capacity_mb_per_s(&port->adapter), capacity_mb_per_s(&like));
}

/* The rate of the most hosts holds for those without one too. */
static void take_ports_rates(const struct acceptance *acceptance, struct criteria *criteria)
{
    struct usual_ports usual = usual_ports_of(&acceptance->inventory);
    const struct names *hosts = &acceptance->readings.hosts.names;
    size_t commonest = 0;
    for (size_t host = 0; host < hosts->count; host++) {
        double mb_per_s = own_mb_per_s(acceptance, &usual, hosts->items[host]);
        if (mb_per_s == 0)
            continue;
        size_t rate = 0;
        while (rate < criteria->line_rate_count && criteria->line_rates[rate].mb_per_s != mb_per_s)
            rate++;
        if (rate == criteria->line_rate_count)
            APPEND(criteria->line_rates, criteria->line_rate_count)->mb_per_s = mb_per_s;
        names_add(&criteria->line_rates[rate].hosts, hosts->items[host]);
        if (criteria->line_rates[rate].hosts.count > criteria->line_rates[commonest].hosts.count)
            commonest = rate;
    }
    if (criteria->line_rate_count > 0)
        names_free(&criteria->line_rates[commonest].hosts);
    free(usual.items);
}

/* Has the findings name their rail, and a host's its adapter. */
static void mark_findings(const struct acceptance *acceptance, struct findings *findings)
{
    int rail = acceptance->readings.rail;
    const char *name = rail_name(&acceptance->run, rail);
    for (struct finding *at = findings->items; at < findings->items + findings->count; at++) {
        const struct port *port = inventory_port(&acceptance->inventory, at->subject, rail);
        if (at->kind == KIND_HOST && port) {
            free(at->element);
            at->element = text_copy(port->adapter.name);
        }
        at->rail = name ? text_copy(name) : NULL;
    }
}

bool judge_rail(const struct acceptance *acceptance, bool finished, const bool *absent,
                struct judgement *judgement, struct problem *problem)
{
    const struct readings *readings = &acceptance->readings;
    struct criteria criteria = acceptance->criteria;
    bool mapped = choose_attachments(acceptance, &criteria.topology);
    struct attachment *attachments = criteria.topology.attachments;
    if (!mapped)
        criteria.topology = (struct topology){0};
    int largest = readings_largest_size(readings);
    bool own_rates = criteria.line_rate_count == 0 && largest >= 0 &&
                     readings->sizes[largest] >= PORT_RATE_BYTES_LEAST;
    if (own_rates)
        take_ports_rates(acceptance, &criteria);

    size_t hosts = readings->hosts.names.count;
    bool *excused = allocate(2 * hosts, sizeof *excused);
    bool *away = excused + hosts;
    for (size_t host = 0; host < hosts; host++) {
        excused[host] =
            !rail_has_host(acceptance, readings->rail, readings->hosts.names.items[host]);
        away[host] = excused[host] || (absent && absent[host]);
    }
    const struct rail *rail = &acceptance->rails[readings->rail];
    struct verdict_input input = {
        readings,      &acceptance->run,    &criteria, rail_baseline(acceptance),
        rail->history, rail->history_count, finished,  away,
        excused};
    bool ok = judge_pass(judgement, &input, problem);
    mark_findings(acceptance, &judgement->verdict.findings);
    if (!mapped)
        sentence_add(&judgement->verdict.remarks,
                     "The topology is that of other adapters than %s, so it was not used for them.",
                     readings->railed ? rail_name(&acceptance->run, readings->rail) : "those used");
    if (own_rates && criteria.line_rate_count > 0)
        sentence_add(&judgement->verdict.remarks,
                     "No --line-rate was given, so hosts were held to their ports' own rates, less "
                     "any that their PCIe links cannot carry.");

    for (size_t i = 0; own_rates && i < criteria.line_rate_count; i++)
        names_free(&criteria.line_rates[i].hosts);
    if (own_rates)
        free(criteria.line_rates);
    free(attachments);
    free(excused);
    return ok;
}
