/* All of a host's adapters at once, which shows what they share: a PCIe switch, a socket, memory.
 *
 * A reading is the sum of a flow on each rail, between two hosts that have the same rails. A host
 * is judged by the share that its best reading reaches of what its adapters carried one at a time.
 */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/rails.h"

struct member {
    int host;
    const char *name;
    unsigned rails;
    int leaf;
    bool present;
    struct side {
        double apart_mb_per_s;
        double mb_per_s; /* the best; 0 if there is none */
        double expected_mb_per_s;
        enum criterion criterion;
    } ends[2];
    int rounds;
};

struct together {
    const struct acceptance *acceptance;
    struct judgement *judgement;
    struct member *members; /* by their rails, leaves and names */
    int count;
    struct member **member_of; /* by host; NULL for one that takes no part */
    uint64_t bytes;
    double least_share;
};

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;
    if (a->rails != b->rails)
        return a->rails < b->rails ? -1 : 1;
    return a->leaf != b->leaf ? a->leaf - b->leaf : strverscmp(a->name, b->name);
}

static bool has_failed(const struct findings *findings, const char *host)
{
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (at->severity == SEVERITY_FAIL && at->kind == KIND_HOST && at->rail &&
            strcmp(at->rail, ALL_RAILS) != 0 && strcmp(at->subject, host) == 0)
            return true;
    return false;
}

/* Its rails are those on which it has sent and received. */
static struct member member_for(const struct acceptance *acceptance, int host)
{
    struct member member = {host, acceptance->readings.hosts.names.items[host]};
    for (int rail = RAILS_MAX - 1; rail >= 0; rail--) {
        const struct survey *survey = &acceptance->rails[rail].survey;
        if (host >= survey->tree.host_count || survey->hosts[host].mb_per_s[SENDER] == 0 ||
            survey->hosts[host].mb_per_s[RECEIVER] == 0)
            continue;
        member.rails |= 1U << rail;
        member.leaf = survey->source == TREE_GUESSED ? 0 : survey->tree.node_of[LEVEL_LEAF][host];
        for (enum end end = SENDER; end <= RECEIVER; end++)
            member.ends[end].apart_mb_per_s += survey->hosts[host].mb_per_s[end];
    }
    return member;
}

static void gather_members(struct together *all, const bool *absent)
{
    const struct acceptance *acceptance = all->acceptance;
    int hosts = (int)acceptance->readings.hosts.names.count;
    all->members = allocate(hosts, sizeof *all->members);
    all->member_of = allocate(hosts, sizeof(struct member *));
    for (int host = 0; host < hosts; host++) {
        struct member member = member_for(acceptance, host);
        member.present = !absent || !absent[host];
        if (__builtin_popcount(member.rails) > 1 &&
            !has_failed(&acceptance->verdict.findings, member.name))
            all->members[all->count++] = member;
    }
    qsort(all->members, all->count, sizeof *all->members, compare_members);
    for (struct member *member = all->members; member < all->members + all->count; member++)
        all->member_of[member->host] = member;

    const struct readings *readings = &acceptance->readings;
    for (size_t i = 0; i < readings->flow_count; i++) {
        const struct reading *row = &readings->flows[i].row;
        all->bytes = readings->flows[i].bytes;
        struct member *ends[] = {all->member_of[row->src], all->member_of[row->dst]};
        for (enum end end = SENDER; ends[SENDER] && ends[RECEIVER] && end <= RECEIVER; end++) {
            struct side *side = &ends[end]->ends[end];
            side->mb_per_s = fmax(side->mb_per_s, (double)all->bytes / row->time_us);
            ends[end]->rounds += end == SENDER;
        }
    }
}

static void plan_pair(struct load_order *load, const struct member *first,
                      const struct member *second)
{
    *APPEND(load->flows, load->count) = (struct retest){first->host, second->host};
}

static struct load_order *plan_load(struct retest_plan *plan)
{
    struct load_order *load = APPEND(plan->loads, plan->load_count);
    load->phase = PHASE_LOAD;
    return load;
}

/* Each host that has not been measured meets the one before it and the one after. False if there is
 * none. */
