/* The verdict on one pass: its leaves, each size in turn, the uplinks, and what it did not cover.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "verdict/grid.h"

#define NAMES_SHOWN 8

struct coverage {
    bool *lacking; /* by pair: some size or direction is missing */
    bool *untried; /* by host: at some size it never sent, or never received */
};

/* Half a round trip is the same both ways. */
static void note_coverage(const struct grid *grid, struct coverage *coverage)
{
    for (int host = 0; host < grid->hosts; host++) {
        bool tried[2] = {false, false};
        for (int other = 0; other < grid->hosts; other++) {
            bool out = grid_cell(grid, host, other)->time_us > 0;
            bool in = grid_cell(grid, other, host)->time_us > 0;
            tried[SENDER] |= out || (in && grid->latency);
            tried[RECEIVER] |= in || (out && grid->latency);
            coverage->lacking[(size_t)host * grid->hosts + other] |=
                grid->latency ? !(out || in) : !(out && in);
        }
        coverage->untried[host] |= !tried[SENDER] || !tried[RECEIVER];
    }
}

static void judge_size(struct verdict *verdict, const struct verdict_input *input, int size,
                       struct coverage *coverage)
{
    struct grid grid;
    grid_create(&grid, input, verdict, size);
    set_standards(&grid);
    note_slow_times(&grid);
    blame_groups(&grid);
    blame_hosts(&grid);
    blame_episodes(&grid);
    blame_links(&grid);
    raise_doubts(&grid);
    compare_history(&grid);
    note_coverage(&grid, coverage);

    struct typical *typical = &verdict->typicals[size];
    *typical = (struct typical){grid.bytes};
    for (int class = 0; class < CLASSES_MAX; class ++)
        typical->time_us[class] = grid.standards[class].expected_us;
    typical->best_us = typical->worst_us =
        grid.comparable && input->finished ? typical->time_us[0] : NAN;
    if (size == readings_latency_size(input->readings) ||
        size == readings_largest_size(input->readings))
        draw_map(&grid, &verdict->maps[!grid.latency]);
    grid_free(&grid);
}

/* The hosts that a gap is about, or the first few of them. The caller frees the text. */
static char *some_names(const struct names *hosts, const int *chosen, int count)
{
    char *names = subject_of(hosts, chosen, count < NAMES_SHOWN ? count : NAMES_SHOWN);
    if (count <= NAMES_SHOWN)
        return names;
    char *more = text_format("%s and %d more", names, count - NAMES_SHOWN);
    free(names);
    return more;
}

static void report_untried(struct verdict *verdict, const struct verdict_input *input,
                           const bool *untried)
{
    const struct names *hosts = &input->readings->hosts;
    int *chosen = allocate(hosts->count, sizeof *chosen);
    int count = 0;
    for (size_t host = 0; host < hosts->count; host++)
        if (untried[host] &&
            (input->run->scope != SCOPE_HOST || strcmp(hosts->items[host], input->run->focus) == 0))
            chosen[count++] = (int)host;
    if (count > 0) {
        char *names = some_names(hosts, chosen, count);
        sentence_add(&verdict->gaps, "not measured both ways at every size: %s", names);
        free(names);
    }
    free(chosen);
}

static void report_coverage(struct verdict *verdict, const struct verdict_input *input,
                            const struct coverage *coverage)
{
    char *const *names = input->readings->hosts.items;
    size_t hosts = input->readings->hosts.count;
    size_t example = 0;
    size_t worst = 0;
    size_t most_lacking = 0;
    for (size_t host = 0; host < hosts; host++) {
        size_t lacking = 0;
        size_t partner = 0;
        for (size_t other = 0; other < hosts; other++) {
            bool missing = other != host && coverage->lacking[host * hosts + other];
            partner = missing && lacking++ == 0 ? other : partner;
            verdict->pair_count += other < host;
            verdict->covered_count += other < host && !missing;
        }
        if (lacking > most_lacking) {
            most_lacking = lacking;
            worst = host;
            example = partner;
        }
    }
    enum scope scope = input->run->scope;
    size_t missing = verdict->pair_count - verdict->covered_count;
    if (missing > 0 && (scope == SCOPE_TABLE || scope == SCOPE_ALL))
        sentence_add(&verdict->gaps,
                     "%zu of %zu pairs were not measured both ways at every size, %zu of them with "
                     "%s, such as %s and %s",
                     missing, verdict->pair_count, most_lacking, names[worst], names[worst],
                     names[example]);
    report_untried(verdict, input, coverage->untried);
}

static void report_doubts(struct verdict *verdict, const struct verdict_input *input)
{
    char *const *names = input->readings->hosts.items;
    for (size_t i = 0; i < verdict->doubt_count; i++)
        if (verdict->doubts[i].required) {
            sentence_add(&verdict->gaps,
                         "some pairs were slow under load and have not been retested, such as %s "
                         "and %s",
                         names[verdict->doubts[i].src], names[verdict->doubts[i].dst]);
            return;
        }
}

