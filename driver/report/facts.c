/* The figures under a verdict: what was covered, what is typical, and what it was judged by. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "report/digest.h"

/* Sets a fact to its parts, unless there are none, and frees them. */
static void set_fact(struct notes *facts, const char *key, struct names *parts,
                     const char *separator)
{
    char *text = names_join(parts, separator);
    if (parts->count > 0)
        notes_set(facts, key, "%s", text);
    free(text);
    names_free(parts);
}

static void note_coverage(struct notes *facts, const struct digest *digest)
{
    const struct verdict *verdict = &digest->acceptance->verdict;
    const struct survey *survey = &digest->acceptance->rails[0].survey;
    const struct tree *tree = &survey->tree;
    struct names parts = {0};
    const char *endpoints = digest->acceptance->run.per_rank ? "ranks" : "hosts";
    struct label pods = {""};
    if (tree->depth > LEVEL_POD)
        snprintf(pods.text, sizeof pods.text, " in %d pods", tree_count(tree, LEVEL_POD));
    if (shows_leaves(survey))
        sentence_add(&parts, "%d %s on %d leaves%s (%s)", tree->host_count, endpoints,
                     tree_count(tree, LEVEL_LEAF), pods.text,
                     survey->source == TREE_LISTED ? "from the topology" : "inferred from latency");
    else
        sentence_add(&parts, "%d %s", tree->host_count, endpoints);
    sentence_add(&parts, "%zu of %zu pairs both ways", survey->covered_count, survey->pair_count);
    if (digest->acceptance->run.rails.count > 0)
        sentence_add(&parts, "on %zu rails", digest->acceptance->run.rails.count);
    const struct topology *topology = &digest->acceptance->criteria.topology;
    if (topology->routed)
        sentence_add(&parts, "%zu of %zu cables between switches", survey->cable_count,
                     topology->cable_count);
    int sizes = digest->acceptance->readings.size_count;
    size_t retests =
        sizes ? (verdict->rows[PHASE_SAMPLE] + verdict->rows[PHASE_RETEST]) / 2 / sizes : 0;
    if (retests > 0)
        sentence_add(&parts, "%zu quiet retest%s", retests, retests == 1 ? "" : "s");
    if (digest->acceptance->rails[0].passes > 1)
        sentence_add(&parts, "%u passes", digest->acceptance->rails[0].passes);
    if (verdict->elapsed_s > 0)
        sentence_add(&parts, "in %s", format_time(verdict->elapsed_s * 1e6).text);
    set_fact(facts, "coverage", &parts, ", ");
}

char *describe_typical(const struct digest *digest, int rail, int size)
{
    static const char *const ways[LEVELS] = {"", "within a leaf ", "between leaves ",
                                             "between pods ", "further "};
    const struct survey *survey = &digest->acceptance->rails[rail].survey;
    uint64_t bytes = digest->acceptance->readings.sizes[size];
    double line_mb_per_s = common_line_rate(digest->acceptance, rail);
    bool shown = shows_leaves(survey);
    struct names parts = {0};
    for (int level = LEVEL_LEAF; level < LEVELS && (shown || parts.count == 0); level++) {
        double time_us = survey->typical_us[size][level];
        if (time_us > 0 && bytes <= LATENCY_BYTES)
            sentence_add(&parts, "%s%s", shown ? ways[level] : "", format_time(time_us).text);
        else if (time_us > 0)
            sentence_add(&parts, "%s%s%s", shown ? ways[level] : "",
                         format_rate_in(digest->unit, (double)bytes / time_us).text,
                         format_share((double)bytes / time_us, line_mb_per_s,
                                      parts.count ? "" : OF_LINE_RATE)
                             .text);
    }
    char *text = names_join(&parts, ", ");
    names_free(&parts);
    return text;
}

/* One rail gets a line for each size, and several a line each, for the two sizes at the ends. */
static void note_typical(struct notes *facts, const struct digest *digest, int rail)
{
    const struct readings *readings = &digest->acceptance->readings;
    const char *name = rail_name(&digest->acceptance->run, rail);
    struct names parts = {0};
    for (int size = 0; size < readings->size_count; size++) {
        char *key = text_format("at %s", format_bytes(readings->sizes[size]).text);
        char *text = describe_typical(digest, rail, size);
        if (*text && !name)
            notes_set(facts, key, "%s", text);
        else if (*text && (size == readings_latency_size(readings) ||
                           size == readings_largest_size(readings)))
            sentence_add(&parts, "%s: %s", key, text);
        free(text);
        free(key);
    }
    if (name)
        set_fact(facts, name, &parts, "; ");
}

