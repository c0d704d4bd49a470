/* What a verdict says of each host. A host is sound only if that was shown. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "report/report.h"

const char *const host_state_names[HOST_STATES] = {"sound", "warned", "not judged", "failed"};

/* Enters the host of an endpoint if it is new, and makes its state at least this bad. */
static int demote(struct host_states *all, const struct acceptance *acceptance, const char *name,
                  enum host_state state)
{
    bool is_rank = acceptance->run.per_rank && roster_find(&acceptance->readings.hosts, name) >= 0;
    char *own = is_rank ? rank_host(name) : text_copy(name);
    int host;
    if (roster_add(&all->hosts, own, &host, &(struct problem){0}))
        all->states[host] = MAX(all->states[host], state);
    free(own);
    return MAX(host, 0);
}

struct host_figures figures_on(const struct acceptance *acceptance, int rail, int host)
{
    const struct rail *own = &acceptance->rails[rail];
    if (rail != RAIL_ALL)
        return host < own->survey.tree.host_count ? own->survey.hosts[host]
                                                  : (struct host_figures){0};
    /* That survey has no tree, but the estimates name the hosts that it has figures for. */
    if (!baseline_find(&own->estimates, acceptance->readings.hosts.names.items[host]))
        return (struct host_figures){0};
    struct host_figures figures = own->survey.hosts[host];
    figures.line_mb_per_s = 0;
    for (int single = 0; single < RAILS_MAX; single++) {
        struct host_figures part = figures_on(acceptance, single, host);
        figures.line_mb_per_s += part.mb_per_s[SENDER] > 0 ? part.line_mb_per_s : 0;
    }
    return figures;
}

static bool is_measured_on(const struct acceptance *acceptance, int rail, int endpoint)
{
    const struct survey *survey = &acceptance->rails[rail].survey;
    struct host_figures figures = figures_on(acceptance, rail, endpoint);
    bool bandwidth = readings_largest_size(&acceptance->readings) < 0 ||
                     (figures.mb_per_s[SENDER] > 0 && figures.mb_per_s[RECEIVER] > 0);
    /* A host that is alone on its leaf has no latency of its own. */
    bool latency = rail == RAIL_ALL || readings_latency_size(&acceptance->readings) < 0 ||
                   figures.latency_us > 0 ||
                   (survey->pair_count > 0 && survey->covered_count == survey->pair_count);
    return bandwidth && latency;
}

/* Without gaps, the verdict has seen to it that all was measured. */
static bool is_shown(const struct acceptance *acceptance, int endpoint)
{
    const struct run *run = &acceptance->run;
    const char *name = acceptance->readings.hosts.names.items[endpoint];
    if (!run_judges(run, name))
        return false;
    bool suspected = false;
    bool measured = true;
    int rails = 0;
    for (int rail = 0; rail < MAX((int)run->rails.count, 1); rail++) {
        if (run->rails.count > 0 && !rail_has_host(acceptance, rail, name))
            continue;
        rails++;
        suspected |= figures_on(acceptance, rail, endpoint).suspected;
        measured &= is_measured_on(acceptance, rail, endpoint);
    }
    if (rails != 1)
        measured &= rails > 0 && run->finished && is_measured_on(acceptance, RAIL_ALL, endpoint);
    return verdict_status(&acceptance->verdict) == STATUS_DONE ||
           (!suspected && (measured || acceptance->verdict.gaps.count == 0));
}

/* With nothing to judge by, or a fault that the typical host has, the best host proves nothing. */
static bool can_clear_hosts(const struct acceptance *acceptance)
{
    const struct verdict *verdict = &acceptance->verdict;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->severity == SEVERITY_FAIL && finding->kind == KIND_FABRIC &&
            finding->metric != METRIC_UPLINK && finding->metric != METRIC_CABLE)
            return false;
    }
    /* In the first rounds, one slow host can make all its peers read alike. */
    const struct survey *first = &acceptance->rails[0].survey;
    bool early = !acceptance_is_finished(acceptance) && first->covered_count < first->pair_count;
    return verdict->criteria &
           ~(1U << CRITERION_EARLIER_PASSES | (unsigned)early << CRITERION_PEERS);
}

struct host_states report_host_states(const struct report *report)
{
    const struct acceptance *acceptance = report->acceptance;
    const struct names *endpoints = &acceptance->readings.hosts.names;
    const struct verdict *verdict = &acceptance->verdict;
    struct host_states all = {.states = allocate(HOSTS_MAX, sizeof *all.states),
                              .host_of = allocate(endpoints->count, sizeof *all.host_of)};
    bool clears = can_clear_hosts(acceptance);
    for (size_t i = 0; i < endpoints->count; i++)
        all.host_of[i] =
            demote(&all, acceptance, endpoints->items[i],
                   clears && is_shown(acceptance, (int)i) ? HOST_SOUND : HOST_NOT_JUDGED);
    for (size_t i = 0; verdict->gaps.count > 0 && i < acceptance->run.absent.count; i++)
        demote(&all, acceptance, acceptance->run.absent.items[i], HOST_NOT_JUDGED);
    for (size_t i = 0; i < acceptance->run.stalled.count; i++)
        demote(&all, acceptance, acceptance->run.stalled.items[i], HOST_NOT_JUDGED);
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
        if (!host_took_its_adapters(acceptance, name))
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
