/* Each criterion beside what was measured. Every finding counts against one of these rows. Since a
 * finding names only the strictest criterion that was missed, a row also looks at its own figure.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "report/page/page.h"
#include "results/statistics.h"

enum topic {
    TOPIC_LINE_RATE,
    TOPIC_BANDWIDTH,
    TOPIC_LATENCY,
    TOPIC_BASELINE_BANDWIDTH,
    TOPIC_BASELINE_LATENCY,
    /* The rest are not held against each host's own figures. */
    TOPIC_TOGETHER,
    TOPIC_ROUTES,
    TOPIC_UPLINKS,
    TOPIC_PASSES,
    TOPIC_PORTS,
    TOPIC_DATA,
    TOPIC_COVERAGE,
    TOPIC_LIMITS,
};

/* A criterion's state is one that a host can have. */
struct row {
    char *required; /* NULL if it was not applied */
    char *measured;
    enum host_state state;
    const struct digest_entry *shown_by; /* what fails the worst host, by whichever criterion */
};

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

/* The gravest, or NULL. */
static const struct finding *finding_on(const struct digest *digest, enum topic topic)
{
    const struct findings *findings = &digest->acceptance->verdict.findings;
    for (size_t i = 0; i < findings->count; i++)
        if (topic_of(&findings->items[i]) == topic)
            return &findings->items[i];
    return NULL;
}

static struct label format_figure(const struct digest *digest, bool latency, double value)
{
    return latency ? format_time(value) : format_rate_in(digest->unit, value);
}

/* One end of a host on one rail, against what a criterion holds it to. */
struct sample {
    int rail;
    int host;
    double value;
    double reference;
};

struct samples {
    struct sample *items;
    size_t count;
};

static double figure_of(const struct host_figures *figures, bool latency, enum end end)
{
    return latency ? figures->latency_us : figures->mb_per_s[end];
}

/* By host, the median of those that have its line rate. The caller frees them. */
static double *peers_figures(const struct survey *survey, bool latency)
{
    int hosts = survey->tree.host_count;
    double *medians = allocate(hosts, sizeof *medians);
    double *values = allocate(2 * (size_t)hosts, sizeof *values);
    for (int host = 0; host < hosts; host++) {
        double line_mb_per_s = survey->hosts[host].line_mb_per_s;
        int first = 0;
        while (survey->hosts[first].line_mb_per_s != line_mb_per_s)
            first++;
        size_t count = 0;
        for (int peer = host; first == host && peer < hosts; peer++)
            for (enum end end = SENDER; end <= RECEIVER; end++) {
                values[count] = figure_of(&survey->hosts[peer], latency, end);
                count += values[count] > 0 && survey->hosts[peer].line_mb_per_s == line_mb_per_s;
            }
        medians[host] = count > 0 ? percentile_of(values, count, 0.5) : medians[first];
    }
    free(values);
    return medians;
}

static double baseline_figure(const struct acceptance *acceptance, int rail, bool latency, int host,
                              enum end end)
{
    const struct map *map = &acceptance->rails[rail].survey.maps[!latency];
    const struct baseline *baseline = &acceptance->criteria.baselines[rail];
    const struct baseline_host *before =
        baseline_find(baseline, acceptance->readings.hosts.names.items[host]);
    int size = readings_find_size(&baseline->index, map->bytes);
    double time_us = before && size >= 0 ? before->time_us[size][end] : 0;
    return time_us > 0 ? map_value(map->bytes, time_us) : 0;
}

static void gather(struct samples *samples, const struct acceptance *acceptance, int rail,
                   enum topic topic, bool latency)
{
    const struct survey *survey = &acceptance->rails[rail].survey;
    double *peers = peers_figures(survey, latency);
    int focus = acceptance->run.scope == SCOPE_HOST
                    ? roster_find(&acceptance->readings.hosts, acceptance->run.focus)
                    : -1;
    for (int host = 0; host < survey->tree.host_count; host++)
        for (enum end end = SENDER; (focus < 0 || host == focus) && end <= RECEIVER; end++) {
            struct sample sample = {rail, host, figure_of(&survey->hosts[host], latency, end)};
            sample.reference = topic == TOPIC_LINE_RATE ? survey->hosts[host].line_mb_per_s
                               : topic <= TOPIC_LATENCY
                                   ? peers[host]
                                   : baseline_figure(acceptance, rail, latency, host, end);
            if (sample.value > 0 && sample.reference > 0)
                *APPEND(samples->items, samples->count) = sample;
        }
    free(peers);
}

