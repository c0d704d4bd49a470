/* Each criterion beside what was measured. Every finding counts against one of these rows. Since a
 * finding names only the strictest criterion that was missed, a row also looks at its own figure.
 */
#include "report/page/criteria.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static enum topic topic_of(const struct finding *finding)
{
    bool latency = finding->metric == METRIC_LATENCY;
    if (finding->metric == METRIC_DELIVERY)
        return TOPIC_DATA;
    if (finding->metric == METRIC_COVERAGE || finding->metric == METRIC_REACH)
        return TOPIC_COVERAGE;
    if (is_of_all_rails(finding))
        return TOPIC_TOGETHER;
    if (finding->metric >= METRIC_PORT ||
        (finding->metric == METRIC_CABLING && finding->kind == KIND_HOST))
        return TOPIC_PORTS;
    if (finding->metric == METRIC_UPLINK || finding->metric == METRIC_BLOCKING)
        return TOPIC_UPLINKS;
    switch (finding->criterion) {
    case CRITERION_LIMITS:
        return TOPIC_LIMITS;
    case CRITERION_LINE_RATE:
        return TOPIC_LINE_RATE;
    case CRITERION_EARLIER_PASSES:
        return TOPIC_PASSES;
    case CRITERION_BASELINE:
        return latency ? TOPIC_BASELINE_LATENCY : TOPIC_BASELINE_BANDWIDTH;
    default:
        return finding->kind != KIND_HOST || finding->metric >= METRIC_CABLING ? TOPIC_ROUTES
               : latency                                                       ? TOPIC_LATENCY
                                                                               : TOPIC_BANDWIDTH;
    }
}

/* A cause is something that an adapter shows. */
static bool counts_against(const struct finding *finding, enum topic topic)
{
    return topic_of(finding) == topic || (topic == TOPIC_PORTS && finding->cause);
}

/* The gravest, or NULL. */
static const struct finding *finding_on(const struct digest *digest, enum topic topic)
{
    const struct findings *findings = &digest->acceptance->verdict.findings;
    for (size_t i = 0; i < findings->count; i++)
        if (counts_against(&findings->items[i], topic))
            return &findings->items[i];
    return NULL;
}

static char *copy_fact(const struct digest *digest, const char *key, const char *otherwise)
{
    const char *fact = notes_get(&digest->facts, key);
    return text_copy(fact ? fact : otherwise);
}

/* Uplinks behind a slow cable or switch are not judged a second time. */
static bool has_slow_cables(const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (finding->severity == SEVERITY_FAIL && topic_of(finding) == TOPIC_ROUTES &&
            finding->kind < KIND_HOST && finding->metrics != 1U << METRIC_LATENCY)
            return true;
    }
    return false;
}

static struct row judge_uplinks(const struct digest *digest)
{
    char *design = describe_blocking(digest);
    const char *carried = notes_get(&digest->facts, "uplinks");
    const char *ratios = notes_get(&digest->facts, "blocking");
    struct row row = {0};
    if (carried || *design)
        row = (struct row){
            text_format("like the other switches'%s%s", *design ? ", and " : "", design),
            carried
                ? text_format("uplinks %s%s%s", carried, ratios ? "; " : "", ratios ? ratios : "")
                : text_copy("not loaded"),
            digest->acceptance->verdict.rows[PHASE_LOAD] > 0 && carried &&
                    !has_slow_cables(&digest->acceptance->verdict.findings)
                ? HOST_SOUND
                : HOST_NOT_JUDGED};
    free(design);
    return row;
}

static struct row judge_ports(const struct inventory *inventory)
{
    size_t ports = 0;
    size_t up = 0;
    size_t counted = 0;
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        for (size_t i = 0; i < inventory->ports[host].count; i++) {
            const struct adapter *adapter = &inventory->ports[host].items[i].adapter;
            ports += adapter->wanted;
            up += adapter->wanted && !adapter->down;
            counted += adapter->wanted && inventory->ports[host].items[i].counted;
        }
    if (ports == 0)
        return (struct row){0};
    return (struct row){
        text_copy("up, set up alike, and without new errors"),
        text_format("%zu of %zu ports up, the counters of %zu read", up, ports, counted)};
}