static void note_together(struct notes *facts, const struct digest *digest)
{
    struct range rates = {0};
    for (int host = 0; host < (int)digest->acceptance->readings.hosts.names.count; host++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            range_include(&rates, figures_on(digest->acceptance, RAIL_ALL, host).mb_per_s[end]);
    if (rates.most > 0)
        notes_set(facts, "all rails", "a host's adapters together carried %s %s",
                  format_range(rates, digest->unit.mb_per_s).text, digest->unit.name);
}

/* What the cuts of a level carried, over all rails. */
static struct range range_of_cuts(const struct acceptance *acceptance, int level)
{
    struct range range = {0};
    for (int rail = 0; rail < RAILS_MAX; rail++) {
        const struct survey *survey = &acceptance->rails[rail].survey;
        for (int node = 0; node < survey->tree.node_count; node++)
            for (int end = 0; survey->tree.nodes[node].level == level && end < 2; end++)
                range_include(&range, survey->cuts[node].mb_per_s[end]);
    }
    return range;
}

/* Each level's own oversubscription, as --blocking takes it; of several rails, the highest. */
static void note_uplinks(struct notes *facts, const struct digest *digest)
{
    static const char *const names[LEVELS] = {"", "a leaf", "a pod", "a group of pods", "all"};
    struct names rates = {0};
    struct names ratios = {0};
    double below = 1;
    for (int level = LEVEL_LEAF; level < LEVELS; level++) {
        struct range carried = range_of_cuts(digest->acceptance, level);
        if (carried.most > 0)
            sentence_add(&rates, "of %s carried %s %s", names[level],
                         format_range(carried, digest->unit.mb_per_s).text, digest->unit.name);
        double ratio = 0;
        for (int rail = 0; rail < RAILS_MAX; rail++)
            ratio = fmax(ratio, digest->acceptance->rails[rail].survey.oversubscription[level]);
        if (ratio > 0)
            sentence_add(&ratios, "%s%.1f:1 at %s",
                         ratios.count ? "" : "measured oversubscription ", fmax(ratio / below, 1),
                         names[level]);
        below = fmax(ratio, below);
    }
    set_fact(facts, "uplinks", &rates, ", ");
    set_fact(facts, "blocking", &ratios, ", ");
}

char *describe_line_rates(const struct digest *digest)
{
    const struct criteria *criteria = &digest->acceptance->criteria;
    double percent = 100 * criteria->tolerances.line_share;
    struct names parts = {0};
    for (size_t i = 0; i < criteria->line_rate_count; i++) {
        char *hosts = names_brief(&criteria->line_rates[i].hosts);
        sentence_add(&parts, "%.9g%% of a line rate of %.9g %s%s%s", percent,
                     criteria->line_rates[i].mb_per_s / digest->unit.mb_per_s, digest->unit.name,
                     *hosts ? " for " : "", hosts);
        free(hosts);
    }
    struct range own = range_of_line_rates(digest->acceptance, 0, NULL);
    if (parts.count == 0 && own.most > 0)
        sentence_add(&parts, "%.9g%% of the ports' own rate of %s %s", percent,
                     format_range(own, digest->unit.mb_per_s).text, digest->unit.name);
    char *text = names_join(&parts, ", ");
    names_free(&parts);
    return text;
}

char *describe_blocking(const struct digest *digest)
{
    static const char *const places[CUT_LEVELS] = {" at a leaf", " at a pod", " above"};
    const struct criteria *criteria = &digest->acceptance->criteria;
    int count = digest->acceptance->run.scope == SCOPE_HOST ? 0 : criteria->blocking_count;
    struct text_builder text;
    text_begin(&text);
    for (int i = 0; i < MIN(count, CUT_LEVELS); i++)
        fprintf(text.stream, "%sblocking of %g:1%s", i ? ", " : "", criteria->blocking[i],
                count == 1 ? "" : places[i]);
    return text_end(&text);
}

static void note_criteria(struct notes *facts, const struct digest *digest)
{
    const struct criteria *criteria = &digest->acceptance->criteria;
    const struct tolerances *tolerances = &criteria->tolerances;
    unsigned used = digest->acceptance->verdict.criteria;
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
    char *given[] = {describe_line_rates(digest), describe_blocking(digest)};
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        if (*given[i])
            names_add(&parts, given[i]);
        free(given[i]);
    }
    if (criteria->limits.count > 0)
        names_add(&parts, "limits");
    if (parts.count == 0)
        names_add(&parts, "none");
    set_fact(facts, "criteria", &parts, ", ");
}

/* In the unit of the result files; a bandwidth also in that of the findings. */
static void write_bound(FILE *stream, struct rate_unit unit, const struct limit *limit,
                        const char *words, double bound)
{
    if (isnan(bound))
        return;
    fprintf(stream, " %s %.9g %s", words, bound, limit_unit(limit));
    if (limit->value == VALUE_MB_PER_S && unit.mb_per_s != 1)
        fprintf(stream, " (%.9g %s)", bound / unit.mb_per_s, unit.name);
}

char *describe_limit(const struct digest *digest, const struct limit *limit)
{
    struct text_builder line;
    FILE *stream = text_begin(&line);
    fprintf(stream, "%s at %s:", point_value_names[limit->value], format_bytes(limit->bytes).text);
    write_bound(stream, digest->unit, limit, "at least", limit->minimum);
    write_bound(stream, digest->unit, limit, isnan(limit->minimum) ? "at most" : "and at most",
                limit->maximum);
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key])
            fprintf(stream, ", %s %s", curve_key_names[key], limit->keys[key]);
    if (limit->terms != TERMS_OPEN)
        fprintf(stream, ", in the terms of a %s", limit_terms_names[limit->terms]);
    return text_end(&line);
}

struct notes gather_facts(const struct digest *digest)
{
    struct notes facts = {0};
    if (digest->acceptance->verdict.passes > 0)
        note_coverage(&facts, digest);
    for (int rail = 0; rail < RAILS_MAX; rail++)
        if (digest->acceptance->rails[rail].passes > 0)
            note_typical(&facts, digest, rail);
    note_together(&facts, digest);
    note_uplinks(&facts, digest);
    note_criteria(&facts, digest);
    const struct limits *limits = &digest->acceptance->criteria.limits;
    for (size_t i = 0; i < limits->count; i++)
        *APPEND(facts.items, facts.count) =
            (struct note){text_copy("limit"), describe_limit(digest, &limits->items[i])};
    return facts;
}
