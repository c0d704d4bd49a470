/* The figures under a verdict: what was covered, what is typical, and what it was judged by. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/report.h"

/* Sets a fact to its parts, unless there are none, and frees them. */
static void set_fact(struct notes *facts, const char *key, struct names *parts)
{
    char *text = names_join(parts, ", ");
    if (parts->count > 0)
        notes_set(facts, key, "%s", text);
    free(text);
    names_free(parts);
}

static void note_coverage(struct notes *facts, const struct report *report)
{
    const struct verdict *verdict = &report->acceptance->verdict;
    const struct survey *survey = &report->acceptance->rails[0].survey;
    const struct tree *tree = &survey->tree;
    struct names parts = {0};
    struct label pods = {""};
    if (tree->depth > LEVEL_POD)
        snprintf(pods.text, sizeof pods.text, " in %d pods", tree_count(tree, LEVEL_POD));
    if (tree->depth > LEVEL_LEAF && survey->source != TREE_GUESSED)
        sentence_add(&parts, "%d hosts on %d leaves%s (%s)", tree->host_count,
                     tree_count(tree, LEVEL_LEAF), pods.text,
                     survey->source == TREE_LISTED ? "from the topology" : "inferred from latency");
    else
        sentence_add(&parts, "%d hosts", tree->host_count);
    sentence_add(&parts, "%zu of %zu pairs both ways", survey->covered_count, survey->pair_count);
    const struct topology *topology = &report->acceptance->criteria.topology;
    if (topology->routed)
        sentence_add(&parts, "%zu of %zu cables between switches", survey->cable_count,
                     topology->cable_count);
    int sizes = report->acceptance->readings.size_count;
    size_t retests =
        sizes ? (verdict->rows[PHASE_SAMPLE] + verdict->rows[PHASE_RETEST]) / 2 / sizes : 0;
    if (retests > 0)
        sentence_add(&parts, "%zu quiet retest%s", retests, retests == 1 ? "" : "s");
    if (verdict->passes > 1)
        sentence_add(&parts, "%u passes", verdict->passes);
    if (verdict->elapsed_s > 0)
        sentence_add(&parts, "in %s", format_time(verdict->elapsed_s * 1e6).text);
    set_fact(facts, "coverage", &parts);
}

static void note_typical(struct notes *facts, const struct report *report, int size)
{
    static const char *const ways[LEVELS] = {"", "within a leaf ", "between leaves ",
                                             "between pods ", "further "};
    const struct survey *survey = &report->acceptance->rails[0].survey;
    uint64_t bytes = report->acceptance->readings.sizes[size];
    bool shown = survey->tree.depth > LEVEL_LEAF && survey->source != TREE_GUESSED;
    struct names parts = {0};
    for (int level = LEVEL_LEAF; level < LEVELS && (shown || parts.count == 0); level++) {
        double time_us = survey->typical_us[size][level];
        if (time_us > 0)
            sentence_add(&parts, "%s%s", shown ? ways[level] : "",
                         bytes <= LATENCY_BYTES ? format_time(time_us).text
                                                : format_bit_rate((double)bytes / time_us).text);
    }
    char *key = text_format("at %s", format_bytes(bytes).text);
    set_fact(facts, key, &parts);
    free(key);
}

/* Each level's own oversubscription, as --blocking takes it. */
static void note_uplinks(struct notes *facts, const struct survey *survey)
{
    static const char *const names[LEVELS] = {"", "a leaf", "a pod", "a group of pods"};
    struct names rates = {0};
    struct names ratios = {0};
    double below = 1;
    for (int level = LEVEL_LEAF; level < survey->tree.depth; level++) {
        double least = INFINITY;
        double most = 0;
        for (int node = 0; node < survey->tree.node_count; node++)
            for (int end = 0; survey->tree.nodes[node].level == level && end < 2; end++)
                if (survey->cuts[node].mb_per_s[end] > 0) {
                    least = fmin(least, survey->cuts[node].mb_per_s[end]);
                    most = fmax(most, survey->cuts[node].mb_per_s[end]);
                }
        if (most > 0)
            sentence_add(&rates, "of %s carried %s to %s", names[level],
                         format_bit_rate(least).text, format_bit_rate(most).text);
        double ratio = fmax(survey->oversubscription[level], below);
        if (survey->oversubscription[level] > 0)
            sentence_add(&ratios, "%.1f:1 at %s", ratio / below, names[level]);
        below = ratio;
    }
    set_fact(facts, "uplinks", &rates);
    char *list = names_join(&ratios, ", ");
    if (ratios.count > 0)
        notes_set(facts, "blocking", "measured oversubscription %s", list);
    free(list);
    names_free(&ratios);
}

