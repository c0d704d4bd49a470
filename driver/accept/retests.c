/* Packs the retests that a verdict asks for into rounds. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "accept/schedule.h"
#include "base/memory.h"

/* New suspects that the first wave tries alone. One answer often explains many others. */
#define FIRST_WAVE_ALONE 8
/* Without routes, a cut gets one flow each way for this many hosts, so that few share a cable. */
#define HOSTS_A_FLOW 32
/* The same where no leaves are known, and any pair may cross one. */
#define HOSTS_A_BLIND_PAIR 16

/* What a round's pairs take up. */
struct packing {
    const struct survey *survey;
    const struct topology *topology;
    struct round round;
    bool *busy;      /* by host */
    int (*cuts)[2];  /* by node: the initiators in it, and the responders */
    bool (*hops)[2]; /* by cable and direction, then turn */
};

/* Tells whether the pair fits, or with `take` marks what it uses. */
static bool use(struct packing *packing, struct pair pair, bool take)
{
    const struct tree *tree = &packing->survey->tree;
    int ends[] = {pair.initiator, pair.responder};
    int hops[2][ROUTE_HOPS_MAX];
    int counts[2];
    for (int turn = 0; turn < 2; turn++)
        counts[turn] =
            survey_route(packing->survey, packing->topology, ends[turn], ends[!turn], hops[turn]);
    bool routed = counts[0] >= 0 && counts[1] >= 0;
    bool fits = true;
    for (int turn = 0; turn < 2; turn++) {
        fits &= !packing->busy[ends[turn]];
        packing->busy[ends[turn]] |= take;
        for (int i = 0; routed && i < counts[turn]; i++) {
            fits &= !packing->hops[hops[turn][i]][turn];
            packing->hops[hops[turn][i]][turn] |= take;
        }
        for (int level = tree_level(tree, ends[0], ends[1]); !routed && --level > LEVEL_HOST;) {
            int node = tree->node_of[level][ends[turn]];
            fits &= packing->cuts[node][turn] < MAX(1, tree->nodes[node].count / HOSTS_A_FLOW);
            packing->cuts[node][turn] += take;
        }
    }
    return fits;
}

/* Moves as many pairs as fit from the queue into a round. */
static struct round pack_round(const struct survey *survey, const struct topology *topology,
                               struct pair *queue, size_t *count)
{
    const struct tree *tree = &survey->tree;
    struct packing packing = {survey,
                              topology,
                              {PHASE_SAMPLE},
                              allocate(tree->host_count, sizeof(bool)),
                              allocate(tree->node_count, sizeof *packing.cuts),
                              allocate(2 * topology->cable_count, sizeof *packing.hops)};
    bool blind = !topology->routed &&
                 (tree->depth == LEVEL_LEAF || !survey->fits || survey->source == TREE_GUESSED);
    size_t most = blind ? MAX(1, tree->host_count / HOSTS_A_BLIND_PAIR) : SIZE_MAX;
    size_t left = 0;
    for (size_t i = 0; i < *count; i++) {
        struct pair pair = queue[i];
        bool open = packing.round.count < most && !packing.busy[pair.initiator] &&
                    !packing.busy[pair.responder];
        if (open && !use(&packing, pair, false))
            pair = (struct pair){pair.responder, pair.initiator};
        if (open && use(&packing, pair, false)) {
            use(&packing, pair, true);
            round_add(&packing.round, pair.initiator, pair.responder);
        } else {
            queue[left++] = queue[i];
        }
    }
    *count = left;
    free(packing.busy);
    free(packing.cuts);
    free(packing.hops);
    return packing.round;
}

/* What has been begun comes first. Until that is proven, and can explain the rest, no other suspect
 * is tried alone. */
static int urgency(const struct retest *retest)
{
    return retest->tries > 0 ? 2 : retest->of_host;
}

/* A wave tries no pair twice, and no suspect host, so that its retests lie apart in time. */
void schedule_retests(struct schedule *schedule, const struct judgement *judgement,
                      const struct topology *topology, int wave)
{
    const struct retest_plan *plan = &judgement->plan;
    size_t hosts = judgement->survey.tree.host_count;
    bool *taken = allocate(hosts * hosts, sizeof *taken);
    bool *tried = allocate(hosts, sizeof *tried);
    size_t alone_left = (size_t)FIRST_WAVE_ALONE << MIN(wave, 10);
    for (size_t i = 0; i < plan->retest_count; i++)
        alone_left *= plan->retests[i].tries == 0;
    struct pair *queue = NULL;
    size_t count = 0;
    int step = scrambling_step((int)plan->retest_count);
    for (int level = 2; level >= 0; level--)
        for (size_t i = 0; i < plan->retest_count; i++) {
            const struct retest *retest = &plan->retests[i * step % plan->retest_count];
            int src = retest->src;
            int dst = retest->dst;
            bool *pair_taken = &taken[MIN(src, dst) * hosts + MAX(src, dst)];
            bool partner_suspect = !plan->sound[dst];
            if (urgency(retest) != level || *pair_taken ||
                (retest->of_host && (tried[src] || (partner_suspect && tried[dst]))) ||
                (retest->alone && level < 2 && alone_left == 0))
                continue;
            *pair_taken = true;
            tried[src] |= retest->of_host;
            tried[dst] |= retest->of_host && partner_suspect;
            alone_left -= retest->alone && level < 2;
            if (retest->alone)
                schedule_one(schedule, PHASE_RETEST, src, dst);
            else
                *APPEND(queue, count) = (struct pair){src, dst};
        }
    while (count > 0) {
        struct round round = pack_round(&judgement->survey, topology, queue, &count);
        round.phase = round.count == 1 ? PHASE_RETEST : PHASE_SAMPLE;
        schedule_add(schedule, round);
    }
    free(queue);
    free(tried);
    free(taken);
}
