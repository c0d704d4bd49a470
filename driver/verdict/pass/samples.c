/* Most pairs that were slow under load only shared a cable. Trying them all again would take as
 * long as the run, so this chooses enough of them to cross every cable. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/pass.h"

int scrambling_step(int count)
{
    for (int step = (int)(0.618 * count); step > 1; step--) {
        int common = count;
        for (int rest = step; rest > 0;) {
            int next = common % rest;
            common = rest;
            rest = next;
        }
        if (common == 1)
            return step;
    }
    return 1;
}

/* How many times its limit the pair took under load, in its slower direction. */
static double slowness(const struct pairs *pairs, int host, int partner)
{
    const struct cell *cells[] = {cell_of(pairs, host, partner), cell_of(pairs, partner, host)};
    return fmaxf(cells[0]->loaded_us / cells[0]->limit_us,
                 cells[1]->loaded_us / cells[1]->limit_us);
}

/* Returns whether it was planned. */
static bool plan_if_open(const struct pairs *pairs, int host, int partner)
{
    const struct cell *out = cell_of(pairs, host, partner);
    bool open = !out->quiet && (is_slow(out) || is_slow(cell_of(pairs, partner, host))) &&
                is_present(pairs->pass, host) && is_present(pairs->pass, partner);
    if (open)
        plan_retest(pairs->pass, (struct retest){host, partner}, pairs->pass->owes_retests);
    return open;
}

/* By host and level, the samples still due. A part-filled leaf has the cables of a full one. */
static int (*find_due(const struct pairs *pairs))[LEVELS]
{
    const struct tree *tree = pairs->tree;
    int(*due)[LEVELS] = allocate(pairs->hosts, sizeof *due);
    int largest[LEVELS] = {0};
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        largest[node->level] = (int)fmax(largest[node->level], node->count);
    for (int host = 0; pairs->pass->survey->fits && host < pairs->hosts; host++) {
        for (int level = LEVEL_LEAF; level <= tree->depth; level++)
            due[host][level] =
                SAMPLES_A_HOST * largest[level - 1] / tree_node(tree, level - 1, host)->count;
        for (int partner = 0; partner < pairs->hosts; partner++)
            if (cell_of(pairs, host, partner)->quiet && slowness(pairs, host, partner) > 1)
                due[host][tree_level(tree, host, partner)]--;
    }
    return due;
}

/* Where no leaves show, no cut can be loaded. Load that slows some hosts far more than the rest is
 * then the only sign of a narrow one. Each host's middle half of readings is safe from dips. */
static void judge_hidden_cuts(const struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    double *loads = allocate(pairs->hosts, sizeof *loads);
    double *values = allocate(pairs->hosts, sizeof *values);
    for (int host = 0; host < pairs->hosts; host++) {
        size_t count = 0;
        for (int partner = 0; partner < pairs->hosts; partner++)
            if (cell_of(pairs, host, partner)->loaded_us > 0)
                values[count++] = fmax(slowness(pairs, host, partner), 1);
        sort_values(values, count);
        size_t outer = count / 4;
        for (size_t i = outer; i < count - outer; i++)
            loads[host] += values[i] / (double)(count - 2 * outer);
    }
    double usual = median_of(loads, pairs->hosts);
    double worst = loads[pairs->hosts - SWITCH_HOSTS_LEAST];
    if (worst > UNEVEN_LOAD * usual || (worst > UNDISTURBED && pass->criteria->blocking_count > 0))
        sentence_add(&pass->verdict->gaps, "load slows some hosts, but latency shows no leaves, so "
                                           "their uplinks could not be tested; give --topology");
    else if (worst > UNDISTURBED)
        report_hosts(pass,
                     (struct finding){SEVERITY_WARN, .metric = METRIC_BLOCKING,
                                      .detail = text_copy(
                                          "pairs slowed each other under load, but latency shows "
                                          "no leaves, so no uplink was tested; give --topology")},
                     KIND_FABRIC, NULL, 0);
    else if (pass->survey->source == TREE_INFERRED)
        sentence_add(&pass->verdict->remarks,
                     "Latency shows only one switch, so no uplink was loaded.");
    free(values);
    free(loads);
}

/* Each host's slowest pair is among them, so that a mild fault or load hides no grave one. */
void plan_samples(const struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    if (!pass->all_pairs || !pass->readings->scheduled)
        return;
    int hosts = pairs->hosts;
    int(*due)[LEVELS] = find_due(pairs);
    int step = scrambling_step(hosts);
    for (int host = 0; host < hosts; host++) {
        int slowest = host;
        double worst = 1;
        for (int partner = 0; partner < hosts; partner++)
            if (slowness(pairs, host, partner) > worst) {
                worst = slowness(pairs, host, partner);
                slowest = partner;
            }
        plan_if_open(pairs, host, slowest);
    }
    for (int turn = 0; turn < hosts; turn++)
        for (int host = 0; host < hosts; host++) {
            int partner = partner_in_turn(host, turn, step, hosts);
            int level = tree_level(pass->tree, host, partner);
            if (host < partner && (due[host][level] > 0 || due[partner][level] > 0) &&
                plan_if_open(pairs, host, partner)) {
                due[host][level]--;
                due[partner][level]--;
            }
        }
    free(due);
}

void judge_hidden_switches(const struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    double counts[2] = {0}; /* of the pairs within a leaf, and of those that load slowed */
    for (int host = 0; host < pairs->hosts; host++) {
        const struct node *leaf = tree_node(pass->tree, LEVEL_LEAF, host);
        counts[0] += leaf->count - 1;
        for (int i = 0; i < leaf->count; i++)
            counts[1] += slowness(pairs, host, leaf->hosts[i]) > CLEARLY_WORSE;
    }
    pass->leaves_are_crowded = counts[1] > CROWDED_SHARE * counts[0];
    if (pass->all_pairs && !pass->as_found && pass->readings->pass == 1 &&
        pass->tree->depth == LEVEL_LEAF && pass->survey->fits && !pass->run->shared_cores &&
        !pass->run->per_rank && pairs->hosts >= 2 * SWITCH_HOSTS_LEAST)
        judge_hidden_cuts(pairs);
}
