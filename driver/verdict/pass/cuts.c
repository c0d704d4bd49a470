/* Each leaf's and pod's capacity, against its peers, the design and the baseline. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/pass.h"

/* Rates by node and end. */
typedef double rates[2];

struct capacities {
    struct pass *pass;
    const struct tree *tree;
    const struct cut *cuts;
    double least_share; /* of what is expected */
    rates *offered;     /* by its hosts together */
    rates *carried;     /* as measured, or where it was not, as offered */
    bool *doubted;
};

/* What a node's children can give it. */
static double supply(const struct capacities *all, rates *values, int node, enum end end)
{
    double sum = 0;
    for (int child = 0; child < node; child++)
        sum += all->tree->nodes[child].parent == node ? values[child][end] : 0;
    return sum;
}

/* What the rest of the fabric can take from a node, or give it. */
static double room(const struct capacities *all, rates *values, int node, enum end end)
{
    int parent = all->tree->nodes[node].parent;
    if (parent < 0)
        return 0;
    return supply(all, values, parent, !end) - values[node][!end] +
           fmin(values[parent][end], room(all, values, parent, end));
}

/* An only child has the same hosts as its parent, and is judged there. */
static bool is_judged(const struct capacities *all, int node)
{
    int parent = all->tree->nodes[node].parent;
    return parent >= 0 && all->tree->nodes[parent].children > 1 &&
           fmin(all->cuts[node].mb_per_s[SENDER], all->cuts[node].mb_per_s[RECEIVER]) > 0;
}

/* Whether it carried all that the cuts below or around it let through. */
static bool is_held_back(const struct capacities *all, int node, enum end end)
{
    int only = node;
    while (all->tree->nodes[only].children == 1 && all->tree->nodes[only].level > LEVEL_LEAF)
        only =
            all->tree->node_of[all->tree->nodes[only].level - 1][all->tree->nodes[only].hosts[0]];
    double most = fmin(supply(all, all->carried, only, end), room(all, all->carried, node, end));

    return all->carried[node][end] > all->least_share * most;
}

/* The median of what the peers that could have carried more than this cut have carried. A
 * smaller cut may have uplinks in proportion to its hosts, but then hardly less. */
static double by_peers(const struct capacities *all, int node, enum end end, bool in_proportion)
{
    double *claims = allocate(all->tree->node_count, sizeof *claims);
    size_t count = 0;
    for (int peer = all->tree->host_count; peer < all->tree->node_count; peer++) {
        double share =
            all->offered[node][end] / all->offered[peer][end] / UNDISTURBED / all->least_share;
        if (peer != node && all->tree->nodes[peer].level == all->tree->nodes[node].level &&
            is_judged(all, peer) &&
            all->least_share * all->offered[peer][end] > all->carried[node][end])
            claims[count++] = all->carried[peer][end] * (in_proportion ? fmin(share, 1) : 1);
    }
    double claim = count > 0 ? percentile_of(claims, count, 0.5) : 0;
    free(claims);
    return claim;
}

static double by_earlier(const struct capacities *all, const struct baseline *baselines, int count,
                         const struct node *node)
{
    double sums[HISTORY_PASSES] = {0};
    for (int i = 0; i < count; i++)
        for (int at = 0; at < node->count; at++) {
            const struct baseline_host *before =
                baseline_find(&baselines[i], all->pass->names[node->hosts[at]]);
            sums[i] += before ? before->cut_mb_per_s[node->level - LEVEL_LEAF] : 0;
        }
    return count > 0 ? percentile_of(sums, count, 0.5) : 0;
}

/* What a criterion says that a cut can carry; 0 if it says nothing. */
static double claim_of(const struct capacities *all, enum criterion criterion, int number,
                       enum end end)
{
    const struct verdict_input *input = all->pass->input;
    const struct node *node = &all->tree->nodes[number];
    if (criterion == CRITERION_PEERS || criterion == CRITERION_NONE)
        return by_peers(all, number, end, criterion == CRITERION_PEERS);
    if (criterion == CRITERION_BASELINE)
        return by_earlier(all, input->baseline, 1, node);
    if (criterion == CRITERION_EARLIER_PASSES)
        return by_earlier(all, input->history, input->history_count, node);
    double claim = input->criteria->blocking_count > 0 ? all->offered[number][end] : 0;
    for (int level = 0; level < input->criteria->blocking_count; level++)
        if (level < node->level || node->level == all->tree->depth - 1)
            claim /= input->criteria->blocking[level];
    return claim;
}

