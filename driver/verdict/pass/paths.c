/* What a pair should take, given its hosts and its way, and the pairs that take longer. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/pass.h"

/* The pairs that meet at one level. */
struct way_class {
    double *least_us; /* by leaf's node, or within a leaf by host: its best pair; 0 for none */
    int count;        /* of those */
    double usual_us;  /* their median */
    struct standard standard; /* of its own, beside that of the hosts; all zero for none */
};

struct paths {
    struct pairs *pairs;
    const struct tree *tree;
    struct way_class (*classes)[LEVELS]; /* by generation; for a latency, all are in the first */
    double oldest_us;                    /* a typical host of the slowest generation */
    double nearest_us;                   /* the latency within a leaf, in the fastest generation */
};

static int unit_of(const struct tree *tree, int level, int host)
{
    return tree->node_of[level > LEVEL_LEAF][host];
}

/* A pair belongs to the generation of its slower host. */
static struct way_class *class_of(const struct paths *paths, int src, int dst, int level)
{
    const struct pairs *pairs = paths->pairs;
    int slower =
        pairs->ends[src][SENDER].peers_us > pairs->ends[dst][RECEIVER].peers_us ? src : dst;
    return &paths->classes[pairs->latency ? 0 : pairs->pass->rate_of[slower]][level];
}

/* A host that has failed explains all its pairs, and any other those that are no slower than it. */
static struct standard standard_of_hosts(const struct pairs *pairs, int src, int dst, int level)
{
    struct standard standard = {.criterion = CRITERION_PEERS};
    const struct estimate_of_end *ends[] = {&pairs->ends[src][SENDER], &pairs->ends[dst][RECEIVER]};
    for (int i = 0; i < 2; i++) {
        double usual_us = ends[i]->time_us > ends[i]->standard.limit_us
                              ? fmax(ends[i]->time_us, ends[i]->peers_us)
                              : ends[i]->peers_us;
        standard.expected_us = fmax(standard.expected_us, usual_us);
        standard.limit_us = fmax(standard.limit_us,
                                 fmax(usual_us * pairs->fail_factor, ends[i]->time_us * SCATTER));
    }
    double more_us = allowance_us(pairs, level, standard.expected_us);
    standard.expected_us += more_us;
    standard.limit_us += more_us * pairs->fail_factor;
    return standard;
}

/* A late host adds the same to all its pairs. So does a leaf behind a further switch, unless
 * ibnetdiscover has shown that there is none. */
static double delay_us(const struct paths *paths, const struct way_class *class, int level,
                       int host)
{
    double leaf_us = class->least_us[unit_of(paths->tree, level, host)] - class->usual_us;
    return fmax(paths->pairs->ends[host][SENDER].time_us - paths->nearest_us, 0) +
           (level > LEVEL_LEAF && !paths->pairs->pass->topology->cabled ? fmax(leaf_us, 0) : 0);
}

static struct standard standard_of(const struct paths *paths, int src, int dst)
{
    const struct pairs *pairs = paths->pairs;
    int level = tree_level(paths->tree, src, dst);
    const struct way_class *class = class_of(paths, src, dst, level);
    struct standard standard = class->standard;
    if (!pairs->latency) {
        struct standard own = standard_of_hosts(pairs, src, dst, level);
        standard = own.limit_us > standard.limit_us ? own : standard;
    } else if (standard.limit_us > 0) {
        standard.expected_us +=
            delay_us(paths, class, level, src) + delay_us(paths, class, level, dst);
        bool long_cables = level > LEVEL_LEAF && standard.criterion == CRITERION_PEERS;
        standard.limit_us =
            standard.expected_us +
            (pairs->fail_factor - 1) * fmax(standard.expected_us, long_cables * CABLED_LATENCY_US);
    } else {
        standard = (struct standard){class->usual_us, INFINITY};
    }
    if (pairs->limit_us < standard.limit_us &&
        pairs->ends[src][SENDER].time_us <= pairs->limit_us &&
        pairs->ends[dst][RECEIVER].time_us <= pairs->limit_us)
        return (struct standard){standard.expected_us, pairs->limit_us, CRITERION_LIMITS};
    return standard;
}

