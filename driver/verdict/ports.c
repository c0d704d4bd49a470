/* What hosts show of their ports: faults of their own, and the causes of what was measured. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/rails.h"

/* With `odd`, only what its like do not share. */
static void describe_setup(struct names *parts, const struct adapter *own,
                           const struct adapter *usual, bool odd)
{
    int lanes = odd ? usual->pcie.lanes : MAX(own->pcie_most.lanes, usual->pcie.lanes);
    double gt_per_s =
        odd ? usual->pcie.gt_per_s : MAX(own->pcie_most.gt_per_s, usual->pcie.gt_per_s);
    if (own->pcie.lanes > 0 && own->pcie.lanes < lanes)
        sentence_add(parts, "PCIe x%d of x%d", own->pcie.lanes, lanes);
    if (own->pcie.gt_per_s > 0 && own->pcie.gt_per_s < gt_per_s)
        sentence_add(parts, "PCIe at %g of %g GT/s", own->pcie.gt_per_s, gt_per_s);
    if (own->mb_per_s > 0 && own->mb_per_s < usual->mb_per_s)
        sentence_add(parts, "port at %g Gb/s, the others at %g", own->mb_per_s * 8e-3,
                     usual->mb_per_s * 8e-3);
    if (own->mtu > 0 && usual->mtu > 0 && own->mtu != usual->mtu)
        sentence_add(parts, "MTU %d, the others %d", own->mtu, usual->mtu);
    if (*own->firmware && *usual->firmware && strcmp(own->firmware, usual->firmware) != 0)
        sentence_add(parts, "firmware %s, the others %s", own->firmware, usual->firmware);
}

static void describe_errors(struct names *parts, const struct adapter *own)
{
    static const char *const words[COUNTERS][2] = {
        [COUNTER_SYMBOL_ERRORS] = {"symbol error", "symbol errors"},
        [COUNTER_LINK_RECOVERIES] = {"link recovery", "link recoveries"},
        [COUNTER_RECEIVE_ERRORS] = {"receive error", "receive errors"},
        [COUNTER_SEND_ERRORS] = {"send error", "send errors"},
    };
    for (int counter = COUNTER_SYMBOL_ERRORS; counter < COUNTERS; counter++) {
        uint64_t count = own->counters[counter];
        if (count > 0)
            sentence_add(parts, "%" PRIu64 " %s during the run", count, words[counter][count > 1]);
        else if (own->full_counters & 1U << counter)
            sentence_add(parts, "its counter of %s is full, and needs a reset", words[counter][1]);
    }
}

/* Frees the parts; NULL if there are none. */
static char *joined(struct names *parts)
{
    char *text = parts->count > 0 ? names_join(parts, "; ") : NULL;
    names_free(parts);
    return text;
}

static void report(struct acceptance *acceptance, const char *host, const char *adapter,
                   struct finding finding)
{
    if (!finding.detail)
        return;
    finding.severity = run_judges(&acceptance->run, host) ? finding.severity : SEVERITY_WARN;
    finding.kind = KIND_HOST;
    finding.subject = text_copy(host);
    finding.element = adapter ? text_copy(adapter) : NULL;
    findings_add(&acceptance->verdict.findings, finding);
}

/* Gives the cause to the host's slow findings on this port, or on none in particular. True if there
 * is one. */
static bool explain(struct findings *findings, const char *host, const struct adapter *own,
                    const char *cause)
{
    bool explained = false;
    for (struct finding *at = findings->items; at < findings->items + findings->count; at++) {
        if (at->kind != KIND_HOST || at->metric > METRIC_CABLING ||
            strcmp(at->subject, host) != 0 || (at->element && strcmp(at->element, own->name) != 0))
            continue;
        char *before = at->cause;
        at->cause = text_format("%s%s%s%s%s", before ? before : "", before ? "; " : "",
                                at->element ? "" : own->name, at->element ? "" : ": ", cause);
        free(before);
        explained = true;
    }
    return explained;
}

static void judge_port(struct acceptance *acceptance, const char *host, const struct port *port,
                       const struct adapter *usual)
{
    const struct adapter *own = &port->adapter;
    if (port->was_down || own->counters[COUNTER_LINK_DOWNS] > 0)
        report(acceptance, host, own->name,
               (struct finding){SEVERITY_FAIL, .metric = METRIC_PORT,
                                .detail = text_copy(port->was_down
                                                        ? "the port is down"
                                                        : "the port went down during the run")});
    if (port->was_down)
        return;
    struct names parts = {0};
    describe_setup(&parts, own, usual, false);
    describe_errors(&parts, own);
    char *cause = joined(&parts);
    bool explained = !cause || explain(&acceptance->verdict.findings, host, own, cause);
    free(cause);
    if (explained)
        return;
    describe_setup(&parts, own, usual, true);
    report(acceptance, host, own->name,
           (struct finding){SEVERITY_WARN, .metric = METRIC_SETUP, .detail = joined(&parts)});
    describe_errors(&parts, own);
    report(acceptance, host, own->name,
           (struct finding){SEVERITY_WARN, .metric = METRIC_ERRORS, .detail = joined(&parts)});
}

