/* Each host's sending and receiving, judged on its best reading. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass.h"

/* The cell in which `host` is that end. Half a round trip is the same both ways. */
static const struct cell *end_cell(const struct pairs *pairs, int host, enum end end, int partner)
{
    const struct cell *out = cell_of(pairs, host, partner);
    const struct cell *in = cell_of(pairs, partner, host);
    if (pairs->latency)
        return out->time_us > 0 && !(in->time_us > 0 && in->time_us < out->time_us) ? out : in;
    return end == SENDER ? out : in;
}

/* Leaves that were guessed from few latencies cannot then judge those. */
static bool are_mates(const struct pairs *pairs, int host, int other)
{
    return (pairs->latency && pairs->pass->survey->source == TREE_GUESSED &&
            !pairs->pass->criteria->baseline.hosts) ||
           tree_level(pairs->tree, host, other) == LEVEL_LEAF;
}

enum among {
    ANYONE,
    MATES,
    OTHER_LEAVES,
};

/* -1 if there is none. */
static int best_partner(const struct pairs *pairs, int host, enum end end, enum among among)
{
    int best = -1;
    float best_us = INFINITY;
    for (int partner = 0; partner < pairs->hosts; partner++) {
        float time_us = end_cell(pairs, host, end, partner)->time_us;
        if (time_us > 0 && time_us < best_us &&
            (among == ANYONE || are_mates(pairs, host, partner) == (among == MATES))) {
            best = partner;
            best_us = time_us;
        }
    }
    return best;
}

static double best_us(const struct pairs *pairs, int host, enum end end, enum among among)
{
    int partner = best_partner(pairs, host, end, among);
    return partner < 0 ? 0 : end_cell(pairs, host, end, partner)->time_us;
}

/* Latency depends on the way, so only that within the leaf is the host's own. */
static enum among own_partners(const struct pairs *pairs)
{
    return pairs->latency ? MATES : ANYONE;
}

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
        const struct baseline_host *before = baseline_find(baseline, pairs->pass->names[host]);
        int size = readings_find_size(&baseline->index, pairs->bytes);
        if (before && size >= 0 && before->time_us[size][end] > 0)
            times_us[found++] = before->time_us[size][end];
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
        time_us = earlier_us(pairs, &pass->criteria->baseline, 1, host, end);
    if (criterion == CRITERION_EARLIER_PASSES)
        time_us = earlier_us(pairs, input->history, input->history_count, host, end);
    time_us *= pairs->comparable;
    return (struct standard){time_us, time_us * pairs->fail_factor, criterion};
}

/* What the partners of a slow end have shown, and whom to try next. */
struct evidence {
    int retests;
    int witnesses; /* partners that are fast enough to show it slow */
    int tried;     /* of those */
    bool has_mate; /* among those */
    bool tried_mate;
    bool quiet;     /* with anyone */
    bool half_seen; /* a partner is fast the other way, and this way is missing from the table */
    int next;       /* -1 if nobody is there */
};

/* Whether a partner has been fast enough to show that a host's end is slower than this. */
static bool is_witness(const struct pairs *pairs, int partner, enum end end, double limit_us)
{
    double time_us = pairs->ends[partner][!end].time_us;
    return time_us > 0 && time_us <= limit_us;
}

static struct evidence weigh(const struct pairs *pairs, int host, enum end end, double limit_us)
{
    const struct pass *pass = pairs->pass;
    struct evidence evidence = {.next = -1};
    int any_retests = 0;
    int best_rank = INT32_MIN;
    for (int i = 1; i < pairs->hosts; i++) {
        int partner = (host + i) % pairs->hosts;
        const struct cell *cell = end_cell(pairs, host, end, partner);
        bool mate = are_mates(pairs, host, partner);
        if (pairs->latency && !mate)
            continue;
        bool witness = is_witness(pairs, partner, end, limit_us);
        int retests =
            cell->time_us > 0 ? retests_of(pairs, cell, pairs->ends[host][end].peers_us) : 0;
        any_retests += retests;
        evidence.quiet |= cell->quiet;
        double back_us = end_cell(pairs, host, !end, partner)->time_us;
        evidence.half_seen |= cell->time_us == 0 && back_us > 0 && back_us <= limit_us;
        evidence.witnesses += witness;
        evidence.retests += witness * retests;
        evidence.tried += witness && (retests > 0 || (cell->quiet && !pass->all_pairs));
        evidence.has_mate |= witness && mate;
        evidence.tried_mate |= witness && mate && retests > 0;
        /* A witness, on its own leaf at first; else one of its generation; then the least tried. */
        int rank = 64 * (witness + (witness && mate && !evidence.tried_mate)) +
                   32 * (!witness && pass->rate_of[partner] == pass->rate_of[host]) - 2 * retests +
                   mate;
        if (is_present(pass, partner) && rank > best_rank) {
            best_rank = rank;
            evidence.next = partner;
        }
    }
    evidence.retests = evidence.witnesses > 0 ? evidence.retests : any_retests;
    return evidence;
}