static int compare_shares(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;
    double order = a->value / a->reference - b->value / b->reference;
    return order != 0           ? (order < 0 ? -1 : 1)
           : a->host != b->host ? a->host - b->host
                                : a->rail - b->rail;
}

static char *describe_samples(const struct digest *digest, const struct sample *typical,
                              const struct sample *worst, bool latency, bool by_peers)
{
    const char *rail = rail_name(&digest->acceptance->run, worst->rail);
    return text_format("typical %s%s, worst %s%s on %s%s%s",
                       format_figure(digest, latency, typical->value).text,
                       format_share(typical->value, by_peers ? 0 : typical->reference, "").text,
                       format_figure(digest, latency, worst->value).text,
                       format_share(worst->value, worst->reference, "").text,
                       digest->acceptance->readings.hosts.names.items[worst->host],
                       rail ? ", rail " : "", rail ? rail : "");
}

/* NULL if nothing has failed the host for that. */
static const struct digest_entry *failure_of(const struct digest *digest, int host,
                                             enum metric metric)
{
    for (size_t i = 0; i < digest->count; i++) {
        const struct finding *finding = digest->entries[i].finding;
        if (finding->kind == KIND_HOST && finding->severity == SEVERITY_FAIL &&
            finding->metrics & 1U << metric && digest->entries[i].concerns[host])
            return &digest->entries[i];
    }
    return NULL;
}

static struct row judge_hosts(const struct digest *digest, enum topic topic)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct tolerances *tolerances = &acceptance->criteria.tolerances;
    bool latency = topic == TOPIC_LATENCY || topic == TOPIC_BASELINE_LATENCY;
    enum criterion criterion = topic == TOPIC_LINE_RATE ? CRITERION_LINE_RATE
                               : topic <= TOPIC_LATENCY ? CRITERION_PEERS
                                                        : CRITERION_BASELINE;
    double bound = topic == TOPIC_LINE_RATE ? tolerances->line_share
                   : latency                ? 1 + tolerances->latency
                                            : 1 - tolerances->bandwidth;
    struct samples samples = {0};
    bool applied = acceptance->verdict.criteria & 1U << criterion &&
                   !(latency && acceptance->run.shared_cores);
    for (int rail = 0; applied && rail < RAILS_MAX; rail++)
        gather(&samples, acceptance, rail, topic, latency);
    if (samples.count == 0)
        return (struct row){0};
    qsort(samples.items, samples.count, sizeof *samples.items, compare_shares);
    const struct sample *worst = &samples.items[latency ? samples.count - 1 : 0];
    double share = worst->value / worst->reference;
    char *rates = describe_line_rates(digest);
    struct row row = {
        topic == TOPIC_LINE_RATE
            ? text_format("at least %s", rates)
            : text_format("%s %.9g%% of %s", latency ? "at most" : "at least", 100 * bound,
                          criterion == CRITERION_PEERS ? "the typical host's" : "the baseline's"),
        describe_samples(digest, &samples.items[samples.count / 2], worst, latency,
                         criterion == CRITERION_PEERS)};
    if (latency ? share > bound * (1 + ROUNDING) : share < bound * (1 - ROUNDING)) {
        row.shown_by = failure_of(digest, worst->host, latency ? METRIC_LATENCY : METRIC_BANDWIDTH);
        row.state = row.shown_by ? HOST_FAILED : HOST_NOT_JUDGED;
    }
    free(rates);
    free(samples.items);
    return row;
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
            carried && !has_slow_cables(&digest->acceptance->verdict.findings) ? HOST_SOUND
                                                                               : HOST_NOT_JUDGED};
    free(design);
    return row;
}

static struct row judge_ports(const struct inventory *inventory)
{
    size_t ports = 0;
    size_t up = 0;
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        for (size_t i = 0; i < inventory->ports[host].count; i++) {
            const struct adapter *adapter = &inventory->ports[host].items[i].adapter;
            ports += adapter->wanted;
            up += adapter->wanted && !adapter->down;
        }
    if (ports == 0)
        return (struct row){0};
    return (struct row){text_copy("up, set up alike, and without new errors"),
                        text_format("%zu of %zu ports up", up, ports)};
}