/* Under load all of a leaf's pairs can be slow, so only fast or quiet readings count. */
static void find_least(struct paths *paths)
{
    const struct pairs *pairs = paths->pairs;
    for (int src = 0; src < pairs->hosts; src++)
        for (int dst = 0; dst < pairs->hosts; dst++) {
            const struct cell *cell = cell_of(pairs, src, dst);
            if (cell->time_us == 0)
                continue;
            int level = tree_level(paths->tree, src, dst);
            if (!pairs->latency && !cell->quiet &&
                cell->time_us > standard_of_hosts(pairs, src, dst, level).limit_us)
                continue;
            double *least_us = class_of(paths, src, dst, level)->least_us;
            for (int i = 0; i < 2; i++) {
                double *own_us = &least_us[unit_of(paths->tree, level, i ? src : dst)];
                *own_us = *own_us > 0 && *own_us < cell->time_us ? *own_us : cell->time_us;
            }
        }
}

static void find_usual(struct way_class *class, int nodes)
{
    double *known = allocate(nodes, sizeof *known);
    for (int node = 0; node < nodes; node++)
        if (class->least_us[node] > 0)
            known[class->count++] = class->least_us[node];
    class->usual_us = class->count ? percentile_of(known, class->count, 0.5) : 0;
    free(known);
}

/* A class is held to the mean of those pairs that are like its best. Hosts within a leaf that are
 * at several distances are a torus or the like. */
static void expect_latencies(struct paths *paths)
{
    const struct pairs *pairs = paths->pairs;
    struct pass *pass = pairs->pass;
    double sums_us[LEVELS] = {0};
    double counts[LEVELS] = {0};
    double inner = 0;
    double outlying = 0;
    for (int src = 0; src < pairs->hosts; src++)
        for (int dst = 0; dst < pairs->hosts; dst++) {
            double time_us = cell_of(pairs, src, dst)->time_us;
            int level = tree_level(paths->tree, src, dst);
            const struct way_class *class = &paths->classes[0][level];
            bool alike = time_us > 0 && time_us <= class->usual_us * HOP_CLASS_WIDTH;
            sums_us[level] += alike * time_us;
            counts[level] += alike;
            if (level > LEVEL_LEAF || time_us == 0)
                continue;
            inner++;
            outlying +=
                time_us - delay_us(paths, class, level, src) - delay_us(paths, class, level, dst) >
                class->usual_us * HOP_CLASS_WIDTH * HOP_CLASS_WIDTH;
        }
    if (pass->all_pairs && pairs->comparable && !pass->topology->cabled &&
        outlying >= fmax(MISFIT_SHARE * inner, 2 * pairs->hosts))
        pass->survey->fits = false;
    for (int level = LEVEL_LEAF; level <= paths->tree->depth; level++) {
        double mean_us = counts[level] > 0 ? sums_us[level] / counts[level] : 0;
        /* Among few pairs, only a topology can say which are alike. */
        bool known =
            pass->all_pairs || pass->topology->cabled ||
            (level == LEVEL_LEAF && pass->survey->source == TREE_LISTED && pass->leaves_known);
        pass->survey->typical_us[pairs->size][level] = mean_us;
        if (known && pairs->comparable && pass->survey->fits && pairs->hosts >= PEERS_LEAST)
            paths->classes[0][level].standard =
                (struct standard){mean_us, mean_us, CRITERION_PEERS};
    }
}

/* How many times slower than a host's the slowest port between switches is; infinite if unknown. */
static double narrowing(const struct pass *pass)
{
    double host = 0;
    for (int i = 0; i < pass->hosts; i++)
        host = fmax(host, host_port_mb_per_s(pass, i));
    double cable = fmin(host, slowest_cable_mb_per_s(pass));
    return cable > 0 ? host / cable : INFINITY;
}

/* Where most of three or more leaves have no way as wide as a host's link, that is the design,
 * unless their ports say otherwise. So is a way that suits the oldest generation of hosts. */