/* True once an end is proven slower than `limit_us`; until then it is planned. */
static bool confirm(struct pairs *pairs, int host, enum end end, double limit_us, bool gap,
                    struct evidence *evidence)
{
    struct pass *pass = pairs->pass;
    *evidence = weigh(pairs, host, end, limit_us);
    bool blind =
        !pass->as_found && pairs->comparable &&
        (pairs->latency ? pass->survey->source == TREE_GUESSED
                        : !pass->leaves_known && pairs->ends[host][SENDER].time_us <= limit_us);
    if (blind && evidence->tried < fmin(BLIND_WITNESSES, evidence->witnesses)) {
        /* As many again, since the next may be the one that clears it. */
        int step = scrambling_step(pairs->hosts);
        for (int i = 1, left = evidence->tried + 1; i < pairs->hosts && left > 0; i++) {
            int partner = (host + i * step) % pairs->hosts;
            if (is_witness(pairs, partner, end, limit_us) &&
                (!pairs->latency || are_mates(pairs, host, partner)) &&
                !end_cell(pairs, host, end, partner)->quiet && left--)
                plan_retest(pass, (struct retest){host, partner}, gap);
        }
        return false;
    }
    const struct estimate_of_end *own = &pairs->ends[host][end];
    bool lasting = own->last_s - own->first_s >= retest_span_s(pass->run) ||
                   is_final(pairs, own->time_us, own->peers_us, true);
    if (lasting && evidence->retests >= RETESTS && !evidence->half_seen &&
        evidence->tried_mate == evidence->has_mate &&
        evidence->tried >= fmin(WITNESSES, evidence->witnesses))
        return true;
    if (evidence->next >= 0)
        plan_retest(pass,
                    (struct retest){host, evidence->next, evidence->retests, evidence->quiet, true},
                    gap);
    return false;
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
                            !pass->as_found);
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

static void set_standards(struct pairs *pairs, int rate)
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

/* Among few pairs, a host may only seem late for being on another leaf than its partners. A late
 * one is also later than they are to the farthest host that they have met. */
static bool is_late_throughout(struct pairs *pairs, int host, int partner, struct finding *finding)
{
    struct pass *pass = pairs->pass;
    int far = -1;
    for (int other = 0; other < pairs->hosts; other++)
        if (other != host &&
            pairs->ends[other][SENDER].time_us <= pairs->ends[host][SENDER].standard.limit_us &&
            end_cell(pairs, partner, SENDER, other)->time_us >
                (far < 0 ? 0 : end_cell(pairs, partner, SENDER, far)->time_us))
            far = other;
    if (far < 0 || pass->topology->cabled || pass->as_found)
        return true;
    const struct cell *cells[] = {end_cell(pairs, host, SENDER, far),
                                  end_cell(pairs, partner, SENDER, far)};
    for (int i = 0; i < 2; i++)
        if (cells[i]->retests < WITNESSES) {
            plan_retest(pass, (struct retest){i ? partner : host, far, cells[i]->retests, true},
                        true);
            return false;
        }
    double excess_us = finding->measured - finding->expected;
    bool listed = pass->survey->source == TREE_LISTED;
    double noise_us = listed * (HOP_CLASS_NOISE - 1) * cells[1]->time_us;
    if (cells[0]->time_us - cells[1]->time_us + noise_us >= excess_us / 2)
        return true;
    if (listed)
        report_hosts(
            pass,
            (struct finding){SEVERITY_WARN, .metric = METRIC_TOPOLOGY,
                             .detail = text_copy("it measures as on another leaf than the topology "
                                                 "says; correct the file or the cabling")},
            KIND_HOST, &host, 1);
    return false;
}

/* A host that is alone on its leaf is no faster than the uplinks. Those are as narrow for others
 * if its partner, on quiet cables, does no better with a third leaf. */
static bool is_way_narrow(struct pairs *pairs, int host, enum end end, int partner)
{
    int third = -1;
    float third_us = INFINITY;
    for (int other = 0; other < pairs->hosts; other++) {
        float time_us = end_cell(pairs, partner, !end, other)->time_us;
        if (other != host && time_us > 0 && time_us < third_us &&
            !are_mates(pairs, partner, other)) {
            third = other;
            third_us = time_us;
        }
    }
    if (third < 0 || third_us * pairs->warning_factor < pairs->ends[host][end].time_us)
        return false;
    if (!end_cell(pairs, partner, !end, third)->quiet)
        plan_retest(pairs->pass, (struct retest){partner, third}, !pairs->pass->as_found);
    return true;
}

/* Only a mate can tell a host from its leaf's cables. Without one, a host that also sends slowly
 * is still at fault, since what it sends takes all the cables. */
