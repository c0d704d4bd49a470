/* The criteria that each host is held to, with the typical host's figure and the worst. */
#include <stdlib.h>

#include "base/memory.h"
#include "report/page/criteria.h"
#include "results/statistics.h"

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
    double time_us =
        baseline_time_us(&acceptance->criteria.baselines[rail],
                         acceptance->readings.hosts.names.items[host], map->bytes, end);
    return time_us > 0 ? map_value(map->bytes, time_us) : 0;
}

static void gather(struct samples *samples, const struct acceptance *acceptance, int rail,
                   enum topic topic, bool latency)
{
    const struct survey *survey = &acceptance->rails[rail].survey;
    double *peers = peers_figures(survey, latency);
    char *const *names = acceptance->readings.hosts.names.items;
    for (int host = 0; host < survey->tree.host_count; host++)
        for (enum end end = SENDER; run_judges(&acceptance->run, names[host]) && end <= RECEIVER;
             end++) {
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

struct row hold_hosts_to(const struct digest *digest, enum topic topic)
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
    if (samples.count == 0 &&
        (topic != TOPIC_LINE_RATE || acceptance->criteria.line_rate_count == 0))
        return (struct row){0};
    char *rates = describe_line_rates(digest);
    char *least_rates = text_format("at least %s", rates);
    free(rates);
    if (samples.count == 0)
        return (struct row){least_rates, text_copy("not measured"), HOST_NOT_JUDGED};
    qsort(samples.items, samples.count, sizeof *samples.items, compare_shares);
    const struct sample *worst = &samples.items[latency ? samples.count - 1 : 0];
    double share = worst->value / worst->reference;
    struct row row = {
        topic == TOPIC_LINE_RATE
            ? text_copy(least_rates)
            : text_format("%s %.9g%% of %s", latency ? "at most" : "at least", 100 * bound,
                          criterion == CRITERION_PEERS ? "the typical host's" : "the baseline's"),
        describe_samples(digest, &samples.items[samples.count / 2], worst, latency,
                         criterion == CRITERION_PEERS)};
    if (latency ? share > bound * (1 + ROUNDING) : share < bound * (1 - ROUNDING)) {
        row.shown_by = failure_of(digest, worst->host, latency ? METRIC_LATENCY : METRIC_BANDWIDTH);
        row.state = row.shown_by ? HOST_FAILED : HOST_NOT_JUDGED;
    }
    free(least_rates);
    free(samples.items);
    return row;
}