static char *describe_pairs(const struct digest *digest, int size)
{
    const char *rail = rail_name(&digest->acceptance->run, 0);
    char *figures = describe_typical(digest, 0, size);
    char *text = text_format("typical%s%s: %s", rail ? " on rail " : "", rail ? rail : "", figures);
    free(figures);
    return text;
}

static struct row judge_topic(const struct digest *digest, enum topic topic)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct verdict *verdict = &acceptance->verdict;
    int size = readings_largest_size(&acceptance->readings);
    size = size < 0 ? readings_latency_size(&acceptance->readings) : size;
    if (topic < TOPIC_TOGETHER)
        return hold_hosts_to(digest, topic);
    if (topic == TOPIC_TOGETHER && acceptance->run.rails.count > 1)
        return (struct row){text_copy("like other hosts', on all adapters at once"),
                            copy_fact(digest, "all rails", "not measured"),
                            notes_get(&digest->facts, "all rails") &&
                                    digest->states.counts[HOST_FAILED] == 0
                                ? HOST_SOUND
                                : HOST_NOT_JUDGED};
    if (topic == TOPIC_ROUTES && size >= 0 && verdict->criteria & 1U << CRITERION_PEERS &&
        verdict_rows(verdict) > 0 && acceptance->run.scope != SCOPE_HOST)
        return (struct row){text_copy("as fast as their two hosts"), describe_pairs(digest, size)};
    if (topic == TOPIC_UPLINKS)
        return judge_uplinks(digest);
    if (topic == TOPIC_PASSES && verdict->criteria & 1U << CRITERION_EARLIER_PASSES)
        return (struct row){text_copy("every pass like the first ones"),
                            text_format("%u passes", acceptance->rails[0].passes)};
    if (topic == TOPIC_PORTS)
        return judge_ports(&acceptance->inventory);
    if (topic == TOPIC_COVERAGE && verdict->passes > 0)
        return (struct row){text_copy(acceptance->run.scope == SCOPE_HOST ? "one host"
                                      : acceptance->run.scope == SCOPE_SCREEN
                                          ? "every host, both ways"
                                          : "every pair, both ways"),
                            copy_fact(digest, "coverage", ""),
                            verdict->gaps.count > 0 ? HOST_NOT_JUDGED : HOST_SOUND};
    return (struct row){0};
}

/* Frees the row's texts, and leaves its last cell open. */
static void write_row(FILE *stream, const struct digest *digest, const char *name, struct row row)
{
    static const char *const results[HOST_STATES] = {"met", "warning", "not shown", "missed"};
    bool partly = row.state == HOST_SOUND && digest->acceptance->verdict.gaps.count > 0;
    write_element(stream, "<tr><th>", name, "</th>");
    write_and_free(stream, "<td>", row.required, "</td>");
    write_and_free(stream, "<td>", row.measured, "</td>");
    fprintf(stream, "<td class=\"%s\">%s ", state_classes[partly ? HOST_NOT_JUDGED : row.state],
            partly ? "no fault so far" : results[row.state]);
}

/* Some rows give only typical figures, and those of hosts are of one size. */
static bool lacks_figure(const struct digest *digest, enum topic topic,
                         const struct finding *finding)
{
    const struct map *map =
        &digest->acceptance->rails[0].survey.maps[finding->metric != METRIC_LATENCY];
    return finding->metric < METRIC_CABLING && finding->measured > 0 &&
           (topic == TOPIC_ROUTES || topic == TOPIC_PASSES ||
            (topic < TOPIC_TOGETHER && finding->bytes != map->bytes));
}

static void add_figure(const struct digest *digest, struct row *row, const struct finding *finding)
{
    char *before = row->measured;
    row->measured = text_format(
        "%s; worst finding %s", before,
        format_figure(digest, finding->metric == METRIC_LATENCY, finding->measured).text);
    free(before);
}