static void note_criteria(struct notes *facts, const struct report *report)
{
    const struct criteria *criteria = &report->acceptance->criteria;
    const struct tolerances *tolerances = &criteria->tolerances;
    unsigned used = report->acceptance->verdict.criteria;
    struct names parts = {0};
    if (used & 1U << CRITERION_PEERS)
        names_add(&parts, "peers");
    if (used & 1U << CRITERION_BASELINE)
        names_add(&parts, "baseline");
    if (used & 1U << CRITERION_EARLIER_PASSES)
        names_add(&parts, "earlier passes");
    if (parts.count > 0)
        notes_set(
            facts, "tolerance", "%.9g%% less bandwidth (warning at %.9g%%), %.9g%% more latency",
            100 * tolerances->bandwidth, 100 * tolerances->warning, 100 * tolerances->latency);
    for (size_t i = 0; i < criteria->line_rate_count; i++) {
        char *list = names_join(&criteria->line_rates[i].hosts, " ");
        char *hosts = list_brief(list);
        sentence_add(&parts, "%.9g%% of a line rate of %.9g Gb/s%s%s", 100 * tolerances->line_share,
                     criteria->line_rates[i].mb_per_s * 8e-3, *list ? " for " : "", hosts);
        free(hosts);
        free(list);
    }
    for (int i = 0; report->acceptance->run.scope != SCOPE_HOST && i < criteria->blocking_count;
         i++)
        sentence_add(&parts, "blocking of %g:1%s", criteria->blocking[i],
                     criteria->blocking_count == 1 ? ""
                     : i == 0                      ? " at a leaf"
                     : i == 1                      ? " at a pod"
                                                   : " above");
    if (criteria->limits.count > 0)
        names_add(&parts, "limits");
    if (parts.count == 0)
        names_add(&parts, "none");
    set_fact(facts, "criteria", &parts);
}

/* In the unit of the result files; a bandwidth also in that of the findings. */
static void write_bound(FILE *stream, const struct limit *limit, const char *words, double bound)
{
    if (isnan(bound))
        return;
    if (limit->value == VALUE_MB_PER_S)
        fprintf(stream, " %s %.9g MB/s (%.9g Gb/s)", words, bound, bound * 8e-3);
    else
        fprintf(stream, " %s %.9g %s", words, bound, limit_is_time(limit) ? "us" : "messages/s");
}

static void note_limit(struct notes *facts, const struct limit *limit)
{
    struct text_builder line;
    FILE *stream = text_begin(&line);
    fprintf(stream, "%s at %s:", point_value_names[limit->value], format_bytes(limit->bytes).text);
    write_bound(stream, limit, "at least", limit->minimum);
    write_bound(stream, limit, isnan(limit->minimum) ? "at most" : "and at most", limit->maximum);
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key])
            fprintf(stream, ", %s %s", curve_key_names[key], limit->keys[key]);
    *APPEND(facts->items, facts->count) = (struct note){text_copy("limit"), text_end(&line)};
}

struct notes report_facts(const struct report *report)
{
    struct notes facts = {0};
    if (report->acceptance->verdict.passes > 0)
        note_coverage(&facts, report);
    for (int size = 0; size < report->acceptance->readings.size_count; size++)
        note_typical(&facts, report, size);
    note_uplinks(&facts, &report->acceptance->rails[0].survey);
    note_criteria(&facts, report);
    const struct limits *limits = &report->acceptance->criteria.limits;
    for (size_t i = 0; i < limits->count; i++)
        note_limit(&facts, &limits->items[i]);
    return facts;
}
