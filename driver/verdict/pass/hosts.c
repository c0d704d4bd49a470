/* Each host's sending and receiving, judged on its best reading. */
#include <math.h>

#include "base/memory.h"
#include "verdict/pass/ends.h"

/* Latency depends on the way, so only that within the leaf is the host's own. */
static enum among own_partners(const struct pairs *pairs)
{
    return pairs->latency ? MATES : ANYONE;
}

/* Hosts that seem equally slow may share a small leaf or a fault on the way out of it, which only
 * meeting each other shows. */
static bool has_met_its_like(struct pairs *pairs, int host, enum end end)
{
    int met = 0;
    int next = -1;
    for (int other = 0; other < pairs->hosts; other++) {
        double ratio = pairs->ends[other][!end].time_us / pairs->ends[host][end].time_us;
        if (other == host || fabs(log(ratio)) > log(HOP_CLASS_WIDTH) ||
            !is_present(pairs->pass, other) || share_machine(pairs->pass, host, other))
            continue;
        const struct cell *cell = end_cell(pairs, host, end, other);
        if (pairs->latency ? cell->time_us > 0 : cell->quiet)
            met++;
        else if (next < 0 ||
                 tree_level(pairs->tree, host, other) < tree_level(pairs->tree, host, next))
            next = other;
    }
    if (next < 0 || met >= WITNESSES + pairs->latency * SAMPLES_A_HOST)
        return true;
    plan_retest(pairs->pass, (struct retest){host, next, .of_host = true}, true);
    return false;
}

/* Among few pairs, a host may only seem late for being on another leaf than its partners. A late
 * one is also later than they are to the farthest host that they have met. */
static bool is_late_throughout(struct pairs *pairs, int host, int partner, struct finding *finding)
{
    struct pass *pass = pairs->pass;
    int far = -1;
    float far_us = 0;
    for (int near = 0; near < pairs->hosts; near++) {
        float near_us = end_cell(pairs, host, SENDER, near)->time_us;
        bool nearest = near_us > 0 && near_us <= HOP_CLASS_NOISE * finding->measured &&
                       are_mates(pairs, host, near);
        for (int other = 0; nearest && other < pairs->hosts; other++)
            if (other != host && !share_machine(pass, host, other) &&
                end_cell(pairs, near, SENDER, other)->time_us > HOP_CLASS_WIDTH * far_us &&
                pairs->ends[other][SENDER].time_us <= pairs->ends[host][SENDER].standard.limit_us) {
                partner = near;
                far = other;
                far_us = end_cell(pairs, near, SENDER, other)->time_us;
            }
    }
    if (far < 0)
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
        plan_retest(pairs->pass, (struct retest){partner, third}, pairs->pass->owes_retests);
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
        is_way_narrow(pairs, host, end, partner)) {
        if (standard.criterion == CRITERION_LINE_RATE)
            sentence_add(
                &pass->verdict->gaps,
                "%s is alone on its leaf, and the uplinks are too narrow to show its line rate",
                pass->names[host]);
        return;
    }
    struct evidence evidence;
    if (!confirm(pairs, host, end, standard.limit_us, fails, &evidence))
        return;

    struct finding finding = finding_of_time(pairs, own->time_us, standard);
    if (pairs->latency && !pass->all_pairs && standard.criterion == CRITERION_PEERS &&
        !pass->topology->cabled && !pass->as_found &&
        !(has_met_its_like(pairs, host, end) && is_late_throughout(pairs, host, partner, &finding)))
        return;
    if (!pairs->latency && !evidence.has_mate && !pass->as_found &&
        !has_met_its_like(pairs, host, end))
        return;
    bool judged = run_judges(pass->run, pass->names[host]);
    finding.severity = fails && judged ? SEVERITY_FAIL : SEVERITY_WARN;
    finding.ways = pairs->latency ? 0 : 1U << end;
    /* In a torus or the like, a host that is one hop late may have a switch to itself. */
    if (pairs->latency && !pass->survey->fits && pass->survey->source != TREE_LISTED &&
        fabs(log(own->time_us / best_us(pairs, partner, SENDER, OTHER_LEAVES))) <
            log(HOP_CLASS_NOISE * HOP_CLASS_NOISE))
        finding.severity = SEVERITY_WARN;
    const struct node *leaf = tree_node(pass->tree, LEVEL_LEAF, host);
    int alike = 0;
    for (int i = 0; i < leaf->count; i++)
        alike += pass->rate_of[leaf->hosts[i]] == pass->rate_of[host];
    if (evidence.has_mate || (evidence.witnesses > 0 && alike < SWITCH_HOSTS_LEAST &&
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
        finding.detail = text_copy("no host on the leaf has been faster, so it may be the hosts, "
                                   "the switch or its cables");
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
            struct estimate_of_end *own = &pairs->ends[host_at(row, end)][end];
            if ((pairs->latency && !are_mates(pairs, row->src, row->dst)) ||
                share_machine(pairs->pass, row->src, row->dst))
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
