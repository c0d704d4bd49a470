/* What a verdict says of each host. A host is sound only if that was shown. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "report/report.h"

const char *const host_state_names[HOST_STATES] = {"sound", "warned", "not judged", "failed"};

/* Enters the host of an endpoint if it is new, and makes its state at least this bad. */
static int demote(struct host_states *all, const struct acceptance *acceptance, const char *name,
                  enum host_state state)
{
    bool is_rank = acceptance->run.per_rank && roster_find(&acceptance->readings.hosts, name) >= 0;
    const char *colon = is_rank ? strrchr(name, ':') : NULL;
    char *own = text_format("%.*s", colon ? (int)(colon - name) : (int)strlen(name), name);
    int host;
    if (roster_add(&all->hosts, own, &host, &(struct problem){0}))
        all->states[host] = MAX(all->states[host], state);
    free(own);
    return MAX(host, 0);
}

static bool is_shown_on(const struct report *report, int rail, int endpoint)
{
    const struct survey *survey = &report->acceptance->rails[rail].survey;
    if (endpoint >= survey->tree.host_count)
        return false;
    const struct host_figures *figures = &survey->hosts[endpoint];
    if (figures->suspected && verdict_status(&report->acceptance->verdict) != STATUS_DONE)
        return false;
    if (readings_largest_size(&report->acceptance->readings) >= 0)
        return figures->mb_per_s[SENDER] > 0 && figures->mb_per_s[RECEIVER] > 0;
    /* A host that is alone on its leaf has no latency of its own. */
    return figures->latency_us > 0 ||
           (survey->pair_count > 0 && survey->covered_count == survey->pair_count);
}

static bool is_shown(const struct report *report, int endpoint)
{
    const struct acceptance *acceptance = report->acceptance;
    const struct run *run = &acceptance->run;
    if (run->scope == SCOPE_HOST &&
        endpoint != roster_find(&acceptance->readings.hosts, run->focus))
        return false;
    bool shown = true;
    for (int rail = 0; rail < RAIL_SLOTS; rail++)
        if (rail < MAX((int)run->rails.count, 1) || acceptance->rails[rail].passes > 0)
            shown &= is_shown_on(report, rail, endpoint);
    return shown;
}

/* With nothing to judge by, or a fault that the typical host has, the best host proves nothing. */
static bool can_clear_hosts(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->severity == SEVERITY_FAIL && finding->kind == KIND_FABRIC &&
            finding->metric != METRIC_UPLINK && finding->metric != METRIC_CABLE)
            return false;
    }
    return verdict->criteria & ~(1U << CRITERION_EARLIER_PASSES);
}

/* A host with several like adapters needs a rank on each. */
static bool has_untried_adapter(struct host_ports ports)
{
    int wanted = 0;
    int tried = 0;
    for (const struct port *port = ports.items; port < ports.items + ports.count; port++) {
        wanted += port->adapter.wanted && !port->adapter.down;
        tried += port->rail != NO_RAIL;
    }
    return wanted > MAX(tried, 1);
}

struct host_states report_host_states(const struct report *report)
{
    const struct acceptance *acceptance = report->acceptance;
    const struct names *endpoints = &acceptance->readings.hosts.names;
    const struct verdict *verdict = &acceptance->verdict;
    struct host_states all = {.states = allocate(HOSTS_MAX, sizeof *all.states),
                              .host_of = allocate(endpoints->count, sizeof *all.host_of)};
    bool clears = can_clear_hosts(verdict);
    for (size_t i = 0; i < endpoints->count; i++)
        all.host_of[i] = demote(&all, acceptance, endpoints->items[i],
                                clears && is_shown(report, (int)i) ? HOST_SOUND : HOST_NOT_JUDGED);
    for (size_t i = 0; verdict->gaps.count > 0 && i < acceptance->run.absent.count; i++)
        demote(&all, acceptance, acceptance->run.absent.items[i], HOST_NOT_JUDGED);
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->kind == KIND_HOST)
            demote(&all, acceptance, finding->subject,
                   finding->severity == SEVERITY_FAIL   ? HOST_FAILED
                   : finding->metric == METRIC_COVERAGE ? HOST_NOT_JUDGED
                                                        : HOST_WARNED);
    }
    for (size_t host = 0; host < all.hosts.names.count; host++) {
        const char *name = all.hosts.names.items[host];
        if (verdict->gaps.count > 0 &&
            has_untried_adapter(inventory_find(&acceptance->inventory, name)))
            all.states[host] = MAX(all.states[host], HOST_NOT_JUDGED);
        all.counts[all.states[host]]++;
    }
    return all;
}

void host_states_free(struct host_states *states)
{
    roster_free(&states->hosts);
    free(states->states);
    free(states->host_of);
}