/* Hosts that are slow alike may all have their cards in narrow slots. */
static void explain_fabric(struct findings *findings, const struct usual_ports *usual)
{
    for (struct finding *at = findings->items; at < findings->items + findings->count; at++) {
        struct names parts = {0};
        for (size_t i = 0;
             at->kind == KIND_FABRIC && at->metric == METRIC_BANDWIDTH && i < usual->count; i++)
            describe_setup(&parts, &usual->items[i], &usual->items[i], false);
        char *cause = joined(&parts);
        if (cause)
            at->cause = text_format("most adapters have %s", cause);
        free(cause);
    }
}

/* An adapter that has fallen off the bus, or looks as if it never had a cable, shows only in the
 * count. Hosts are compared within their line rate. Several with the same number may be built so.
 */
static void judge_counts(struct acceptance *acceptance)
{
    const struct inventory *inventory = &acceptance->inventory;
    int hosts = (int)inventory->hosts.names.count;
    int(*tally)[RAILS_MAX + 1] = allocate(acceptance->criteria.line_rate_count + 1, sizeof *tally);
    int *rate_of;
    criteria_assign_rates(&acceptance->criteria, &inventory->hosts, &rate_of, &(struct problem){0});
    for (int host = 0; host < hosts; host++)
        tally[rate_of[host]][MIN(ports_wanted(inventory->ports[host]), RAILS_MAX)]++;
    int *unclear = allocate(hosts, sizeof *unclear);
    int unclear_count = 0;
    for (int host = 0; host < hosts; host++) {
        const char *name = inventory->hosts.names.items[host];
        const int *having = tally[rate_of[host]];
        int own = MIN(ports_wanted(inventory->ports[host]), RAILS_MAX);
        int usual = 0; /* of the larger numbers */
        for (int count = own + 1; own > 0 && count <= RAILS_MAX; count++)
            usual = having[count] > (usual ? having[usual] : 0) ? count : usual;
        if (usual > 0 && having[own] < MIN(PEERS_LEAST, having[usual]))
            report(acceptance, name, NULL,
                   (struct finding){SEVERITY_FAIL, .metric = METRIC_PORT,
                                    .detail = text_format("it has %d adapter%s, the others %d", own,
                                                          own == 1 ? "" : "s", usual)});
        else if (usual > 0 && run_judges(&acceptance->run, name))
            unclear[unclear_count++] = host;
    }
    char *names = roster_brief(&inventory->hosts, unclear, unclear_count);
    if (unclear_count > 0)
        sentence_add(&acceptance->verdict.gaps,
                     "other hosts have more adapters than %s; if that is the design, give these a "
                     "line rate of their own, as in --line-rate LIST=200Gb/s",
                     names);
    free(names);
    free(unclear);
    free(rate_of);
    free(tally);
}

/* 0 if the rail has no bandwidth. */
static double typical_mb_per_s(const struct survey *survey)
{
    double *rates = allocate(survey->tree.host_count, sizeof *rates);
    size_t count = 0;
    for (int host = 0; host < survey->tree.host_count; host++)
        if (survey->hosts[host].mb_per_s[SENDER] > 0)
            rates[count++] = survey->hosts[host].mb_per_s[SENDER];
    double typical = count > 0 ? median_of(rates, count) : 0;
    free(rates);
    return typical;
}

/* Where hosts have only their peers to be held to, the other rails are a rail's. */
static void compare_rails(struct acceptance *acceptance)
{
    const struct run *run = &acceptance->run;
    if (acceptance->verdict.criteria & (1U << CRITERION_LINE_RATE | 1U << CRITERION_BASELINE) ||
        !run->finished)
        return;
    double rates[RAILS_MAX] = {0};
    double best = 0;
    for (size_t rail = 0; rail < run->rails.count; rail++) {
        rates[rail] = typical_mb_per_s(&acceptance->rails[rail].survey);
        best = MAX(best, rates[rail]);
    }
    for (size_t rail = 0; rail < run->rails.count; rail++)
        if (rates[rail] > 0 && rates[rail] < best * (1 - acceptance->criteria.tolerances.bandwidth))
            sentence_add(
                &acceptance->verdict.gaps,
                "the typical host reaches only %.0f%% on %s of what it does on another rail; "
                "give --line-rate, or judge them apart with --adapter",
                100 * rates[rail] / best, run->rails.items[rail]);
}

void judge_ports(struct acceptance *acceptance)
{
    const struct inventory *inventory = &acceptance->inventory;
    struct usual_ports usual = usual_ports_of(inventory);
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        for (size_t i = 0; i < inventory->ports[host].count; i++) {
            const struct port *port = &inventory->ports[host].items[i];
            struct adapter like = usual_port(&usual, &port->adapter);
            if (port->adapter.wanted)
                judge_port(acceptance, inventory->hosts.names.items[host], port, &like);
        }
    explain_fabric(&acceptance->verdict.findings, &usual);
    judge_counts(acceptance);
    compare_rails(acceptance);
    free(usual.items);
}
