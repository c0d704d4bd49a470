/* What the uplinks carry under load. One pair cannot fill an uplink, so no retest shows these. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/grid.h"

#define ATTEMPTS 3
/* Figures this close are taken for the same. */
#define SAME 0.05
/* No luck in routing makes one uplink carry this much more than its like. */
#define WIDER 1.5

struct survey {
    struct verdict *verdict;
    const struct verdict_input *input;
    int size;
    uint64_t bytes;
    double flow_mb_per_s; /* of one pair between leaves */
};

/* A round counts for the leaf that has one end of every pair. Its flows finish at different times,
 * so their mean time gives the rate, where the sum of their rates would overstate it. */
static void add_uplink_round(const struct survey *survey, const struct reading *first,
                             const struct reading *end)
{
    const int *leaf_of = survey->verdict->leaves.leaf_of;
    int leaf = leaf_of[first->turn ? first->dst : first->src];
    int flows[2] = {0};
    double total_us[2] = {0};
    for (const struct reading *row = first; row < end; row++) {
        if (leaf_of[row->turn ? row->dst : row->src] != leaf ||
            leaf_of[row->src] == leaf_of[row->dst])
            return;
        flows[row->turn] += row->size == survey->size;
        total_us[row->turn] += row->size == survey->size ? row->time_us : 0;
    }
    if (flows[0] == 0 || flows[0] != flows[1])
        return;
    struct uplink *uplink = &survey->verdict->uplinks[leaf];
    uplink->attempts++;
    uplink->flows = MAX(uplink->flows, flows[0]);
    for (int turn = 0; turn < 2; turn++)
        uplink->mb_per_s[turn] = fmax(uplink->mb_per_s[turn],
                                      (double)survey->bytes * flows[0] * flows[0] / total_us[turn]);
}

static void read_rounds(const struct survey *survey)
{
    const struct readings *readings = survey->input->readings;
    double *rates = NULL;
    size_t count = 0;
    for (size_t first = 0, end; first < readings->count; first = end) {
        end = round_end(readings, first);
        if (readings->rows[first].phase == PHASE_UPLINK)
            add_uplink_round(survey, &readings->rows[first], &readings->rows[end]);
        if (readings->rows[first].phase != PHASE_PAIRS)
            continue;
        size_t senders = 0;
        double both_turns = 0;
        for (const struct reading *row = &readings->rows[first]; row < &readings->rows[end];
             row++) {
            senders += row->size == survey->size;
            both_turns += row->size == survey->size ? (double)survey->bytes / row->time_us : 0;
        }
        /* A round that a resumed run only completed says nothing of the whole fabric. */
        if (senders > 0 && 10 * (senders + 1) >= 9 * readings->hosts.count)
            *APPEND(rates, count) = both_turns / 2;
    }
    if (count > 0) {
        survey->verdict->median_round_mb_per_s = median_of(rates, count);
        survey->verdict->worst_round_mb_per_s = rates[0];
    }
    free(rates);
}

static double offered_mb_per_s(const struct survey *survey, const struct uplink *uplink)
{
    return uplink->flows * survey->flow_mb_per_s;
}

static bool is_full(const struct survey *survey, const struct uplink *uplink, enum end end)
{
    return uplink->mb_per_s[end] < (1 - SAME) * offered_mb_per_s(survey, uplink);
}

/* The median of the others, as far as this leaf's hosts could fill it. An uplink that was not full
 * counts only if it carried clearly more. Contention is no excuse if a leaf under the same load was
 * free of it, however many share it. NAN if none is comparable. */
static double expected_mb_per_s(const struct survey *survey, const struct uplink *uplink,
                                enum end end)
{
    const struct verdict *verdict = survey->verdict;
    double *rates = allocate(verdict->leaves.count, sizeof *rates);
    size_t count = 0;
    double least = 1 - survey->input->criteria->tolerances.bandwidth;
    double best_alike = 0;
    for (int leaf = 0; leaf < verdict->leaves.count; leaf++) {
        const struct uplink *other = &verdict->uplinks[leaf];
        if (other->flows == uplink->flows)
            best_alike = fmax(best_alike, other->mb_per_s[end]);
        if (other != uplink && other->flows > 0 &&
            (is_full(survey, other, end) || other->mb_per_s[end] * least > uplink->mb_per_s[end]))
            rates[count++] = other->mb_per_s[end];
    }
    sort_values(rates, count);
    double expected = count ? fmin(rates[count / 2], offered_mb_per_s(survey, uplink)) : NAN;
    free(rates);
    return best_alike > WIDER * fmax(expected, uplink->mb_per_s[end]) ? best_alike : expected;
}

/* A smaller leaf may have been given fewer cables. Half the rate for half the hosts is also what a
 * lost cable looks like, so that takes another small leaf to be believed. */
static bool is_in_proportion(const struct survey *survey, const struct uplink *uplink, enum end end,
                             double expected)
{
    const struct verdict *verdict = survey->verdict;
    double per_flow = uplink->mb_per_s[end] / uplink->flows;
    int larger = 0;
    int smaller = 0;
    int doubled = 0;
    for (int leaf = 0; leaf < verdict->leaves.count; leaf++) {
        const struct uplink *other = &verdict->uplinks[leaf];
        if (other == uplink || other->flows == 0 ||
            fabs(other->mb_per_s[end] / other->flows / per_flow - 1) > SAME)
            continue;
        bool reaches = other->mb_per_s[end] >= (1 - SAME) * expected;
        larger += reaches;
        smaller += !reaches;
        doubled += reaches && other->flows == 2 * uplink->flows;
    }
    return larger > 0 && (smaller > 0 || doubled < larger);
}

