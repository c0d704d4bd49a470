/* What each host is held to, and whether the typical one meets that. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/ends.h"

/* The best times of the hosts with this line rate, in order. The caller frees them. */
static double *sorted_bests(const struct pairs *pairs, int rate, size_t *count)
{
    double *times_us = allocate(2 * (size_t)pairs->hosts, sizeof *times_us);
    *count = 0;
    for (int host = 0; host < pairs->hosts; host++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            if (pairs->pass->rate_of[host] == rate && pairs->ends[host][end].time_us > 0)
                times_us[(*count)++] = pairs->ends[host][end].time_us;
    sort_values(times_us, *count);
    return times_us;
}

/* A host whose mates are all late seems late too, but it is nearer than they to the rest. */
static void clear_mates_of_late_hosts(struct pairs *pairs, int host)
{
    struct estimate_of_end *own = pairs->ends[host];
    double excess_us = own->time_us - own->peers_us;
    if (own->time_us <= own->peers_us * pairs->warning_factor)
        return;
    double own_far_us = best_us(pairs, host, SENDER, OTHER_LEAVES);
    double mate_far_us =
        best_us(pairs, best_partner(pairs, host, SENDER, MATES), SENDER, OTHER_LEAVES);
    if (own_far_us > 0 && fabs(mate_far_us - own_far_us - excess_us) < excess_us / 2)
        own[SENDER].time_us = own[RECEIVER].time_us = own->peers_us;
}

/* The median over baselines, the slower of two; 0 if none has the host at this size. */
static double earlier_us(const struct pairs *pairs, const struct baseline *baselines, int count,
                         int host, enum end end)
{
    double times_us[HISTORY_PASSES];
    size_t found = 0;
    for (const struct baseline *baseline = baselines; baseline < baselines + count; baseline++) {
        double time_us = baseline_time_us(baseline, pairs->pass->names[host], pairs->bytes, end);
        if (time_us > 0)
            times_us[found++] = time_us;
    }
    sort_values(times_us, found);
    return found ? times_us[found / 2] : 0;
}

/* A host cannot show more than the fastest other can take. 0 if it has no line rate. */
static double line_mb_per_s(const struct pass *pass, int host)
{
    const struct criteria *criteria = pass->criteria;
    if (pass->rate_of[host] == (int)criteria->line_rate_count)
        return 0;
    double own = criteria->line_rates[pass->rate_of[host]].mb_per_s;
    double others = 0;
    for (int other = 0; others < own && other < pass->hosts; other++)
        if (other != host)
            others = pass->rate_of[other] == (int)criteria->line_rate_count
                         ? own
                         : fmax(others, criteria->line_rates[pass->rate_of[other]].mb_per_s);
    if (others < own)
        sentence_add(&pass->verdict->remarks,
                     "No other host is as fast as %s, so it was held to %s.", pass->names[host],
                     format_bit_rate(others).text);
    return fmin(own, others);
}

/* All zero where the criterion has nothing to say. */
static struct standard standard_of(const struct pairs *pairs, enum criterion criterion, int host,
                                   enum end end)
{
    const struct pass *pass = pairs->pass;
    const struct verdict_input *input = pass->input;
    double time_us = 0;
    if (criterion == CRITERION_LIMITS && isfinite(pairs->limit_us))
        return (struct standard){pairs->limit_us, pairs->limit_us, criterion};
    if (criterion == CRITERION_LINE_RATE && pairs->size == readings_largest_size(pass->readings)) {
        double rate = line_mb_per_s(pass, host) * pass->criteria->tolerances.line_share;
        time_us = rate > 0 ? (double)pairs->bytes / rate : 0;
        return (struct standard){time_us, time_us * (1 + ROUNDING), criterion};
    }
    if (criterion == CRITERION_PEERS && pairs->hosts >= PEERS_LEAST)
        time_us = pairs->ends[host][end].peers_us;
    if (criterion == CRITERION_BASELINE)
        time_us = earlier_us(pairs, pass->baseline, 1, host, end);
    if (criterion == CRITERION_EARLIER_PASSES)
        time_us = earlier_us(pairs, input->history, input->history_count, host, end);
    time_us *= pairs->comparable;
    return (struct standard){time_us, time_us * pairs->fail_factor, criterion};
}

/* Holds the ends of one generation to a criterion. If the typical one misses it, the fault is what
 * they share, and a host is then only held to the change that all have seen. */
static void apply(struct pairs *pairs, int rate, enum criterion criterion)
{
    struct pass *pass = pairs->pass;
    struct held {
        int host;
        enum end end;
        struct standard standard;
    } *held = allocate(2 * (size_t)pairs->hosts, sizeof *held);
    double *ratios = allocate(2 * (size_t)pairs->hosts, sizeof *ratios);
    size_t count = 0;
    for (int host = 0; host < pairs->hosts; host++)
        for (enum end end = SENDER; pass->rate_of[host] == rate && end <= RECEIVER; end++) {
            struct standard standard = standard_of(pairs, criterion, host, end);
            if (standard.expected_us > 0 && pairs->ends[host][end].time_us > 0) {
                ratios[count] = pairs->ends[host][end].time_us / standard.expected_us;
                held[count++] = (struct held){host, end, standard};
            }
        }
    pass->verdict->criteria |= (count > 0) << criterion;
    bool relative = criterion != CRITERION_LINE_RATE && criterion != CRITERION_LIMITS;
    double shared = percentile_of(ratios, count, 0.5);
    bool typical = count >= 2 * (size_t)fmin(PEERS_LEAST, pairs->hosts);
    bool missed = typical && shared * held->standard.expected_us > held->standard.limit_us;
    bool drifted = missed || (typical && relative && shared > pairs->warning_factor);

    size_t proven = 0;
    size_t planned = pass->plan->retest_count;
    for (struct held *at = held; at < held + count; at++) {
        struct estimate_of_end *own = &pairs->ends[at->host][at->end];
        double bar_us =
            missed ? at->standard.limit_us : at->standard.expected_us * pairs->warning_factor;
        if (drifted && own->time_us > bar_us)
            proven += confirm(pairs, at->host, at->end, bar_us, false, &(struct evidence){0});
        if (missed && !relative)
            continue;
        at->standard.limit_us *= missed ? shared : 1;
        if (at->standard.limit_us < own->standard.limit_us)
            own->standard = at->standard;
        at->standard.limit_us = at->standard.expected_us * pairs->warning_factor;
        if (relative && !drifted && at->standard.limit_us < own->warning.limit_us)
            own->warning = at->standard;
    }
    if (drifted && (double)proven >= fmin(2 * PEERS_LEAST, (double)count / 2)) {
        pass->plan->retest_count = planned;
        struct finding finding =
            finding_of_time(pairs, shared * held->standard.expected_us, held->standard);
        finding.severity = missed ? SEVERITY_FAIL : SEVERITY_WARN;
        finding.detail =
            text_format("this is the typical host%s",
                        pass->criteria->line_rate_count > 1 ? " of those with its line rate" : "");
        report_hosts(pass, finding, KIND_FABRIC, NULL, 0);
    } else if (missed) {
        sentence_add(&pass->verdict->gaps, "most hosts were slow, and have not been retested");
    }
    if (missed && criterion == CRITERION_LIMITS)
        pairs->limit_us = INFINITY;
    free(ratios);
    free(held);
}

/* The median is no standard if most hosts are slow, or were measured only under load. The fastest
 * few give that away. */
static void compare_with_fastest(struct pairs *pairs, int rate, double fast_us, double typical_us)
{
    struct pass *pass = pairs->pass;
    double limit_us = fast_us * pairs->fail_factor;
    if (pairs->latency || pass->run->per_rank || typical_us <= limit_us)
        return;
    size_t planned = pass->plan->retest_count;
    for (int host = 0; host < pairs->hosts; host++)
        for (enum end end = SENDER; pass->rate_of[host] == rate && end <= RECEIVER; end++) {
            struct evidence evidence = weigh(pairs, host, end, limit_us);
            if (pairs->ends[host][end].time_us > limit_us && !evidence.quiet && evidence.next >= 0)
                plan_retest(pass, (struct retest){host, evidence.next, .of_host = true},
                            pass->owes_retests);
        }
    if (pass->plan->retest_count > planned)
        return;
    struct finding finding =
        finding_of_time(pairs, typical_us, (struct standard){fast_us, 0, CRITERION_PEERS});
    finding.severity = SEVERITY_WARN;
    finding.detail = text_copy("most hosts are this much slower than the fastest few; if they are "
                               "of two generations, give each its --line-rate");
    report_hosts(pass, finding, KIND_FABRIC, NULL, 0);
}

void set_standards(struct pairs *pairs, int rate)
{
    size_t count;
    double *bests_us = sorted_bests(pairs, rate, &count);
    double typical_us = percentile_of(bests_us, count, 0.5);
    for (int host = 0; count > 0 && host < pairs->hosts; host++) {
        if (pairs->pass->rate_of[host] != rate)
            continue;
        pairs->ends[host][SENDER].peers_us = pairs->ends[host][RECEIVER].peers_us = typical_us;
        if (pairs->latency && pairs->comparable)
            clear_mates_of_late_hosts(pairs, host);
    }
    if (count > 2 * PEERS_LEAST)
        compare_with_fastest(pairs, rate, bests_us[PEERS_LEAST], typical_us);
    free(bests_us);
    for (enum criterion criterion = CRITERION_PEERS;
         count > 0 && criterion <= CRITERION_EARLIER_PASSES; criterion++)
        apply(pairs, rate, criterion);
}

static bool is_named(const char *subject, const char *host)
{
    size_t length = strlen(host);
    for (const char *at = subject; (at = strstr(at, host)); at++)
        if ((at == subject || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool has_failed(const struct pairs *pairs, int host)
{
    const struct findings *findings = &pairs->pass->verdict->findings;
    for (const struct finding *finding = findings->items;
         finding < findings->items + findings->count; finding++)
        if (finding->severity == SEVERITY_FAIL && finding->bytes == pairs->bytes &&
            (finding->kind == KIND_FABRIC || is_named(finding->subject, pairs->pass->names[host])))
            return true;
    return false;
}

void note_due_times(const struct pairs *pairs)
{
    static const enum criterion relative[] = {CRITERION_PEERS, CRITERION_BASELINE,
                                              CRITERION_EARLIER_PASSES};
    struct pass *pass = pairs->pass;
    bool fails = false;
    for (int host = 0; host < pairs->hosts; host++) {
        bool failed = has_failed(pairs, host);
        fails |= failed;
        for (enum end end = SENDER; (failed || pass->retests_lacking) && end <= RECEIVER; end++)
            for (size_t i = 0; i < COUNT_OF(relative); i++) {
                struct standard standard = standard_of(pairs, relative[i], host, end);
                float *due_us = &pass->due_us[host][pairs->size][end];
                if (standard.expected_us > 0 &&
                    pairs->ends[host][end].time_us > standard.limit_us &&
                    (*due_us == 0 || standard.expected_us < *due_us))
                    *due_us = (float)standard.expected_us;
            }
    }
    const struct baseline *baseline = pass->baseline;
    int size = readings_find_size(&baseline->index, pairs->bytes);
    float *far_us = &pass->estimates->far_us[pairs->size];
    if (fails && size >= 0 && baseline->far_us[size] > 0 &&
        *far_us > baseline->far_us[size] * pairs->fail_factor)
        *far_us = baseline->far_us[size];
}