static void judge_end(struct pairs *pairs, int host, enum end end)
{
    struct pass *pass = pairs->pass;
    struct estimate_of_end *own = &pairs->ends[host][end];
    const struct estimate_of_end *sending = &pairs->ends[host][SENDER];
    int partner = best_partner(pairs, host, end, own_partners(pairs));
    if (partner < 0)
        return;
    double time_us =
        own->time_us - allowance_us(pairs, tree_level(pass->tree, host, partner), own->peers_us);
    bool fails = time_us > own->standard.limit_us;
    struct standard standard = fails ? own->standard : own->warning;
    if (time_us <= standard.limit_us)
        return;
    pass->plan->sound[host] &= !fails;
    if (tree_node(pass->tree, LEVEL_LEAF, host)->count == 1 && !pairs->latency &&
        is_way_narrow(pairs, host, end, partner))
        return;
    struct evidence evidence;
    if (!confirm(pairs, host, end, standard.limit_us, fails, &evidence))
        return;

    struct finding finding = finding_of_time(pairs, own->time_us, standard);
    if (pairs->latency && !pass->all_pairs && standard.criterion == CRITERION_PEERS &&
        !is_late_throughout(pairs, host, partner, &finding))
        return;
    finding.severity = fails ? SEVERITY_FAIL : SEVERITY_WARN;
    finding.ways = pairs->latency ? 0 : 1U << end;
    /* In a torus or the like, a host that is one hop late may have a switch to itself. */
    if (pairs->latency && !pass->survey->fits && pass->survey->source != TREE_LISTED &&
        fabs(log(own->time_us / best_us(pairs, partner, SENDER, OTHER_LEAVES))) <
            log(HOP_CLASS_NOISE * HOP_CLASS_NOISE))
        finding.severity = SEVERITY_WARN;
    const struct node *leaf = tree_node(pass->tree, LEVEL_LEAF, host);
    if (evidence.has_mate || (evidence.witnesses > 0 && leaf->count < SWITCH_HOSTS_LEAST &&
                              sending->time_us > sending->standard.limit_us)) {
        report_hosts(pass, finding, KIND_HOST, &host, 1);
    } else if (pairs->latency ? leaf->count == 2 && pass->survey->source == TREE_LISTED
                              : evidence.witnesses == 0) {
        finding.ways = 0;
        report_hosts(pass, finding, KIND_LINK, (int[]){host, partner}, 2);
    } else {
        /* Hosts that only seem to be mates are as late as their real way. */
        if (pairs->latency && pass->survey->source != TREE_LISTED)
            finding.severity = SEVERITY_WARN;
        finding.detail = text_copy("no sound host shares the leaf, so it may be the hosts, the "
                                   "switch or its cables");
        report_node(pass, finding, pass->tree->node_of[LEVEL_LEAF][host]);
    }
}

/* In a soak test a host can turn slow after its best reading, so once it has been retested only
 * the retests count. */
static void note_retests(struct pairs *pairs)
{
    const struct readings *readings = pairs->pass->readings;
    bool soak = pairs->pass->run->duration_s > 0 && !pairs->pass->as_found;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        for (enum end end = SENDER;
             row->phase == PHASE_RETEST && row->size == pairs->size && end <= RECEIVER; end++) {
            struct estimate_of_end *own = &pairs->ends[end == SENDER ? row->src : row->dst][end];
            if (pairs->latency && !are_mates(pairs, row->src, row->dst))
                continue;
            if (soak)
                own->time_us =
                    isinf(own->first_s) ? row->time_us : fmin(own->time_us, row->time_us);
            own->first_s = fmin(own->first_s, row->elapsed_s);
            own->last_s = row->elapsed_s;
        }
}

void judge_hosts(struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    double least_us;
    limits_on_time(&pass->criteria->limits, pairs->bytes, &least_us, &pairs->limit_us);
    pairs->limit_us *= 1 + ROUNDING;
    for (int host = 0; host < pairs->hosts; host++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            pairs->ends[host][end] = (struct estimate_of_end){
                best_us(pairs, host, end, own_partners(pairs)), .standard = {0, INFINITY},
                .warning = {0, INFINITY}, .first_s = INFINITY};
    note_retests(pairs);
    for (int rate = 0; rate <= (int)pass->criteria->line_rate_count; rate++)
        set_standards(pairs, rate);
    for (int host = 0; host < pairs->hosts; host++)
        for (enum end end = SENDER; end <= (pairs->latency ? SENDER : RECEIVER); end++) {
            judge_end(pairs, host, end);
            if (pairs->comparable)
                pass->estimates->hosts[host].time_us[pairs->size][end] =
                    pass->estimates->hosts[host].time_us[pairs->size][RECEIVER] =
                        (float)pairs->ends[host][end].time_us;
        }
}
