/* A verdict for programs, as docs/automation.md describes it. */
#include "report/json.h"

#include <math.h>
#include <stdlib.h>

#include "base/json.h"

#define VERDICT_FORMAT_VERSION 1

static double unless_zero(double figure)
{
    return figure > 0 ? figure : NAN;
}

static void write_run(struct json *json, const struct acceptance *acceptance)
{
    const struct readings *readings = &acceptance->readings;
    int largest = readings_largest_size(readings);
    json_open_object(json, "run");
    json_text(json, "scope", scope_names[acceptance->run.scope]);
    json_text(json, "host", acceptance->run.focus);
    json_exact(json, "bandwidth_bytes", largest < 0 ? NAN : (double)readings->sizes[largest]);
    json_number(json, "elapsed_s", unless_zero(acceptance->verdict.elapsed_s));
    json_notes(json, "notes", &acceptance->run.setup);
    json_close_object(json);
}

static void write_limit(struct json *json, const struct limit *limit)
{
    json_open_object(json, NULL);
    json_exact(json, "bytes", (double)limit->bytes);
    json_text(json, "metric", point_value_names[limit->value]);
    json_exact(json, "minimum", limit->minimum);
    json_exact(json, "maximum", limit->maximum);
    json_text(json, "terms", limit_terms_names[limit->terms]);
    curve_keys_write_json(json, limit->keys);
    json_close_object(json);
}

static void write_criteria(struct json *json, const struct report *report)
{
    const struct criteria *criteria = &report->acceptance->criteria;
    json_open_object(json, "criteria");
    json_open_list(json, "applied");
    for (enum criterion criterion = CRITERION_PEERS; criterion < CRITERION_COUNT; criterion++)
        if (report->acceptance->verdict.criteria & 1U << criterion)
            json_text(json, NULL, criterion_name(criterion));
    json_close_list(json);
    json_exact(json, "bandwidth_tolerance", criteria->tolerances.bandwidth);
    json_exact(json, "bandwidth_warning", criteria->tolerances.warning);
    json_exact(json, "latency_tolerance", criteria->tolerances.latency);
    json_exact(json, "line_share", criteria->tolerances.line_share);
    json_open_list(json, "line_rates");
    for (size_t i = 0; i < criteria->line_rate_count; i++) {
        json_open_object(json, NULL);
        json_exact(json, "mb_per_s", criteria->line_rates[i].mb_per_s);
        json_names(json, "hosts", &criteria->line_rates[i].hosts);
        json_close_object(json);
    }
    json_close_list(json);
    json_open_list(json, "blocking");
    for (int i = 0; i < criteria->blocking_count; i++)
        json_exact(json, NULL, criteria->blocking[i]);
    json_close_list(json);
    json_open_list(json, "limits");
    for (size_t i = 0; i < criteria->limits.count; i++)
        write_limit(json, &criteria->limits.items[i]);
    json_close_list(json);
    json_text(json, "run_had", report->run_criteria);
    json_close_object(json);
}

static void write_finding(struct json *json, const struct finding *finding)
{
    struct names hosts = finding_hosts(finding);
    char *evidence = finding_evidence(finding);
    json_open_object(json, NULL);
    json_text(json, "severity", severity_names[finding->severity]);
    json_text(json, "kind", kind_names[finding->kind]);
    json_names(json, "hosts", &hosts);
    json_text(json, "element", finding->element);
    json_text(json, "rail", finding->rail);
    json_text(json, "metric", metric_name(finding->metric));
    json_text(json, "direction", way_names[finding->ways]);
    json_exact(json, "bytes", finding->metric < METRIC_CABLING ? (double)finding->bytes : NAN);
    json_number(json, "measured", finding_has_figures(finding) ? finding->measured : NAN);
    json_number(json, "expected", finding_has_figures(finding) ? finding->expected : NAN);
    json_text(json, "unit", metric_unit(finding->metric));
    json_text(json, "criterion", criterion_name(finding->criterion));
    json_number(json, "first_s", finding->last_s > 0 ? finding->first_s : NAN);
    json_number(json, "last_s", unless_zero(finding->last_s));
    json_text(json, "cause", finding->cause);
    json_text(json, "evidence", evidence);
    json_close_object(json);
    free(evidence);
    names_free(&hosts);
}

static void write_pairs(struct json *json, size_t pairs, size_t covered)
{
    json_exact(json, "pairs", (double)pairs);
    json_exact(json, "pairs_covered", (double)covered);
}

static void write_gaps(struct json *json, const struct acceptance *acceptance,
                       const struct host_states *states)
{
    const struct run *run = &acceptance->run;
    if (acceptance->verdict.gaps.count == 0) {
        json_null(json, "gaps");
        return;
    }
    size_t pairs = 0;
    size_t covered = 0;
    for (int rail = 0; rail < RAIL_SLOTS; rail++) {
        pairs += acceptance->rails[rail].survey.pair_count;
        covered += acceptance->rails[rail].survey.covered_count;
    }
    json_open_object(json, "gaps");
    json_names(json, "reasons", &acceptance->verdict.gaps);
    json_flag(json, "finished", run->scope == SCOPE_TABLE || run->finished);
    json_text(json, "cause", run->cause);
    write_pairs(json, pairs, covered);
    json_open_list(json, "hosts_not_judged");
    for (size_t host = 0; host < states->hosts.names.count; host++)
        if (states->states[host] == HOST_NOT_JUDGED)
            json_text(json, NULL, states->hosts.names.items[host]);
    json_close_list(json);
    json_names(json, "hosts_absent", &run->absent);
    json_names(json, "hosts_stalled", &run->stalled);
    json_close_object(json);
}