static bool plan_neighbours(struct together *all)
{
    struct retest_plan *plan = &all->judgement->plan;
    struct names lacking = {0};
    plan_load(plan);
    plan_load(plan);
    const struct member *last = NULL;
    int pairs = 0;
    for (const struct member *member = all->members; member < all->members + all->count; member++) {
        bool alone = (member == all->members || member[-1].rails != member->rails) &&
                     (member + 1 == all->members + all->count || member[1].rails != member->rails);
        if (alone)
            sentence_add(&all->judgement->verdict.remarks,
                         "No other sound host has the adapters of %s, so they were not tried "
                         "together.",
                         member->name);
        else if (member->rounds == 0)
            names_add(&lacking, member->name);
        if (member->present && last && last->rails == member->rails &&
            (last->rounds == 0 || member->rounds == 0))
            plan_pair(&plan->loads[pairs++ % 2], last, member);
        last = member->present ? member : last;
    }
    char *list = names_join(&lacking, " ");
    char *brief = list_brief(list);
    if (lacking.count > 0)
        sentence_add(&all->judgement->verdict.gaps, "not measured on all adapters together: %s",
                     brief);
    free(brief);
    free(list);
    names_free(&lacking);
    return pairs > 0;
}

static double earlier_mb_per_s(const struct together *all, const struct member *member,
                               enum end end)
{
    const struct baseline *baseline = rail_baseline(all->acceptance);
    const struct baseline_host *before = baseline_find(baseline, member->name);
    int size = readings_find_size(&baseline->index, all->bytes);
    return before && size >= 0 && before->time_us[size][end] > 0
               ? (double)all->bytes / before->time_us[size][end]
               : 0;
}

static double apart_mb_per_s(const struct together *all, const struct member *member, enum end end)
{
    (void)all;
    return member->ends[end].apart_mb_per_s;
}

/* Holds those from `first` on that have the same rails to a reference, or if the typical one has
 * missed that, to the share that it reached. Gives the typical one's figures as a finding. */