static void expect_bandwidths(struct paths *paths, struct way_class *classes)
{
    const struct pairs *pairs = paths->pairs;
    struct pass *pass = pairs->pass;
    for (int level = LEVEL_LEAF; level <= paths->tree->depth; level++) {
        double usual_us = classes[level].usual_us;
        double *typical_us = &pass->survey->typical_us[pairs->size][level];
        *typical_us = fmax(*typical_us, usual_us);
        double near_us = classes[LEVEL_LEAF].usual_us;
        near_us += allowance_us(pairs, level, near_us);
        double ports_us = near_us * narrowing(pass);
        bool ranks = pass->run->per_rank && !pass->machine_of;
        bool shared =
            fmin(tree_count(paths->tree, level - 1), classes[level].count) >= PEERS_LEAST ||
            usual_us <=
                paths->oldest_us * pairs->warning_factor + allowance_us(pairs, level, usual_us);
        if (level == LEVEL_LEAF || classes[LEVEL_LEAF].usual_us == 0 ||
            usual_us <= near_us * pairs->warning_factor || !(shared || ranks))
            continue;
        classes[level].standard =
            (struct standard){usual_us, usual_us * pairs->fail_factor, CRITERION_PEERS};
        if (ranks)
            continue;
        struct finding finding =
            finding_of_time(pairs, usual_us, (struct standard){near_us, 0, CRITERION_PEERS});
        finding.severity = SEVERITY_WARN;
        /* Until the run is through, even the hosts' best readings may have met contention. */
        if (pass->finished && pass->survey->fits && usual_us > ports_us * pairs->fail_factor)
            finding =
                finding_of_time(pairs, usual_us, (struct standard){ports_us, 0, CRITERION_PORTS});
        finding.detail = text_copy("between leaves, and for all such pairs alike");
        report_node(pass, finding, paths->tree->node_count - 1);
    }
}

/* No host's own reading shows a slower spine. Other leaves may lie further apart, so it takes as
 * many as there were. */
static void expect_as_before(struct paths *paths, const struct baseline *baseline,
                             enum criterion criterion)
{
    const struct pairs *pairs = paths->pairs;
    int size = readings_find_size(&baseline->index, pairs->bytes);
    int leaves = 0;
    for (size_t host = 0; host < baseline->index.hosts.names.count; host++)
        leaves = (int)fmax(leaves, baseline->hosts[host].leaf + 1);
    if (size < 0 || !pairs->pass->all_pairs || leaves != tree_count(paths->tree, LEVEL_LEAF))
        return;
    double before_us = baseline->far_us[size];
    for (size_t rate = 0; before_us > 0 && rate <= pairs->pass->criteria->line_rate_count; rate++) {
        struct standard *standard = &paths->classes[rate][LEVEL_POD].standard;
        if (standard->expected_us > before_us * pairs->fail_factor)
            *standard = (struct standard){before_us, before_us * pairs->fail_factor, criterion};
    }
}

/* Latency alone cannot tell a leaf behind a further switch from one whose uplinks are all late. */
static void judge_remote_leaves(const struct paths *paths)
{
    const struct pairs *pairs = paths->pairs;
    struct pass *pass = pairs->pass;
    const struct tree *tree = paths->tree;
    const struct way_class *classes = paths->classes[0];

    for (int leaf = tree->host_count; tree->nodes[leaf].level == LEVEL_LEAF; leaf++) {
        int level = LEVEL_POD;
        while (level < tree->depth && classes[level].least_us[leaf] == 0)
            level++;
        bool apart = level == tree->depth && level > LEVEL_POD &&
                     tree->nodes[tree->node_count - 1].children == 2;
        const struct way_class *others = &classes[tree->depth - apart];
        double hosts_us = INFINITY;
        for (int i = 0; i < tree->nodes[leaf].count; i++)
            hosts_us = fmin(hosts_us, delay_us(paths, &classes[LEVEL_LEAF], LEVEL_LEAF,
                                               tree->nodes[leaf].hosts[i]));
        double time_us = classes[level].least_us[leaf] - hosts_us;
        if (others->standard.limit_us == 0 ||
            time_us <= others->standard.expected_us * pairs->fail_factor)
            continue;

        struct finding finding = finding_of_time(pairs, time_us, others->standard);
        bool beyond = time_us > REMOTE_MOST * others->standard.expected_us;
        finding.severity = beyond && pass->finished ? SEVERITY_FAIL : SEVERITY_WARN;
        finding.detail = text_copy(beyond ? "to all other leaves"
                                          : "to all other leaves, which longer cables or a "
                                            "further switch would explain");
        report_node(pass, finding, leaf);
    }
}

/* A limit can also set a least time, as a check that the traffic took the right network. */
static void judge_fastest(const struct paths *paths, int src, int dst)
{
    const struct pairs *pairs = paths->pairs;
    double least_us;
    limits_on_time(&pairs->pass->criteria->limits, pairs->bytes, &least_us, &(double){0});
    pairs->pass->verdict->criteria |= (least_us > 0) << CRITERION_LIMITS;
    double time_us = cell_of(pairs, src, dst)->time_us;
    if (time_us == 0 || time_us >= least_us * (1 - ROUNDING))
        return;
    bool all = pairs->ends[src][SENDER].peers_us < least_us;
    report_hosts(pairs->pass,
                 finding_of_time(pairs, time_us, (struct standard){least_us, 0, CRITERION_LIMITS}),
                 all ? KIND_FABRIC : KIND_LINK, (int[]){src, dst}, all ? 0 : 2);
}