static void write_rails(struct json *json, const struct acceptance *acceptance)
{
    json_open_list(json, "rails");
    for (int slot = 0; slot < RAIL_SLOTS; slot++) {
        const struct rail *rail = &acceptance->rails[slot];
        if (rail->passes == 0)
            continue;
        json_open_object(json, NULL);
        json_text(json, "rail", rail_name(&acceptance->run, slot));
        json_exact(json, "passes", rail->passes);
        write_pairs(json, rail->survey.pair_count, rail->survey.covered_count);
        json_close_object(json);
    }
    json_close_list(json);
}

/* What one endpoint of the host achieved on each rail. */
static void write_figures(struct json *json, const struct acceptance *acceptance, const char *host,
                          int endpoint)
{
    for (int rail = 0; rail < RAIL_SLOTS; rail++) {
        if (acceptance->rails[rail].passes == 0)
            continue;
        const struct tree *tree = &acceptance->rails[rail].survey.tree;
        struct host_figures figures = figures_on(acceptance, rail, endpoint);
        const struct port *port = inventory_port(&acceptance->inventory, host, rail);
        json_open_object(json, NULL);
        json_text(json, "endpoint", acceptance->readings.hosts.names.items[endpoint]);
        json_text(json, "rail", rail_name(&acceptance->run, rail));
        json_text(json, "adapter", port ? port->adapter.name : NULL);
        json_text(json, "leaf",
                  endpoint < tree->host_count ? tree_node(tree, LEVEL_LEAF, endpoint)->name : NULL);
        json_number(json, "latency_us", unless_zero(figures.latency_us));
        json_number(json, "send_mb_per_s", unless_zero(figures.mb_per_s[SENDER]));
        json_number(json, "receive_mb_per_s", unless_zero(figures.mb_per_s[RECEIVER]));
        json_number(json, "line_mb_per_s", unless_zero(figures.line_mb_per_s));
        json_close_object(json);
    }
}

static void write_port(struct json *json, const struct port *port)
{
    const struct adapter *adapter = &port->adapter;
    json_open_object(json, NULL);
    json_text(json, "name", adapter->name);
    json_text(json, "kind", adapter_kind_names[adapter->kind]);
    json_flag(json, "down", adapter->down);
    json_number(json, "mb_per_s", unless_zero(adapter->mb_per_s));
    json_exact(json, "mtu", unless_zero(adapter->mtu));
    json_number(json, "pcie_gt_per_s", unless_zero(adapter->pcie.gt_per_s));
    json_exact(json, "pcie_lanes", unless_zero(adapter->pcie.lanes));
    json_text(json, "firmware", adapter->firmware);
    for (int counter = 0; counter < COUNTERS; counter++)
        json_exact(json, counter_names[counter],
                   port->counted ? (double)adapter->counters[counter] : NAN);
    json_close_object(json);
}

static void write_host(struct json *json, const struct acceptance *acceptance,
                       const struct host_states *states, int host)
{
    const char *name = states->hosts.names.items[host];
    json_open_object(json, NULL);
    json_text(json, "name", name);
    json_text(json, "state", host_state_names[states->states[host]]);
    json_open_list(json, "figures");
    for (size_t endpoint = 0; endpoint < acceptance->readings.hosts.names.count; endpoint++)
        if (states->host_of[endpoint] == host)
            write_figures(json, acceptance, name, (int)endpoint);
    json_close_list(json);
    json_open_list(json, "adapters");
    struct host_ports ports = inventory_find(&acceptance->inventory, name);
    for (size_t i = 0; i < ports.count; i++)
        write_port(json, &ports.items[i]);
    json_close_list(json);
    json_close_object(json);
}

void report_write_json(FILE *stream, const struct report *report)
{
    const struct acceptance *acceptance = report->acceptance;
    const struct verdict *verdict = &acceptance->verdict;
    struct host_states states = report_host_states(report);
    struct json *json = json_begin(stream, VERDICT_FORMAT, VERDICT_FORMAT_VERSION);
    json_verdict(json, verdict_status(verdict));
    json_open_list(json, "findings");
    for (size_t i = 0; i < verdict->findings.count; i++)
        write_finding(json, &verdict->findings.items[i]);
    json_close_list(json);
    write_gaps(json, acceptance, &states);
    json_names(json, "remarks", &verdict->remarks);
    write_criteria(json, report);
    write_run(json, acceptance);
    write_rails(json, acceptance);
    json_open_list(json, "hosts");
    for (size_t host = 0; host < states.hosts.names.count; host++)
        write_host(json, acceptance, &states, (int)host);
    json_close_list(json);
    json_end(json);
    host_states_free(&states);
}