/* What each cut should carry, if all were as the criterion says. The caller frees it. */
static rates *expect(const struct capacities *all, enum criterion criterion)
{
    int nodes = all->tree->node_count;
    rates *designed = allocate(nodes, sizeof *designed);
    rates *expected = allocate(nodes, sizeof *expected);
    for (int node = 0; node < nodes - 1; node++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            bool host = node < all->tree->host_count;
            double most = host ? all->offered[node][end] : supply(all, designed, node, end);
            expected[node][end] = host ? 0 : claim_of(all, criterion, node, end);
            designed[node][end] = expected[node][end] > 0 ? fmin(expected[node][end], most) : most;
        }
    for (int node = all->tree->host_count; node < nodes - 1; node++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            if (expected[node][end] > 0)
                expected[node][end] =
                    fmin(designed[node][end],
                         fmax(room(all, designed, node, end), room(all, all->carried, node, end)));
    free(designed);
    return expected;
}

/* The share of a cut that the luck of the routes can have cost. Flows that something else has
 * slowed count for less. */
static double luck(const struct capacities *all, int node, enum end end, double expected)
{
    const struct cut *cut = &all->cuts[node];
    double links = expected / all->offered[node][end] * all->tree->nodes[node].count;
    return ROUTE_LUCK * links / cut->flows * (1 + cut->scatter[end] * cut->scatter[end]);
}

/* The ways in which a cut is short. Fixed routes can crowd its flows on to a few cables, so it
 * takes two signs against that to fail it: in either direction, flows that are even, and a loss
 * that is beyond luck. Routes by destination can also hold back one direction alone, and evenly. */
static struct finding shortfall(const struct capacities *all, int node, const rates expected,
                                enum criterion criterion)
{
    const struct readings *readings = all->pass->readings;
    struct finding finding = {.metric = METRIC_UPLINK,
                              .bytes = readings->flow_count ? readings->flows->bytes : 0,
                              .criterion =
                                  criterion == CRITERION_NONE ? CRITERION_PEERS : criterion};
    int signs = 0;
    for (enum end end = SENDER; end <= RECEIVER; end++) {
        double share = all->carried[node][end] / expected[end];
        if (!(share <= all->least_share))
            continue;
        finding.ways |= 1U << end;
        signs += (all->cuts[node].scatter[end] < EVEN_FLOWS) +
                 (all->pass->routes_adapt || 1 - share > luck(all, node, end, expected[end]));
        if (finding.measured == 0 || share < finding.measured / finding.expected) {
            finding.measured = all->carried[node][end];
            finding.expected = expected[end];
        }
    }
    bool same_routes = criterion == CRITERION_BASELINE || criterion == CRITERION_EARLIER_PASSES;
    bool proven =
        signs >= 2 && (finding.ways == WAY_BOTH || same_routes || all->pass->routes_adapt);
    finding.severity = proven && criterion != CRITERION_NONE ? SEVERITY_FAIL : SEVERITY_WARN;
    finding.detail = criterion == CRITERION_NONE
                         ? "that is in proportion to its hosts, so it may be the design"
                     : proven ? "uneven routes do not explain that"
                              : "routes that share the cables unevenly may explain that";
    return finding;
}

/* A later run that takes this one for its baseline is held to what the cut should have carried.
 * The design is handed on as such, and a warning against peers may be the luck of the routes. */
static void mend_estimate(const struct capacities *all, const struct finding *finding, int number)
{
    const struct node *node = &all->tree->nodes[number];
    bool excused = finding->criterion == CRITERION_PEERS && finding->severity == SEVERITY_WARN &&
                   all->cuts[number].attempts >= LOAD_ATTEMPTS;
    for (int at = 0; !excused && finding->criterion != CRITERION_BLOCKING && at < node->count;
         at++) {
        float *share =
            &all->pass->estimates->hosts[node->hosts[at]].cut_mb_per_s[node->level - LEVEL_LEAF];
        *share = fmaxf(*share, (float)(finding->expected / node->count));
    }
}

/* `named` is the cut itself, or a node above it that stands for several. A fault that has been
 * named further up explains `several` that fail. */
static void report_cut(const struct capacities *all, struct finding finding, int node, int named,
                       bool several)
{
    struct pass *pass = all->pass;
    all->doubted[node] = true;
    if (all->cuts[node].attempts < LOAD_ATTEMPTS || pass->blamed[named] ||
        (several && is_behind_fault(pass, named)))
        return;
    /* Routes excuse a miss of the design or the baseline by their luck, in both directions only if
     * it is slight. They excuse more in one direction, once the cables are known to be sound. */
    double loss = 1 - finding.measured / finding.expected;
    double excused = luck(all, node, finding.ways == WAY_RECEIVE, finding.expected);
    if (finding.ways == WAY_BOTH)
        excused = fmin(excused, CLEARLY_WORSE * (1 - all->least_share));
    if (finding.severity == SEVERITY_WARN && finding.criterion > CRITERION_PEERS &&
        loss > excused && (finding.ways == WAY_BOTH || !pass->cables_filled))
        sentence_add(&pass->verdict->gaps,
                     "some uplinks carry too little, and it is open whether the routes or a cable "
                     "are the cause; on InfiniBand, give --routes");
    finding.detail =
        text_format("%s%s", named != node ? "all are short alike; " : "", finding.detail);
    report_node(pass, finding, named);
}

/* If several cuts fail and none has carried more, the fault is the fabric's, and if all of a pod's
 * do, the pod's. */
static void report_level(const struct capacities *all, const struct finding *findings, int first,
                         int end, bool absolute)
{
    const struct node *nodes = all->tree->nodes;
    int *failing = allocate(all->tree->node_count, sizeof *failing); /* by parent */
    int count = 0;
    double most[2] = {0}; /* carried by a cut that does not fail, and by one that does */
    for (int node = first; node < end; node++) {
        bool fails = findings[node].ways && findings[node].severity == SEVERITY_FAIL;
        count += fails;
        failing[nodes[node].parent] += fails && !all->pass->blamed[node];
        if (is_judged(all, node))
            most[fails] = fmax(most[fails], fails ? findings[node].measured
                                                  : fmin(all->carried[node][SENDER],
                                                         all->carried[node][RECEIVER]));
    }
    bool alike = absolute && count > 1 && all->least_share * most[0] < most[1];
    for (int node = first; node < end; node++) {
        int parent = nodes[node].parent;
        bool whole_pod = failing[parent] == nodes[parent].children && nodes[parent].parent >= 0;
        if (findings[node].ways)
            report_cut(all, findings[node], node,
                       alike       ? all->tree->node_count - 1
                       : whole_pod ? parent
                                   : node,
                       count > 1);
    }
    free(failing);
}

/* A cut that others hold back is no fault, unless they all hold each other back, as two leaves do.
 * CRITERION_NONE is the peers' whole capacity, which only warns. */
static void apply(struct capacities *all, enum criterion criterion)
{
    const struct tree *tree = all->tree;
    rates *expected = expect(all, criterion);
    struct finding *findings = allocate(tree->node_count, sizeof *findings);
    bool absolute = criterion > CRITERION_PEERS;
    bool own_fault = false;
    int held_back = -1;
    for (int node = tree->host_count, first = node; node < tree->node_count - 1; node++) {
        if (is_judged(all, node) && expected[node][SENDER] + expected[node][RECEIVER] > 0) {
            all->pass->verdict->criteria |= absolute << criterion;
            struct finding finding = shortfall(all, node, expected[node], criterion);
            if (finding.ways &&
                is_held_back(all, node, finding.ways & WAY_SEND ? SENDER : RECEIVER))
                held_back = node;
            else
                findings[node] = finding;
            if (finding.ways && (absolute || held_back != node))
                mend_estimate(all, &finding, node);
            own_fault |= findings[node].ways && findings[node].severity == SEVERITY_FAIL;
        }
        if (tree->nodes[node + 1].level > tree->nodes[node].level) {
            report_level(all, findings, first, node + 1, absolute);
            first = node + 1;
        }
    }
    if (absolute && !own_fault && held_back >= 0)
        report_cut(all, shortfall(all, held_back, expected[held_back], criterion), held_back,
                   tree->node_count - 1, true);
    free(findings);
    free(expected);
}

/* Whether the design says what to expect of a cut, or a baseline that had nearly all its hosts. */
static bool is_vouched(const struct capacities *all, const struct node *node)
{
    const struct criteria *criteria = all->pass->criteria;
    int known = 0;
    for (int at = 0; at < node->count; at++) {
        const struct baseline_host *before =
            baseline_find(all->pass->baseline, all->pass->names[node->hosts[at]]);
        known += before && before->cut_mb_per_s[node->level - LEVEL_LEAF] > 0;
    }
    return criteria->blocking_count > 0 || known > all->least_share * node->count;
}

/* That of the narrowest cut that has no fault, and that its own uplinks limit if there is any. */
static void state_oversubscription(const struct capacities *all, int level)
{
    struct pass *pass = all->pass;
    double ratios[2] = {0}; /* of the cuts that were held back, and of the others */
    bool beyond_luck = false;
    for (int node = all->tree->host_count; node < all->tree->node_count; node++) {
        if (all->tree->nodes[node].level != level || !is_judged(all, node) ||
            (pass->blamed[node] && !pass->blamed[all->tree->node_count - 1]))
            continue;
        enum end end = all->carried[node][SENDER] < all->carried[node][RECEIVER];
        double offered = fmin(all->offered[node][end], room(all, all->offered, node, end));
        double share = all->carried[node][end] / offered;
        double *ratio = &ratios[!is_held_back(all, node, end)];
        *ratio = fmax(*ratio, fmax(1 / share, 1));
        beyond_luck |= share <= all->least_share && !is_vouched(all, &all->tree->nodes[node]) &&
                       (all->cuts[node].scatter[end] < EVEN_FLOWS ||
                        1 - share > luck(all, node, end, offered));
    }
    double ratio = pass->survey->oversubscription[level] = ratios[ratios[1] > 0];
    if (beyond_luck && !pass->blamed[all->tree->node_count - 1])
        report_hosts(
            pass,
            (struct finding){
                SEVERITY_WARN, .metric = METRIC_BLOCKING, .measured = ratio, .expected = 1,
                .detail = text_format("the %s' uplinks are oversubscribed %.1f:1; if that is "
                                      "the design, say so with --blocking",
                                      level == LEVEL_LEAF ? "leaves" : "pods", ratio)},
            KIND_FABRIC, NULL, 0);
}

/* Every cut is loaded once, and one that seems short until that is proven. */
static void plan_loads(const struct capacities *all)
{
    struct pass *pass = all->pass;
    for (int node = all->tree->host_count; node < all->tree->node_count - 1; node++) {
        const struct node *own = &all->tree->nodes[node];
        if (all->tree->nodes[own->parent].children == 1 || all->offered[node][SENDER] == 0 ||
            all->cuts[node].attempts >= (all->doubted[node] ? LOAD_ATTEMPTS : 1))
            continue;
        *APPEND(pass->plan->cuts, pass->plan->cut_count) = node;
        pass->plan->repeats_load |= all->cuts[node].attempts > 0;
        if (all->doubted[node] || !pass->as_found || pass->criteria->blocking_count > 0) {
            sentence_add(&pass->verdict->gaps, "not all uplinks have been %s",
                         all->doubted[node] ? "shown to carry enough" : "loaded");
        } else {
            sentence_add(&pass->verdict->remarks,
                         "The uplinks were not measured under many flows at once, so their "
                         "capacity was not judged.");
        }
    }
}

void judge_cuts(struct pass *pass)
{
    const struct tree *tree = pass->tree;
    struct capacities all = {
        .pass = pass,
        .tree = tree,
        .cuts = pass->survey->cuts,
        .least_share = (1 - pass->criteria->tolerances.bandwidth) * (1 + ROUNDING),
        .offered = allocate(tree->node_count, sizeof(rates)),
        .carried = allocate(tree->node_count, sizeof(rates)),
        .doubted = allocate(tree->node_count, sizeof(bool)),
    };
    for (int node = 0; node < tree->node_count; node++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            double measured = all.cuts[node].mb_per_s[end];
            all.offered[node][end] =
                node < tree->host_count ? measured : supply(&all, all.offered, node, end);
            all.carried[node][end] = measured > 0 ? measured : all.offered[node][end];
        }
    static const enum criterion order[] = {CRITERION_BLOCKING, CRITERION_BASELINE,
                                           CRITERION_EARLIER_PASSES, CRITERION_PEERS};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        apply(&all, order[i]);
    if (!pass->baseline->hosts && !pass->as_found)
        apply(&all, CRITERION_NONE);
    for (int level = LEVEL_LEAF; level < tree->depth && pass->readings->flow_count > 0; level++)
        state_oversubscription(&all, level);
    plan_loads(&all);
    if (pass->criteria->blocking_count > fmax(tree->depth - LEVEL_LEAF, 1) &&
        !pass->topology->cabled)
        sentence_add(&pass->verdict->gaps,
                     "--blocking gives %d levels, but no pods show among these hosts; list them in "
                     "--topology, or give one ratio",
                     pass->criteria->blocking_count);
    free(all.offered);
    free(all.carried);
    free(all.doubted);
}
