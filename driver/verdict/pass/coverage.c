/* What a pass did not measure, and the criteria that it could not apply. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/hostlist.h"
#include "verdict/pass/pass.h"

/* Half a round trip is the same both ways. */
void note_coverage(const struct pairs *pairs, struct coverage *coverage)
{
    for (int host = 0; host < pairs->hosts; host++) {
        bool tried[2] = {false, false};
        for (int other = 0; other < pairs->hosts; other++) {
            bool out = cell_of(pairs, host, other)->time_us > 0;
            bool in = cell_of(pairs, other, host)->time_us > 0;
            tried[SENDER] |= out || (in && pairs->latency);
            tried[RECEIVER] |= in || (out && pairs->latency);
            coverage->lacking[(size_t)host * pairs->hosts + other] |=
                pairs->latency ? !(out || in) : !(out && in);
        }
        coverage->untried[host] |= !tried[SENDER] || !tried[RECEIVER];
    }
}

static void report_untried(struct pass *pass, const bool *untried)
{
    const struct run *run = pass->run;
    int *chosen = allocate(pass->hosts, sizeof *chosen);
    int count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (untried[host] && run_judges(run, pass->names[host]))
            chosen[count++] = host;
    char *names = roster_brief(pass->roster, chosen, count);
    if (count > 0)
        sentence_add(&pass->verdict->gaps, "not measured both ways at every size: %s", names);
    free(names);
    free(chosen);
}

/* Names the hosts that a criterion leaves out. That of --host must not be among them. */
static void remark_on_hosts(struct pass *pass, const char *text,
                            bool (*lacks)(const struct pass *pass, int host))
{
    int *chosen = allocate(pass->hosts, sizeof *chosen);
    int count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (lacks(pass, host))
            chosen[count++] = host;
    char *names = roster_brief(pass->roster, chosen, count);
    if (count > 0)
        sentence_add(&pass->verdict->remarks, "%s: %s.", text, names);
    if (pass->run->scope == SCOPE_HOST && !pass->as_found &&
        lacks(pass, roster_find(pass->roster, pass->run->focus)))
        sentence_add(&pass->verdict->gaps, "a line rate or baseline was given, but not for %s",
                     pass->run->focus);
    free(names);
    free(chosen);
}

static bool lacks_baseline(const struct pass *pass, int host)
{
    return !baseline_find(pass->baseline, pass->names[host]);
}

static bool lacks_line_rate(const struct pass *pass, int host)
{
    return pass->rate_of[host] == (int)pass->criteria->line_rate_count;
}

static void report_line_rates(struct pass *pass)
{
    const struct criteria *criteria = pass->criteria;
    int size = readings_largest_size(pass->readings);
    remark_on_hosts(pass, "Without a line rate", lacks_line_rate);
    if (size < 0)
        sentence_add(&pass->verdict->gaps, "there is a line rate, but no bandwidth was measured");
    if (pass->run->format == 1 && criteria->tolerances.line_share <= 0.01)
        sentence_add(&pass->verdict->gaps,
                     "the run took its --line-share for %g%%; give the share that was meant",
                     100 * criteria->tolerances.line_share);
    for (size_t rate = 0; rate < criteria->line_rate_count; rate++) {
        bool applied = criteria->line_rates[rate].hosts.count == 0;
        for (int host = 0; host < pass->hosts; host++)
            applied |= pass->rate_of[host] == (int)rate;
        if (!applied)
            sentence_add(&pass->verdict->gaps, "--line-rate %s lists none of these hosts",
                         pass->run->line_rates.items[rate]);
    }
    int faster = 0;
    for (int host = 0; size >= 0 && host < pass->hosts; host++)
        faster += !lacks_line_rate(pass, host) &&
                  host_mb_per_s(pass, host, SENDER) * (1 - criteria->tolerances.bandwidth) >
                      criteria->line_rates[pass->rate_of[host]].mb_per_s;
    if (faster > 1)
        sentence_add(&pass->verdict->remarks,
                     "Hosts are faster than their line rate: it is too low, or the traffic took "
                     "another network.");
}

