/* The rounds that a verdict asks for: retests of its doubts, and loads for its uplinks. */
#include <stdlib.h>
#include <sys/param.h>

#include "accept/schedule.h"
#include "base/memory.h"

#define WAVES_MOST 16
#define UPLINK_WAVES_MOST 6
#define RETEST_ROUNDS_PER_HOST 3
#define RETEST_ROUNDS_MORE 64

/* Doubts that wait for a round. */
struct queue {
    struct pair *pairs;
    size_t count;
};

/* Moves pairs from the queue into a round, with one at most on each uplink. The leaves may be wrong
 * or the spine narrow, so it takes only a few of the hosts too. */
static struct round take_sample_round(const struct leaves *leaves, struct queue *queue)
{
    struct round round = {PHASE_SAMPLE};
    size_t most = MAX(1, leaves->host_count / (leaves->count > 1 ? 8 : 16));
    bool *busy = allocate(leaves->host_count + leaves->count, sizeof *busy);
    bool *loaded = busy + leaves->host_count;
    size_t left = 0;
    for (size_t i = 0; i < queue->count; i++) {
        struct pair pair = queue->pairs[i];
        int from = leaves->leaf_of[pair.initiator];
        int to = leaves->leaf_of[pair.responder];
        if (round.count == most || busy[pair.initiator] || busy[pair.responder] ||
            (from != to && (loaded[from] || loaded[to]))) {
            queue->pairs[left++] = pair;
            continue;
        }
        round_add(&round, pair.initiator, pair.responder);
        busy[pair.initiator] = busy[pair.responder] = true;
        if (from != to)
            loaded[from] = loaded[to] = true;
    }
    queue->count = left;
    free(busy);
    if (round.count == 1)
        round.phase = PHASE_RETEST;
    return round;
}

struct triage {
    size_t hosts;
    bool *taken;   /* by pair */
    size_t *turns; /* by host */
    size_t turns_most;
    size_t links_alone_left;
    struct queue samples;
    struct queue alone;
};

static void admit(struct triage *triage, const struct doubt *doubt)
{
    bool *taken =
        &triage->taken[MIN(doubt->src, doubt->dst) * triage->hosts + MAX(doubt->src, doubt->dst)];
    bool rationed = doubt->alone && !doubt->of_host;
    size_t turns = MAX(triage->turns[doubt->src], doubt->of_host ? 0 : triage->turns[doubt->dst]);
    if (*taken || turns >= triage->turns_most || (rationed && triage->links_alone_left == 0))
        return;
    *taken = true;
    triage->turns[doubt->src]++;
    triage->turns[doubt->dst] += !doubt->of_host;
    triage->links_alone_left -= rationed;
    struct queue *queue = doubt->alone ? &triage->alone : &triage->samples;
    *APPEND(queue->pairs, queue->count) = (struct pair){doubt->src, doubt->dst};
}

static int urgency(const struct doubt *doubt)
{
    return 2 * doubt->required + doubt->of_host;
}

/* An answer often settles other doubts, so the first waves take only some. */
static void schedule_doubts(struct schedule *schedule, const struct verdict *verdict, int wave,
                            size_t most_rounds)
{
    size_t hosts = verdict->leaves.host_count;
    struct triage triage = {hosts, allocate(hosts * hosts, sizeof(bool)),
                            allocate(hosts, sizeof(size_t)), (size_t)3 << wave, (size_t)8 << wave};
    /* Mere warnings wait until nothing else does, so that they cannot use up the rounds. */
    for (int level = 3; level >= 0; level--) {
        if (level == 1 && triage.samples.count + triage.alone.count > 0)
            break;
        for (size_t i = 0; i < verdict->doubt_count; i++)
            if (urgency(&verdict->doubts[i]) == level)
                admit(&triage, &verdict->doubts[i]);
    }
    size_t end = schedule->count + most_rounds;
    for (size_t i = 0; i < triage.alone.count && schedule->count < end; i++)
        schedule_one(schedule, PHASE_RETEST, triage.alone.pairs[i].initiator,
                     triage.alone.pairs[i].responder);
    while (triage.samples.count > 0 && schedule->count < end)
        schedule_add(schedule, take_sample_round(&verdict->leaves, &triage.samples));
    free(triage.samples.pairs);
    free(triage.alone.pairs);
    free(triage.turns);
    free(triage.taken);
}

/* Deals partners for a leaf's hosts from the other leaves in turn, so that only its own uplink
 * fills. The nearest leaves come first, and each attempt has other pairs. */
static struct round load_uplink(const struct verdict *verdict, const bool *usable, int leaf,
                                bool avoid_suspects)
{
    const struct leaves *leaves = &verdict->leaves;
    struct round round = {PHASE_UPLINK};
    int *own = allocate(leaf_size(leaves, leaf), sizeof *own);
    size_t own_count = 0;
    for (int i = 0; i < leaf_size(leaves, leaf); i++)
        if (usable[leaf_members(leaves, leaf)[i]])
            own[own_count++] = leaf_members(leaves, leaf)[i];

    int *next = allocate(leaves->count, sizeof *next);
    for (int class = 0; class < CLASSES_MAX; class ++)
        for (size_t before = SIZE_MAX; before != round.count;) {
            before = round.count;
            for (int step = 1; step < leaves->count && round.count < own_count; step++) {
                int other = (leaf + step) % leaves->count;
                const int *members = leaf_members(leaves, other);
                while (next[other] < leaf_size(leaves, other) && !usable[members[next[other]]])
                    next[other]++;
                if (next[other] < leaf_size(leaves, other) &&
                    leaves_class(leaves, leaf, other) <= class &&
                    !(avoid_suspects && verdict->uplinks[other].suspect))
                    round_add(&round,
                              own[(round.count + verdict->uplinks[leaf].attempts) % own_count],
                              members[next[other]++]);
            }
        }
    free(next);
    free(own);
    return round;
}

static void schedule_uplinks(struct schedule *schedule, const struct verdict *verdict,
                             const bool *absent)
{
    const struct leaves *leaves = &verdict->leaves;
    bool *usable = allocate(leaves->host_count, sizeof *usable);
    for (int host = 0; host < leaves->host_count; host++)
        usable[host] = !absent[host] && !verdict->blamed[host];
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        if (!verdict->uplinks[leaf].wanted)
            continue;
        struct round round = load_uplink(verdict, usable, leaf, true);
        schedule_add(schedule, round.count > 0 ? round : load_uplink(verdict, usable, leaf, false));
    }
    free(usable);
}

/* Hosts and links come first, since only sound hosts can load an uplink. */
void schedule_follow_up(struct schedule *schedule, const struct verdict *verdict,
                        const bool *absent, struct effort *effort)
{
    size_t most = RETEST_ROUNDS_MORE + RETEST_ROUNDS_PER_HOST * (size_t)verdict->leaves.host_count;
    size_t before = schedule->count;
    if (effort->waves < WAVES_MOST)
        schedule_doubts(schedule, verdict, effort->waves, most - effort->rounds);
    effort->rounds += schedule->count - before;
    if (schedule->count > before) {
        effort->waves++;
    } else if (effort->uplink_waves < UPLINK_WAVES_MOST) {
        schedule_uplinks(schedule, verdict, absent);
        effort->uplink_waves += schedule->count > before;
    }
}