static struct row judge_topic(const struct digest *digest, enum topic topic)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct verdict *verdict = &acceptance->verdict;
    int size = readings_largest_size(&acceptance->readings);
    size = size < 0 ? readings_latency_size(&acceptance->readings) : size;
    if (topic < TOPIC_TOGETHER)
        return judge_hosts(digest, topic);
    if (topic == TOPIC_TOGETHER && acceptance->run.rails.count > 1)
        return (struct row){text_copy("adapters lose no more together than other hosts' do"),
                            copy_fact(digest, "all rails", "not measured"),
                            notes_get(&digest->facts, "all rails") ? HOST_SOUND : HOST_NOT_JUDGED};
    if (topic == TOPIC_ROUTES && size >= 0 && verdict->criteria && verdict_rows(verdict) > 0 &&
        acceptance->run.scope != SCOPE_HOST)
        return (struct row){text_copy("as fast as their two hosts"),
                            describe_typical(digest, 0, size)};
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
    fprintf(stream, "<td class=\"%s\">%s%s ", state_classes[partly ? HOST_NOT_JUDGED : row.state],
            results[row.state], partly ? " so far" : "");
}

/* The size of the hosts' own figures of the finding's kind. */
static uint64_t map_bytes(const struct digest *digest, const struct finding *finding)
{
    return digest->acceptance->rails[0].survey.maps[finding->metric != METRIC_LATENCY].bytes;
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
    if (finding && finding->metric < METRIC_CABLING && finding->measured > 0 &&
        row.state != HOST_FAILED && topic != TOPIC_UPLINKS &&
        (topic >= TOPIC_TOGETHER || finding->bytes != map_bytes(digest, finding)))
        add_figure(digest, &row, finding);
    if (finding && finding->severity == SEVERITY_FAIL)
        row.state = HOST_FAILED;
    else if (finding && row.state == HOST_SOUND)
        row.state = HOST_WARNED;
    write_row(stream, digest, names[topic], row);
    for (size_t i = 0, badges = 0; i < digest->count && badges < BADGES_MOST; i++)
        if (topic_of(digest->entries[i].finding) == topic || &digest->entries[i] == row.shown_by) {
            write_badge(stream, digest, &digest->entries[i]);
            badges++;
        }
    fputs("</td></tr>\n", stream);
}

static bool misses(const struct finding *finding, const struct limit *limit)
{
    if (finding->bytes != limit->bytes || finding->measured == 0)
        return false;
    const char *name = point_value_names[limit->value];
    if (finding->topic)
        return strncmp(finding->topic, name, strlen(name)) == 0 &&
               (finding->expected == limit->minimum || finding->expected == limit->maximum);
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
static void write_limit(FILE *stream, const struct digest *digest, const struct limit *limit)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct findings *findings = &acceptance->verdict.findings;
    int size = readings_find_size(&acceptance->readings, limit->bytes);
    bool sweep = acceptance->verdict.passes == 0;
    bool shown =
        sweep ? acceptance->verdict.gaps.count == 0 : size >= 0 && limit_suits_links(limit);
    unsigned kind = 1U << (limit->bytes <= LATENCY_BYTES ? METRIC_LATENCY : METRIC_BANDWIDTH);
    const struct finding *missed = NULL;
    for (size_t i = 0; i < findings->count && findings->items[i].severity == SEVERITY_FAIL; i++) {
        shown &= sweep || !(findings->items[i].metrics & kind);
        missed = !missed && misses(&findings->items[i], limit) ? &findings->items[i] : missed;
    }
    write_row(stream, digest, "Limit",
              (struct row){describe_limit(digest, limit),
                           missed      ? describe_evidence(missed, digest->unit, 0)
                           : size >= 0 ? describe_typical(digest, 0, size)
                                       : text_copy(shown ? "within it on every curve" : ""),
                           missed  ? HOST_FAILED
                           : shown ? HOST_SOUND
                                   : HOST_NOT_JUDGED});
    fputs("</td></tr>\n", stream);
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
    for (size_t i = 0; i < limits->count; i++)
        write_limit(stream, digest, &limits->items[i]);
    fputs("</table></div>\n", stream);
}