static struct finding hold_to(struct together *all, struct member *first, enum criterion criterion)
{
    double (*reference)(const struct together *, const struct member *, enum end) =
        criterion == CRITERION_PEERS ? apart_mb_per_s : earlier_mb_per_s;
    struct member *beyond = first;
    double *shares = allocate(4 * (size_t)all->count, sizeof *shares);
    double *references = shares + 2 * (size_t)all->count;
    size_t count = 0;
    for (; beyond < all->members + all->count && beyond->rails == first->rails; beyond++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            if (beyond->ends[end].mb_per_s > 0 && reference(all, beyond, end) > 0) {
                references[count] = reference(all, beyond, end);
                shares[count] = beyond->ends[end].mb_per_s / references[count];
                count++;
            }
    /* The upper quarter, since a slow host also slows a partner that has met no other. */
    double share = count > 0 ? fmin(percentile_of(shares, count, 0.75), 1) : 1;
    double usual = count > 0 ? median_of(references, count) : 0;
    free(shares);
    for (struct member *member = first; member < beyond; member++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            double expected =
                reference(all, member, end) *
                (criterion == CRITERION_PEERS || share < all->least_share ? share : 1);
            if (expected > member->ends[end].expected_mb_per_s) {
                member->ends[end].expected_mb_per_s = expected;
                member->ends[end].criterion = criterion;
            }
        }
    return (struct finding){.metric = METRIC_BANDWIDTH,
                            .bytes = all->bytes,
                            .measured = share * usual,
                            .expected = usual,
                            .criterion = criterion};
}

static void report(struct together *all, struct finding finding, const char *detail)
{
    finding.rail = text_copy(ALL_RAILS);
    finding.detail = text_copy(detail);
    findings_add(&all->judgement->verdict.findings, finding);
}

/* Asks for a pair by itself. */
static void plan_retest(struct together *all, const struct member *member,
                        const struct member *partner)
{
    struct judgement *judgement = all->judgement;
    sentence_add(&judgement->verdict.gaps,
                 "some hosts have yet to be retested on all adapters together");
    judgement->plan.repeats_load = true;
    if (member->present && partner->present)
        plan_pair(plan_load(&judgement->plan), member, partner);
}

/* How often two hosts have met with nothing else on the fabric. */
static int meetings(const struct together *all, const struct member *first,
                    const struct member *second)
{
    const struct flow_reading *flows = all->acceptance->readings.flows;
    size_t count = all->acceptance->readings.flow_count;
    int met = 0;
    for (size_t i = 0; i < count; i++) {
        const struct reading *row = &flows[i].row;
        /* Then the round has two rows, and any other has at least four. */
        bool alone = (i < 2 || flows[i - 2].row.round != row->round) &&
                     (i + 2 >= count || flows[i + 2].row.round != row->round);
        met += alone && row->src == first->host && row->dst == second->host;
    }
    return met;
}

/* A shortfall that all share is the design, unless the baseline did better. A few are retested. */
static void judge_group(struct together *all, struct member *first)
{
    struct finding apart = hold_to(all, first, CRITERION_PEERS);
    struct finding earlier = hold_to(all, first, CRITERION_BASELINE);
    apart.severity = SEVERITY_WARN;
    apart.metric = METRIC_SETUP;
    if (earlier.measured < earlier.expected * all->least_share) {
        if (meetings(all, first, first + 1) < LOAD_ATTEMPTS)
            plan_retest(all, first, first + 1);
        else
            report(all, earlier, "this is the typical host");
    } else if (earlier.expected == 0 && apart.measured < apart.expected * all->least_share) {
        char *detail =
            text_format("together, a host's adapters carry %.0f%% of what they do one at "
                        "a time; they may share a PCIe link or memory",
                        100 * apart.measured / apart.expected);
        report(all, apart, detail);
        free(detail);
    }
}

/* The nearest hosts that have been fast enough to show that this one is slower. */
static int find_witnesses(const struct together *all, const struct member *member, enum end end,
                          const struct member *witnesses[WITNESSES])
{
    double least = member->ends[end].expected_mb_per_s * all->least_share;
    int count = 0;
    for (int mates = 1; mates >= 0 && count == 0; mates--)
        for (int step = 2; step < 2 * all->count && count < WITNESSES; step++) {
            long place = member - all->members + (step % 2 ? -step / 2 : step / 2);
            const struct member *other =
                place >= 0 && place < all->count ? &all->members[place] : NULL;
            if (other && other->rails == member->rails && (other->leaf == member->leaf) == mates &&
                other->ends[!end].mb_per_s >= least)
                witnesses[count++] = other;
        }
    return count;
}

/* True if it is to be retested. Without a witness on its leaf, it may be the uplinks. */
static bool judge_end(struct together *all, const struct member *member, enum end end)
{
    const struct side *side = &member->ends[end];
    const struct member *witnesses[WITNESSES];
    if (side->mb_per_s == 0 || side->mb_per_s >= side->expected_mb_per_s * all->least_share)
        return false;
    int count = find_witnesses(all, member, end, witnesses);
    int retests = 0;
    for (int i = 0; i < count; i++)
        retests += meetings(all, member, witnesses[i]);
    for (int i = 0; i < count; i++)
        if (meetings(all, member, witnesses[i]) * count < RETESTS &&
            meetings(all, member, witnesses[i]) * count <= retests) {
            plan_retest(all, member, witnesses[i]);
            return true;
        }
    bool fails = count > 0 && witnesses[0]->leaf == member->leaf &&
                 is_in_scope(&all->acceptance->run, member->name);
    report(all,
           (struct finding){fails ? SEVERITY_FAIL : SEVERITY_WARN, KIND_HOST,
                            text_copy(member->name), .metric = METRIC_BANDWIDTH, .ways = 1U << end,
                            .bytes = all->bytes, .measured = side->mb_per_s,
                            .expected = side->expected_mb_per_s, .criterion = side->criterion},
           "its adapters pass one at a time");
    return false;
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
            bool slow = side->mb_per_s < side->expected_mb_per_s * all->least_share;
            double due = fmax(slow ? side->expected_mb_per_s : side->mb_per_s,
                              earlier_mb_per_s(all, member, end) * all->least_share);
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
    bool pending = plan_neighbours(&all);
    for (struct member *member = all.members; !pending && member < all.members + all.count;
         member++) {
        if (member == all.members || member[-1].rails != member->rails)
            judge_group(&all, member);
        if (!judge_end(&all, member, SENDER))
            judge_end(&all, member, RECEIVER);
    }
    note_figures(&all);
    findings_settle(&judgement->verdict.findings);
    judgement->verdict.rows[PHASE_LOAD] = readings->count + readings->flow_count;
    judgement->verdict.elapsed_s = readings_last(readings) ? readings_last(readings)->elapsed_s : 0;
    free(all.members);
    free(all.member_of);
}