/* A slow pair is a suspect once load cannot be the reason. */
static void find_suspects(const struct paths *paths, struct slow_pair *lists[2], size_t counts[2])
{
    const struct pairs *pairs = paths->pairs;
    int fastest[2] = {0, 0};
    float fastest_us = INFINITY;
    for (int src = 0; src < pairs->hosts; src++)
        for (int dst = 0; dst < pairs->hosts; dst++) {
            struct cell *cell = cell_of(pairs, src, dst);
            if (cell->time_us == 0)
                continue;
            struct standard standard = standard_of(paths, src, dst);
            cell->expected_us = (float)standard.expected_us;
            cell->limit_us = (float)standard.limit_us;
            if (cell->time_us < fastest_us) {
                fastest_us = cell->time_us;
                fastest[0] = src;
                fastest[1] = dst;
            }
            if (cell->corrupt)
                *APPEND(lists[1], counts[1]) =
                    (struct slow_pair){src, dst, INFINITY, .proven = true};
            if (!is_slow(cell) ||
                !(cell->quiet || cell->time_us <= standard.expected_us * UNDISTURBED))
                continue;
            bool proven = retests_of(pairs, cell, standard.expected_us) == RETESTS;
            if (standard.criterion == CRITERION_LIMITS)
                standard.expected_us = standard.limit_us;
            *APPEND(lists[0], counts[0]) =
                (struct slow_pair){src, dst, cell->time_us, standard, proven};
        }
    judge_fastest(paths, fastest[0], fastest[1]);
}

static void set_classes(struct paths *paths, size_t generations)
{
    struct pairs *pairs = paths->pairs;
    struct pass *pass = pairs->pass;
    int nodes = paths->tree->node_count;
    for (int host = 0; host < pairs->hosts; host++) {
        double peers_us = pairs->ends[host][SENDER].peers_us;
        paths->nearest_us = fmin(paths->nearest_us, peers_us > 0 ? peers_us : INFINITY);
        paths->oldest_us = fmax(paths->oldest_us, peers_us);
    }
    find_least(paths);
    for (size_t rate = 0; rate < generations; rate++) {
        for (int level = LEVEL_LEAF; level < LEVELS; level++)
            find_usual(&paths->classes[rate][level], nodes);
        if (!pairs->latency)
            expect_bandwidths(paths, paths->classes[rate]);
    }
    if (pairs->latency)
        expect_latencies(paths);
    if (pairs->latency && !pass->topology->cabled &&
        tree_count(paths->tree, LEVEL_LEAF) >= PEERS_LEAST)
        judge_remote_leaves(paths);
    if (pass->all_pairs && pairs->comparable)
        pass->estimates->far_us[pairs->size] =
            (float)pass->survey->typical_us[pairs->size][LEVEL_POD];
    expect_as_before(paths, pass->baseline, CRITERION_BASELINE);
}

void judge_paths(struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    size_t generations = pass->criteria->line_rate_count + 1;
    size_t nodes = pass->tree->node_count;
    struct paths paths = {pairs, pass->tree, allocate(generations, sizeof *paths.classes),
                          .nearest_us = INFINITY};
    double *least_us = allocate(generations * LEVELS * nodes, sizeof *least_us);
    for (size_t i = 0; i < generations * LEVELS; i++)
        paths.classes[i / LEVELS][i % LEVELS].least_us = least_us + i * nodes;
    set_classes(&paths, generations);

    struct slow_pair *lists[2] = {0}; /* slow, and corrupt */
    size_t counts[2] = {0};
    find_suspects(&paths, lists, counts);
    double *bounds = bound_cables(pairs);
    blame_pairs(pairs, lists[0], counts[0], bounds);
    blame_pairs(pairs, lists[1], counts[1], NULL);
    for (const struct slow_pair *pair = lists[0]; pair < lists[0] + counts[0]; pair++)
        if (!pair->proven && !pair->explained)
            plan_retest(pass,
                        (struct retest){pair->src, pair->dst,
                                        cell_of(pairs, pair->src, pair->dst)->retests, true},
                        pass->owes_retests);
    plan_samples(pairs);
    free(bounds);
    free(lists[0]);
    free(lists[1]);
    free(least_us);
    free(paths.classes);
}