static void write_topic(FILE *stream, const struct digest *digest, enum topic topic)
{
    static const char *const names[] = {"Line rate",  "Bandwidth", "Latency", "Bandwidth",
                                        "Latency",    "Together",  "Pairs",   "Uplinks",
                                        "Steadiness", "Adapters",  "Data",    "Coverage"};
    const struct finding *finding = finding_on(digest, topic);
    struct row row = judge_topic(digest, topic);
    if (!row.required && !finding)
        return;
    if (!row.required)
        row = (struct row){text_copy("no finding"), text_copy("see the findings")};
    if (finding && row.state != HOST_FAILED && lacks_figure(digest, topic, finding))
        add_figure(digest, &row, finding);
    if (finding && finding->severity == SEVERITY_FAIL)
        row.state = HOST_FAILED;
    else if (finding && row.state == HOST_SOUND)
        row.state = HOST_WARNED;
    write_row(stream, digest, names[topic], row);
    for (size_t i = 0, badges = 0; i < digest->count && badges < BADGES_MOST; i++)
        if (counts_against(digest->entries[i].finding, topic) ||
            &digest->entries[i] == row.shown_by) {
            write_badge(stream, digest, &digest->entries[i]);
            badges++;
        }
    fputs("</td></tr>\n", stream);
}

static bool misses(const struct finding *finding, const struct limit *limit)
{
    if (finding->bytes != limit->bytes || finding->measured == 0)
        return false;
    if (finding->metric != METRIC_LATENCY && finding->metric != METRIC_BANDWIDTH)
        return false;
    double time_us = finding->metric == METRIC_LATENCY ? finding->measured
                                                       : (double)finding->bytes / finding->measured;
    double least_us;
    double most_us;
    limits_on_time(&(struct limits){(struct limit *)limit, 1}, limit->bytes, &least_us, &most_us);
    return time_us > most_us;
}

/* A finding keeps only its worst size, so any failure of the limit's kind leaves it unproven. */
static struct row hold_links_to(const struct digest *digest, const struct limit *limit)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct findings *findings = &acceptance->verdict.findings;
    int size = readings_find_size(&acceptance->readings, limit->bytes);
    if (size < 0 || !limit_suits_links(limit) || verdict_rows(&acceptance->verdict) == 0)
        return (struct row){.measured = text_copy("not measured"), .state = HOST_NOT_JUDGED};
    unsigned kind = 1U << (limit->bytes <= LATENCY_BYTES ? METRIC_LATENCY : METRIC_BANDWIDTH);
    enum host_state state = HOST_SOUND;
    for (size_t i = 0; i < findings->count && findings->items[i].severity == SEVERITY_FAIL; i++) {
        if (misses(&findings->items[i], limit))
            return (struct row){.measured = describe_evidence(&findings->items[i], digest->unit, 0),
                                .state = HOST_FAILED};
        state = findings->items[i].metrics & kind ? HOST_NOT_JUDGED : state;
    }
    return (struct row){.measured = describe_pairs(digest, size), .state = state};
}

static struct row hold_curves_to(const struct limit *limit, struct limit_check check)
{
    if (isnan(check.least))
        return (struct row){.measured = text_copy("not measured"), .state = HOST_NOT_JUDGED};
    const char *unit = limit_unit(limit);
    bool missed = check.least < limit->minimum || check.most > limit->maximum;
    return (struct row){.measured = check.least < check.most
                                        ? text_format("%g to %g %s", check.least, check.most, unit)
                                        : text_format("%g %s", check.least, unit),
                        .state = missed        ? HOST_FAILED
                                 : check.whole ? HOST_SOUND
                                               : HOST_NOT_JUDGED};
}

void write_criteria(FILE *stream, const struct digest *digest)
{
    fputs("<h2>Criteria</h2>\n<div class=\"wide\"><table "
          "class=\"criteria\">\n<thead><tr><th></th><th>required</th>"
          "<th>measured</th><th>result</th></tr></thead>\n",
          stream);
    for (enum topic topic = 0; topic < TOPIC_LIMITS; topic++)
        write_topic(stream, digest, topic);
    const struct limits *limits = &digest->acceptance->criteria.limits;
    const struct limit_check *checks = digest->acceptance->verdict.limit_checks;
    for (size_t i = 0; i < limits->count; i++) {
        const struct limit *limit = &limits->items[i];
        struct row row = checks ? hold_curves_to(limit, checks[i]) : hold_links_to(digest, limit);
        row.required = describe_limit(digest, limit);
        write_row(stream, digest, "Limit", row);
        fputs("</td></tr>\n", stream);
    }
    fputs("</table></div>\n", stream);
}
