/* The flows that load a cut, or one cable. */
#include <stdlib.h>
#include <sys/param.h>

#include "accept/schedule.h"
#include "base/memory.h"

/* For each host, at first. Fewer would measure the luck of the routes: with 6, a sound leaf reads
 * 9% low, and with 18, 2%. Each later attempt has as many more. */
#define PARTNERS 18
/* Hosts further away are not needed once there are this many for each host behind the cut. */
#define PARTNERS_A_HOST 3
/* A cable gets flows until they could take this share of its speed. */
#define FILLED 0.92

/* The nearest hosts come first, since the way to others may be narrower. */
static struct round load_cut(const struct tree *tree, const struct node *cut, int attempts,
                             const bool *absent)
{
    struct round round = {PHASE_LOAD};
    int *ring = allocate(tree->host_count, sizeof *ring);
    int outside = 0;
    for (int level = cut->level + 1;
         level <= tree->depth && outside < MAX(PARTNERS_A_HOST * cut->count, PARTNERS); level++) {
        const struct node *around = tree_node(tree, level, cut->hosts[0]);
        int count = 0;
        for (int i = 0; i < around->count; i++)
            if (!absent[around->hosts[i]] &&
                tree_level(tree, cut->hosts[0], around->hosts[i]) == level)
                ring[count++] = around->hosts[i];
        int partners = MIN(count, PARTNERS * (attempts + 1));
        long step = scrambling_step(count);
        for (int flow = 0; count > 0 && flow < cut->count * partners; flow++)
            if (!absent[cut->hosts[flow / partners]])
                round_add(&round, cut->hosts[flow / partners],
                          ring[(flow + attempts * cut->count) * step % count]);
        outside += count;
    }
    free(ring);
    return round;
}

/* Each host takes one flow. With `apart`, the flows share no other cable either. */
static bool can_join(const struct survey *survey, const struct topology *topology,
                     const struct round *round, struct pair pair, const int *hops, int count,
                     int hop, bool apart)
{
    for (const struct pair *other = round->pairs; other < round->pairs + round->count; other++) {
        if (other->initiator == pair.initiator || other->responder == pair.responder ||
            other->initiator == pair.responder || other->responder == pair.initiator)
            return false;
        int others[ROUTE_HOPS_MAX];
        for (int at = survey_route(survey, topology, other->initiator, other->responder, others);
             at-- > 0;)
            for (int i = 0; i < count; i++)
                if (hops[i] == others[at] && hops[i] != hop &&
                    (apart || topology->cables[hops[i] / 2].speed.mb_per_s <
                                  topology->cables[hop / 2].speed.mb_per_s))
                    return false;
    }
    return true;
}

/* Whether a group of flows shares no host and no cable with what is taken; or with `take`, marks
 * its own. `taken` is by host, and after those by hop. */
static bool use(const struct survey *survey, const struct topology *topology,
                const struct round *group, bool *taken, bool take)
{
    bool fits = true;
    for (const struct pair *pair = group->pairs; fits && pair < group->pairs + group->count;
         pair++) {
        int parts[ROUTE_HOPS_MAX + 2] = {pair->initiator, pair->responder};
        int count = 2 + survey_route(survey, topology, pair->initiator, pair->responder, parts + 2);
        for (int i = 0; i < count; i++) {
            bool *part = &taken[parts[i] + (i >= 2) * survey->tree.host_count];
            fits &= take || !*part;
            *part |= take;
        }
    }
    return fits;
}

/* Runs as many groups at once as fit, and frees them. One flow by itself comes first, to show what
 * hosts can offer. A cable that the routes give only one flow at a time has been tried as a pair.
 */
static void pack_groups(struct schedule *schedule, const struct survey *survey,
                        const struct topology *topology, struct round *groups)
{
    size_t count = 2 * topology->cable_count;
    for (size_t first = 0; first < count; first++) {
        struct round round = {PHASE_FILL};
        if (groups[first].count < 2)
            continue;
        if (schedule->count == 0)
            schedule_one(schedule, PHASE_FILL, groups[first].pairs->initiator,
                         groups[first].pairs->responder);
        bool *taken = allocate(survey->tree.host_count + count, sizeof *taken);
        for (struct round *group = groups + first; group < groups + count; group++)
            if (group->count > 1 && use(survey, topology, group, taken, false)) {
                use(survey, topology, group, taken, true);
                for (size_t i = 0; i < group->count; i++)
                    round_add(&round, group->pairs[i].initiator, group->pairs[i].responder);
                group->count = 0;
            }
        schedule_add(schedule, round);
        free(taken);
    }
    for (size_t hop = 0; hop < count; hop++)
        free(groups[hop].pairs);
}

static void load_cables(struct schedule *schedule, const struct judgement *judgement,
                        const struct topology *topology)
{
    const struct retest_plan *plan = &judgement->plan;
    int hosts = judgement->survey.tree.host_count;
    struct round *rounds = allocate(2 * topology->cable_count, sizeof *rounds);
    const struct cut *rates = judgement->survey.cuts;
    double *room = allocate(2 * topology->cable_count, sizeof *room);
    for (size_t i = 0; i < plan->hop_count; i++)
        room[plan->hops[i]] = FILLED * topology->cables[plan->hops[i] / 2].speed.mb_per_s;
    /* Groups that are spread over the fabric can run at once. */
    long step = scrambling_step(hosts * hosts);
    for (int apart = 1; apart >= 0; apart--)
        for (long place = 0; place < (long)hosts * hosts; place++) {
            long scrambled = place * step % ((long)hosts * hosts);
            struct pair pair = {(int)(scrambled % hosts), (int)(scrambled / hosts)};
            int hops[ROUTE_HOPS_MAX];
            int count = plan->sound[pair.initiator] && plan->sound[pair.responder]
                            ? survey_route(&judgement->survey, topology, pair.initiator,
                                           pair.responder, hops)
                            : 0;
            for (int i = 0; i < count; i++)
                if (room[hops[i]] > 0 && can_join(&judgement->survey, topology, &rounds[hops[i]],
                                                  pair, hops, count, hops[i], apart)) {
                    round_add(&rounds[hops[i]], pair.initiator, pair.responder);
                    room[hops[i]] -= MIN(rates[pair.initiator].mb_per_s[SENDER],
                                         rates[pair.responder].mb_per_s[RECEIVER]);
                }
        }
    pack_groups(schedule, &judgement->survey, topology, rounds);
    free(room);
    free(rounds);
}

void schedule_loads(struct schedule *schedule, const struct judgement *judgement,
                    const struct topology *topology, const bool *absent)
{
    const struct retest_plan *plan = &judgement->plan;
    const struct tree *tree = &judgement->survey.tree;
    for (size_t i = 0; i < plan->cut_count; i++)
        schedule_add(schedule, load_cut(tree, &tree->nodes[plan->cuts[i]],
                                        judgement->survey.cuts[plan->cuts[i]].attempts, absent));
    if (schedule->count > 0)
        return;
    if (plan->hop_count > 0)
        load_cables(schedule, judgement, topology);
    for (const struct load_order *load = plan->loads; load < plan->loads + plan->load_count;
         load++) {
        struct round round = {load->phase};
        for (size_t i = 0; i < load->count; i++)
            round_add(&round, load->flows[i].src, load->flows[i].dst);
        schedule_add(schedule, round);
    }
}