static void report_limits(struct pass *pass)
{
    const struct criteria *criteria = pass->criteria;
    struct verdict *verdict = pass->verdict;
    if (criteria->limits.doubt)
        sentence_add(&verdict->gaps, "%s, and give the file with --limits", criteria->limits.doubt);
    for (size_t i = 0; i < criteria->limits.unread_columns.count; i++)
        sentence_add(&verdict->remarks, "The column \"%s\" of the limits was not read.",
                     criteria->limits.unread_columns.items[i]);
    for (size_t i = 0; i < criteria->limits.count; i++) {
        const struct limit *limit = &criteria->limits.items[i];
        if (!limit_suits_links(limit) || readings_find_size(pass->readings, limit->bytes) < 0)
            sentence_add(&verdict->gaps, "%s at %s has a limit, but %s",
                         point_value_names[limit->value], format_bytes(limit->bytes).text,
                         limit_suits_links(limit) ? "was not measured"
                         : strstr(limit->keys[KEY_OPTIONS], OPTION_MEMORY)
                             ? "it is for another --memory"
                             : "only a sweep can meet it");
    }
}

static void remark_on_missing_hosts(struct pass *pass)
{
    const struct baseline *baseline = pass->baseline;
    int count = (int)baseline->index.hosts.names.count;
    bool *here = allocate(count, sizeof *here);
    for (int host = 0; host < pass->hosts; host++) {
        const struct baseline_host *before = baseline_find(baseline, pass->names[host]);
        if (before)
            here[before - baseline->hosts] = true;
    }
    struct names missing = {0};
    for (int host = 0; host < count; host++)
        if (!here[host])
            names_add(&missing, baseline->index.hosts.names.items[host]);
    names_sort(&missing);
    char *list = hostlist_compress(&missing);
    if (missing.count > 0)
        sentence_add(&pass->verdict->remarks, "In the baseline, but not in this run: %s.", list);
    free(list);
    names_free(&missing);
    free(here);
}

static void report_failed_baseline(struct pass *pass)
{
    sentence_add(&pass->verdict->remarks,
                 "The baseline did not pass, so its criteria hold where none was given, and its "
                 "slow figures count as what they should have been.");
    const struct names *needs = &pass->run->needs;
    bool one_host = pass->run->scope == SCOPE_HOST;
    bool all_rated = true;
    for (int host = 0; host < pass->hosts; host++)
        all_rated &= !lacks_line_rate(pass, host);
    const struct {
        const char *need;
        bool met;
        const char *text;
    } means[] = {
        {NEEDS_CABLING, pass->topology->cabled,
         "what ibnetdiscover showed; give its present output as --topology"},
        {NEEDS_ROUTES, one_host || pass->topology->routed,
         "a cable, which it takes --routes to clear"},
        {NEEDS_PAIRS, one_host || pass->all_pairs, "more than hosts, which a screen cannot clear"},
        {NEEDS_LOADS, one_host || pass->verdict->rows[PHASE_LOAD] > 0,
         "uplinks under load, and they were not loaded"},
        {NEEDS_LINE_RATES, one_host || all_rated, "a line rate, and some hosts now have none"},
    };
    for (size_t i = 0; i < COUNT_OF(means); i++)
        if (!means[i].met && names_find(needs, means[i].need) >= 0)
            sentence_add(&pass->verdict->gaps, "the baseline failed on %s", means[i].text);
    uint64_t bytes;
    for (size_t i = 0; i < needs->count; i++)
        if (parse_size(needs->items[i], &bytes, &(struct problem){0}) &&
            readings_find_size(pass->readings, bytes) < 0)
            sentence_add(&pass->verdict->gaps, "the baseline failed at %s, which was not measured",
                         format_bytes(bytes).text);
}