static void report_unused_yardsticks(struct verdict *verdict, const struct verdict_input *input)
{
    const struct criteria *criteria = input->criteria;
    const struct readings *readings = input->readings;
    for (size_t i = 0; i < criteria->limits.count; i++) {
        const struct limit *limit = &criteria->limits.items[i];
        if (!limit_suits_links(limit) || readings_find_size(readings, limit->bytes) < 0)
            sentence_add(&verdict->gaps, "%s at %s has a limit, but %s",
                         point_value_names[limit->value], format_bytes(limit->bytes).text,
                         limit_suits_links(limit) ? "was not measured"
                                                  : "only a sweep can meet it");
    }
    if (criteria->tolerances.line_rate_mb_per_s > 0 && readings_largest_size(readings) < 0)
        sentence_add(&verdict->gaps, "there is a line rate, but no bandwidth was measured");
    if (!criteria->baseline.hosts)
        return;
    if (!(verdict->yardsticks & 1U << YARDSTICK_BASELINE))
        sentence_add(&verdict->gaps, "the baseline has no host and size in common with this run");

    int *unknown = allocate(readings->hosts.count, sizeof *unknown);
    int count = 0;
    for (size_t host = 0; host < readings->hosts.count; host++)
        if (!baseline_find(&criteria->baseline, readings->hosts.items[host]))
            unknown[count++] = (int)host;
    char *names = some_names(&readings->hosts, unknown, count);
    if (count > 0)
        sentence_add(&verdict->remarks, "Not in the baseline: %s.", names);
    free(names);
    free(unknown);
}

/* Latency alone cannot tell a leaf behind a further switch from one with a slow uplink. */
static void warn_of_remote_leaves(struct verdict *verdict, const struct verdict_input *input)
{
    const struct leaves *leaves = &verdict->leaves;
    int size = readings_latency_size(input->readings);
    if (!leaves->inferred || size < 0 || verdict->covered_count < verdict->pair_count)
        return;
    const double *typical_us = verdict->typicals[size].time_us;
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        int nearest = CLASSES_MAX;
        for (int other = 0; other < leaves->count; other++) {
            int class = leaves_class(leaves, leaf, other);
            nearest = class > 0 && class < nearest ? class : nearest;
        }
        if (nearest == 1 || nearest == CLASSES_MAX)
            continue;
        struct finding finding =
            finding_of_time(input->readings->sizes[size], typical_us[nearest], typical_us[1]);
        finding.severity = SEVERITY_WARN;
        finding.kind = KIND_GROUP;
        finding.yardstick = YARDSTICK_PEERS;
        finding.subject = text_copy(verdict->rosters.items[leaf]);
        finding.detail = text_copy("between this leaf and the rest; --topology would tell whether "
                                   "a further switch explains it");
        findings_add(&verdict->findings, finding);
    }
}

/* In a soak test, everything is dated by its pass unless its rows say better. */
static void note_times(struct verdict *verdict, const struct verdict_input *input)
{
    const struct readings *readings = input->readings;
    for (size_t i = 0; i < readings->count; i++)
        verdict->rows[readings->rows[i].phase]++;
    if (readings->count == 0)
        return;
    double first_s = readings->rows[0].elapsed_s;
    verdict->elapsed_s = readings->rows[readings->count - 1].elapsed_s;
    for (int size = 0; size < verdict->size_count; size++) {
        verdict->typicals[size].worst_from_s = first_s;
        verdict->typicals[size].worst_until_s = verdict->elapsed_s;
    }
    bool soak = input->run->duration_s > 0 || readings->pass > 1;
    for (size_t i = 0; soak && i < verdict->findings.count; i++)
        if (verdict->findings.items[i].last_s == 0) {
            verdict->findings.items[i].first_s = first_s;
            verdict->findings.items[i].last_s = verdict->elapsed_s;
        }
}

bool verdict_judge(struct verdict *verdict, const struct verdict_input *input,
                   struct problem *problem)
{
    const struct readings *readings = input->readings;
    size_t hosts = readings->hosts.count;
    if (input->criteria->topology.switch_count == 0)
        leaves_infer(&verdict->leaves, readings,
                     input->run->shared_cores ? -1 : readings_latency_size(readings));
    else if (!leaves_from_topology(&verdict->leaves, &input->criteria->topology, &readings->hosts,
                                   problem))
        return false;
    for (int leaf = 0; leaf < verdict->leaves.count; leaf++)
        *APPEND(verdict->rosters.items, verdict->rosters.count) =
            subject_of(&readings->hosts, leaf_members(&verdict->leaves, leaf),
                       leaf_size(&verdict->leaves, leaf));
    verdict->passes = 1;
    verdict->size_count = readings->size_count;
    verdict->blamed = allocate(hosts, sizeof *verdict->blamed);

    /* Latency first, since a longer way's bandwidth is allowed for it. */
    struct coverage coverage = {allocate(hosts * hosts, sizeof(bool)),
                                allocate(hosts, sizeof(bool))};
    for (int latency = 1; latency >= 0; latency--)
        for (int size = 0; size < readings->size_count; size++)
            if ((readings->sizes[size] <= LATENCY_BYTES) == latency)
                judge_size(verdict, input, size, &coverage);
    report_coverage(verdict, input, &coverage);
    free(coverage.lacking);
    free(coverage.untried);

    report_doubts(verdict, input);
    judge_uplinks(verdict, input);
    warn_of_remote_leaves(verdict, input);
    report_unused_yardsticks(verdict, input);
    note_times(verdict, input);
    findings_settle(&verdict->findings);
    return true;
}