static void judge_end(const struct survey *survey, int leaf, enum end end)
{
    struct verdict *verdict = survey->verdict;
    const struct tolerances *tolerances = &survey->input->criteria->tolerances;
    struct uplink *uplink = &verdict->uplinks[leaf];
    double expected = expected_mb_per_s(survey, uplink, end);
    double shortfall = 1 - uplink->mb_per_s[end] / expected;
    if (!(shortfall >= fmin(tolerances->warning, tolerances->bandwidth)))
        return;
    uplink->suspect = true;
    if (uplink->attempts < ATTEMPTS)
        return;
    bool designed = is_in_proportion(survey, uplink, end, expected);
    findings_add(
        &verdict->findings,
        (struct finding){
            shortfall >= tolerances->bandwidth && !designed ? SEVERITY_FAIL : SEVERITY_WARN,
            KIND_GROUP, text_copy(verdict->rosters.items[leaf]), METRIC_UPLINK, 1U << end,
            survey->bytes, uplink->mb_per_s[end], expected, YARDSTICK_PEERS,
            text_format("%s with %d pairs at once%s", verdict->leaves.names.items[leaf],
                        uplink->flows, designed ? ", which is in proportion to its hosts" : "")});
}

/* Marks the leaves that have two sound hosts, and two more to talk to, and have not had their say.
 */
static void want_loads(const struct survey *survey)
{
    struct verdict *verdict = survey->verdict;
    const struct leaves *leaves = &verdict->leaves;
    const bool *absent = survey->input->absent;
    int *sound = allocate(leaves->count, sizeof *sound);
    int total = 0;
    for (int host = 0; host < leaves->host_count; host++)
        if (!verdict->blamed[host] && !(absent && absent[host])) {
            sound[leaves->leaf_of[host]]++;
            total++;
        }
    int wanted = 0;
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        struct uplink *uplink = &verdict->uplinks[leaf];
        uplink->wanted = sound[leaf] >= 2 && total - sound[leaf] >= 2 &&
                         uplink->attempts < (uplink->suspect ? ATTEMPTS : 1);
        wanted += uplink->wanted;
    }
    if (wanted > 0)
        sentence_add(&verdict->gaps, "%d uplink%s not been tested under load", wanted,
                     wanted == 1 ? " has" : "s have");
    free(sound);
}

/* Where no leaves are known, a narrow uplink still shows in the rounds: the hosts behind it meet
 * more contention than the rest. So may those of a larger leaf, so it proves no fault. */
static bool has_uneven_contention(const struct survey *survey)
{
    const struct readings *readings = survey->input->readings;
    const bool *blamed = survey->verdict->blamed;
    double *times_us = allocate(readings->hosts.count, sizeof *times_us);
    size_t *loads_seen = allocate(readings->hosts.count, sizeof *loads_seen);
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->phase != PHASE_PAIRS || row->size != survey->size || blamed[row->src] ||
            blamed[row->dst])
            continue;
        times_us[row->src] += row->time_us;
        times_us[row->dst] += row->time_us;
        loads_seen[row->src]++;
        loads_seen[row->dst]++;
    }
    size_t count = 0;
    for (size_t host = 0; host < readings->hosts.count; host++)
        if (loads_seen[host] > 0)
            times_us[count++] = times_us[host] / (double)loads_seen[host];
    sort_values(times_us, count);
    /* An uplink has two hosts behind it at least. */
    double least = 1 - survey->input->criteria->tolerances.bandwidth;
    bool uneven = count > 4 && times_us[count - 2] * least > times_us[count / 2];
    free(loads_seen);
    free(times_us);
    return uneven;
}

void judge_uplinks(struct verdict *verdict, const struct verdict_input *input)
{
    const struct run *run = input->run;
    verdict->uplinks = allocate(verdict->leaves.count, sizeof *verdict->uplinks);
    int size = readings_largest_size(input->readings);
    if (size < 0 || !input->readings->scheduled)
        return;
    const double *typical_us = verdict->typicals[size].time_us;
    struct survey survey = {verdict, input, size, input->readings->sizes[size]};
    survey.flow_mb_per_s = (double)survey.bytes / fmax(typical_us[0], typical_us[1]);
    read_rounds(&survey);
    if (run->scope == SCOPE_SCREEN || run->scope == SCOPE_HOST || run->per_rank)
        return;

    if (verdict->leaves.count == 1 && input->readings->hosts.count > 3)
        sentence_add(&verdict->remarks, "%s, so no uplink was tested.",
                     verdict->leaves.inferred ? "Latency shows no leaves and there is no --topology"
                                              : "All hosts are on one switch");
    if (verdict->leaves.count == 1 && verdict->leaves.inferred && input->finished &&
        !run->shared_cores && has_uneven_contention(&survey))
        sentence_add(&verdict->gaps, "some hosts are slower under load than the rest, as behind a "
                                     "narrow uplink; run with --topology to test the uplinks");
    if (verdict->leaves.count == 2)
        sentence_add(&verdict->remarks,
                     "Two leaves share all their traffic, so their uplinks cannot be compared.");
    /* With two, the second would only repeat the first. */
    int compared = verdict->leaves.count == 2 ? 1 : verdict->leaves.count;
    for (int leaf = 0; leaf < compared; leaf++)
        for (enum end end = SENDER; verdict->uplinks[leaf].flows > 0 && end <= RECEIVER; end++)
            judge_end(&survey, leaf, end);
    want_loads(&survey);
}