static void report_unused_criteria(struct pass *pass)
{
    const struct criteria *criteria = pass->criteria;
    struct verdict *verdict = pass->verdict;
    report_limits(pass);
    if (criteria->topology.routed && pass->tree->depth > LEVEL_LEAF &&
        pass->survey->cable_count == 0 && pass->readings->count > 0 &&
        pass->run->scope != SCOPE_HOST)
        sentence_add(&verdict->gaps, "--routes gave the route of no pair between leaves");
    if (criteria->line_rate_count > 0)
        report_line_rates(pass);
    if (!pass->baseline->hosts)
        return;
    remark_on_hosts(pass, "Not in the baseline", lacks_baseline);
    remark_on_missing_hosts(pass);
    if (pass->run->baseline_failed)
        report_failed_baseline(pass);
    if (!(verdict->criteria & 1U << CRITERION_BASELINE))
        sentence_add(&verdict->gaps, "the baseline has no host and size in common with this run");
    bool bandwidth = readings_largest_size(pass->readings) < 0 || pass->run->format == 1;
    for (int size = 0; size < pass->readings->size_count; size++) {
        uint64_t bytes = pass->readings->sizes[size];
        if (readings_find_size(&pass->baseline->index, bytes) >= 0)
            bandwidth |= bytes > LATENCY_BYTES;
        else
            sentence_add(&verdict->remarks, "The baseline has nothing to compare with at %s.",
                         format_bytes(bytes).text);
    }
    if (!bandwidth)
        sentence_add(&verdict->gaps, "the baseline has no bandwidth at these --sizes");
}

/* By host: the last launch lacked it, or did not reach it. The caller frees them. */
static bool *find_absent(const struct pass *pass)
{
    bool *absent = allocate(pass->hosts, sizeof *absent);
    const struct names *lists[] = {&pass->run->absent, &pass->run->unreachable};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++) {
            char *name = entry_host(lists[list]->items[i]);
            int host = roster_find(pass->roster, name);
            if (host >= 0)
                absent[host] = true;
            free(name);
        }
    return absent;
}

static bool lacks_pair(const struct pass *pass, const struct coverage *coverage, int host,
                       int other)
{
    return other != host && coverage->lacking[(size_t)host * pass->hosts + other];
}

/* A pair that lacks an absent host says nothing of its other end. */
static void report_absent(struct pass *pass, const struct coverage *coverage, const bool *absent)
{
    int *chosen = allocate(pass->hosts, sizeof *chosen);
    int count = 0;
    size_t missing = 0;
    for (int host = 0; host < pass->hosts; host++) {
        bool missed = false;
        for (int other = 0; absent[host] && other < pass->hosts; other++) {
            bool lacking = lacks_pair(pass, coverage, host, other);
            missed |= lacking;
            missing += lacking && (!absent[other] || other < host);
        }
        if (missed)
            chosen[count++] = host;
    }
    char *names = roster_brief(pass->roster, chosen, count);
    if (count > 0)
        sentence_add(&pass->verdict->gaps, "%s %s absent, so %zu of %zu pairs were not measured",
                     names, count > 1 ? "were" : "was", missing, pass->survey->pair_count);
    free(names);
    free(chosen);
}

static void report_lacking(struct pass *pass, const struct coverage *coverage, const bool *absent)
{
    char *const *names = pass->names;
    int example = 0;
    int worst = 0;
    size_t most_lacking = 0;
    size_t ends = 0;
    for (int host = 0; host < pass->hosts; host++) {
        size_t lacking = 0;
        int partner = 0;
        for (int other = 0; !absent[host] && other < pass->hosts; other++)
            if (!absent[other] && lacks_pair(pass, coverage, host, other) && lacking++ == 0)
                partner = other;
        ends += lacking;
        if (lacking > most_lacking) {
            most_lacking = lacking;
            worst = host;
            example = partner;
        }
    }
    if (ends > 0)
        sentence_add(&pass->verdict->gaps,
                     "%zu of %zu pairs were not measured both ways at every size, %zu of them with "
                     "%s, such as %s and %s",
                     ends / 2, pass->survey->pair_count, most_lacking, names[worst], names[worst],
                     names[example]);
}

void report_coverage(struct pass *pass, const struct coverage *coverage)
{
    for (int host = 0; host < pass->hosts; host++)
        for (int other = 0; other < host; other++) {
            pass->survey->pair_count++;
            pass->survey->covered_count += !lacks_pair(pass, coverage, host, other);
        }
    /* A run that was ended before its first row has no host to point at. */
    bool begun = !pass->run->cause || pass->run->rows > 0 || pass->readings->count > 0;
    if (begun && pass->all_pairs && pass->survey->covered_count < pass->survey->pair_count) {
        bool *absent = find_absent(pass);
        report_absent(pass, coverage, absent);
        report_lacking(pass, coverage, absent);
        free(absent);
    }
    if (begun)
        report_untried(pass, coverage->untried);
    else
        sentence_add(&pass->verdict->gaps, "nothing was measured");
    report_unused_criteria(pass);
}
