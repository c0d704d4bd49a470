/* Judges a host by the share that its best reading reaches of what its adapters carried one at a
 * time. A slow host also slows its partners, so a shortfall stands only after further laps. */
#include "verdict/together.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"

#define DUE "some hosts have yet to be tried on all their adapters together"

static double reference_of(const struct together *all, const struct member *member, enum end end,
                           enum criterion criterion)
{
    if (criterion == CRITERION_PEERS)
        return member->ends[end].apart_mb_per_s;
    double time_us =
        baseline_time_us(rail_baseline(all->acceptance), member->name, all->bytes, end);
    return time_us > 0 ? (double)all->bytes / time_us : 0;
}

/* Holds each host to a reference, or if the typical one has missed that, to the share that it
 * reached. Gives the typical one's figures. */
static struct finding hold_to(const struct together *all, struct group group,
                              enum criterion criterion)
{
    double *shares = allocate(4 * (size_t)group.count, sizeof *shares);
    double *references = shares + 2 * (size_t)group.count;
    size_t count = 0;
    for (const struct member *at = group.members; at < group.members + group.count; at++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            if (at->ends[end].mb_per_s > 0 && reference_of(all, at, end, criterion) > 0) {
                references[count] = reference_of(all, at, end, criterion);
                shares[count] = at->ends[end].mb_per_s / references[count];
                count++;
            }
    double share = count > 0 ? fmin(percentile_of(shares, count, TOGETHER_TYPICAL), 1) : 1;
    double usual = count > 0 ? median_of(references, count) : 0;
    free(shares);
    double held_share = criterion == CRITERION_PEERS || share < all->least_share ? share : 1;
    for (struct member *at = group.members; at < group.members + group.count; at++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            double expected = reference_of(all, at, end, criterion) * held_share;
            if (expected > at->ends[end].expected_mb_per_s) {
                at->ends[end].expected_mb_per_s = expected;
                at->ends[end].criterion = criterion;
            }
        }
    return (struct finding){.metric = METRIC_BANDWIDTH,
                            .bytes = all->bytes,
                            .measured = share * usual,
                            .expected = usual,
                            .criterion = criterion};
}

static void report(const struct together *all, struct finding finding, char *detail)
{
    finding.rail = text_copy(ALL_RAILS);
    finding.detail = detail;
    findings_add(&all->judgement->verdict.findings, finding);
}

static bool is_slow(const struct together *all, const struct side *side)
{
    return side->mb_per_s > 0 && side->mb_per_s < side->expected_mb_per_s * all->least_share;
}

/* The nearest hosts that have been fast enough to show that this one is slower. */
static int find_witnesses(const struct together *all, struct group group,
                          const struct member *member, enum end end,
                          const struct member *witnesses[WITNESSES])
{
    double least = member->ends[end].expected_mb_per_s * all->least_share;
    int count = 0;
    for (int mates = 1; mates >= 0 && count == 0; mates--)
        for (int step = 2; step < 2 * group.count && count < WITNESSES; step++) {
            long place = member - group.members + (step % 2 ? -step / 2 : step / 2);
            const struct member *other =
                place >= 0 && place < group.count ? &group.members[place] : NULL;
            if (other && (other->leaf == member->leaf) == mates &&
                other->ends[!end].mb_per_s >= least)
                witnesses[count++] = other;
        }
    return count;
}

/* Whether other hosts have crossed between leaves, and none has done so faster than this one. */
static bool is_way_narrow(const struct together *all, const struct member *member,
                          const struct side *side)
{
    const struct readings *readings = &all->acceptance->readings;
    double best = 0;
    for (size_t i = 0; i < readings->flow_count; i++) {
        const struct reading *row = &readings->flows[i].row;
        const struct member *from = all->member_of[row->src];
        const struct member *to = all->member_of[row->dst];
        if (from && to && from->leaf != to->leaf && from->leaf != member->leaf &&
            to->leaf != member->leaf)
            best = fmax(best, (double)all->bytes / row->time_us);
    }
    return best > 0 && side->mb_per_s >= best * all->least_share;
}

/* True if it is to be retested. Without a witness on its leaf, it may be the uplinks. */
static bool judge_end(struct together *all, struct group group, const struct member *member,
                      enum end end)
{
    const struct side *side = &member->ends[end];
    if (!is_slow(all, side))
        return false;
    const struct member *witnesses[WITNESSES];
    int count = find_witnesses(all, group, member, end, witnesses);
    int retests = 0;
    for (int i = 0; i < count; i++)
        retests += count_meetings(all, member, witnesses[i]);
    struct names *gaps = &all->judgement->verdict.gaps;
    for (int i = 0; i < count; i++) {
        int share = count_meetings(all, member, witnesses[i]) * count;
        if (share < RETESTS && share <= retests) {
            sentence_add(gaps, DUE);
            plan_meeting(all, member, witnesses[i]);
            return true;
        }
    }
    bool judged = run_judges(&all->acceptance->run, member->name);
    bool proven = count > 0 && witnesses[0]->leaf == member->leaf;
    if (judged && !proven && all->acceptance->rails[0].survey.source == TREE_GUESSED)
        sentence_add(gaps,
                     "a host is slow on all its adapters together, and may share no leaf with a "
                     "faster one; give --topology, or measure all pairs");
    else if (judged && !proven && !is_way_narrow(all, member, side))
        sentence_add(
            gaps,
            "%s is slow on all its adapters together, and nothing shows whether it is the host "
            "or its leaf's uplinks; try it beside another host of its leaf",
            member->name);
    report(all,
           (struct finding){judged && proven ? SEVERITY_FAIL : SEVERITY_WARN, KIND_HOST,
                            text_copy(member->name), .metric = METRIC_BANDWIDTH, .ways = 1U << end,
                            .bytes = all->bytes, .measured = side->mb_per_s,
                            .expected = side->expected_mb_per_s, .criterion = side->criterion},
           text_copy(proven ? "its adapters pass one at a time"
                            : "no host on its leaf was faster, so it may be the uplinks"));
    return false;
}

/* A shortfall that all share is the design, unless the baseline did better. */
static void judge_group(struct together *all, struct group group)
{
    struct verdict *verdict = &all->judgement->verdict;
    struct finding apart = hold_to(all, group, CRITERION_PEERS);
    struct finding earlier = hold_to(all, group, CRITERION_BASELINE);
    bool short_of_sum = apart.measured < apart.expected * all->least_share;
    bool short_of_earlier = earlier.measured < earlier.expected * all->least_share;
    bool due = plan_lap(all, group, short_of_sum || short_of_earlier ? LOAD_ATTEMPTS : 1);
    for (int i = 0; i < group.count; i++)
        if (due || group.members[i].rounds == 0)
            sentence_add(&verdict->gaps, DUE);
    if (due)
        return;
    if (short_of_earlier)
        report(all, earlier, text_copy("this is the typical host"));
    apart.severity = SEVERITY_WARN;
    apart.metric = METRIC_SETUP;
    if (short_of_sum && earlier.expected == 0)
        report(all, apart,
               text_format("together, a host's adapters carry %.0f%% of what they do one at "
                           "a time; they may share a PCIe link or memory",
                           100 * apart.measured / apart.expected));
    for (struct member *at = group.members; at < group.members + group.count; at++)
        if (!judge_end(all, group, at, SENDER))
            judge_end(all, group, at, RECEIVER);
}

/* A later run is held to what a slow host should have reached. */
static void note_figures(const struct together *all)
{
    struct judgement *judgement = all->judgement;
    struct problem impossible; /* the readings have kept within the same limits */
    if (all->bytes > 0)
        readings_size(&judgement->estimates.index, all->bytes, &(int){0}, &impossible);
    for (const struct member *member = all->members; member < all->members + all->count; member++)
        for (enum end end = SENDER; end <= RECEIVER && member->ends[end].mb_per_s > 0; end++) {
            const struct side *side = &member->ends[end];
            double due =
                fmax(is_slow(all, side) ? side->expected_mb_per_s : side->mb_per_s,
                     reference_of(all, member, end, CRITERION_BASELINE) * all->least_share);
            judgement->survey.hosts[member->host].mb_per_s[end] = side->mb_per_s;
            baseline_add(&judgement->estimates, member->name, &impossible)->time_us[0][end] =
                (float)((double)all->bytes / due);
        }
}

void judge_together(const struct acceptance *acceptance, const bool *absent,
                    struct judgement *judgement)
{
    const struct readings *readings = &acceptance->readings;
    *judgement = (struct judgement){
        .survey.hosts = allocate(readings->hosts.names.count, sizeof(struct host_figures))};
    struct together all = {acceptance, judgement,
                           .least_share = 1 - acceptance->criteria.tolerances.bandwidth};
    gather_members(&all, absent);
    for (int first = 0; first < all.count;) {
        struct group group = group_at(&all, &all.members[first]);
        if (group.count > 1)
            judge_group(&all, group);
        else if (run_judges(&acceptance->run, group.members->name))
            sentence_add(
                &judgement->verdict.gaps,
                "the adapters of %s were not tried together, since no other sound host has "
                "the same ones and line rate; add such a host, or take them one by one with "
                "--adapter",
                group.members->name);
        first += group.count;
    }
    note_figures(&all);
    findings_settle(&judgement->verdict.findings);
    judgement->verdict.rows[PHASE_LOAD] = readings->count + readings->flow_count;
    judgement->verdict.elapsed_s = readings_last(readings) ? readings_last(readings)->elapsed_s : 0;
    free(all.members);
    free(all.member_of);
}
