#include "accept/schedule.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

#define NEAR_ROUNDS 3
#define FAR_ROUNDS 2
#define NEAR_PARTNERS 3
#define FAR_PARTNERS 2

void schedule_free(struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->count; i++)
        free(schedule->rounds[i].pairs);
    free(schedule->rounds);
    *schedule = (struct schedule){0};
}

static void add_pair(struct round *round, int first, int second)
{
    *APPEND(round->pairs, round->count) = (struct pair){first, second};
}

static void add_round(struct schedule *schedule, struct round round)
{
    if (round.count > 0)
        *APPEND(schedule->rounds, schedule->count) = round;
}

void schedule_one(struct schedule *schedule, enum phase phase, int first, int second)
{
    struct round round = {phase};
    add_pair(&round, first, second);
    add_round(schedule, round);
}

/* The circle method: one seat stays, and the others turn past it. */
void schedule_all_pairs(struct schedule *schedule, const struct lineup *lineup)
{
    int turning = lineup->count - 1 + lineup->count % 2;
    for (int turn = 0; turn < turning; turn++) {
        struct round round = {PHASE_PAIRS};
        if (turning < lineup->count)
            add_pair(&round, lineup->hosts[turn], lineup->hosts[turning]);
        for (int step = 1; 2 * step < turning; step++)
            add_pair(&round, lineup->hosts[(turn + step) % turning],
                     lineup->hosts[(turn + turning - step) % turning]);
        add_round(schedule, round);
    }
}

static int leaf_end(const struct lineup *lineup, int first)
{
    int end = first;
    while (end < lineup->count && lineup->leaves[end] == lineup->leaves[first])
        end++;
    return end;
}

/* Each host meets the one after it, the one before it, and one two places away. That chains a leaf
 * together even past a slow host, so its hosts can be recognized by their latency. */
static void add_near_round(struct schedule *schedule, const struct lineup *lineup, int kind)
{
    struct round round = {PHASE_PAIRS};
    int reach = kind == 2 ? 2 : 1;
    for (int first = 0, end; first < lineup->count; first = end) {
        end = leaf_end(lineup, first);
        for (int at = first; at + reach < end; at++)
            if ((at - first) / reach % 2 == (kind == 1))
                add_pair(&round, lineup->hosts[at], lineup->hosts[at + reach]);
    }
    add_round(schedule, round);
}

/* The first half of the line faces the second. With an odd count, `start` decides who sits out. */
static void add_far_round(struct schedule *schedule, const struct lineup *lineup, int start,
                          int shift)
{
    struct round round = {PHASE_PAIRS};
    int half = lineup->count / 2;
    start *= lineup->count % 2;
    for (int at = 0; at < half; at++)
        add_pair(&round, lineup->hosts[start + at],
                 lineup->hosts[start + half + (at + shift) % half]);
    add_round(schedule, round);
}

void schedule_screen(struct schedule *schedule, const struct lineup *lineup, uint32_t pass)
{
    if (lineup->count <= SCREEN_ROUNDS) {
        schedule_all_pairs(schedule, lineup);
        return;
    }
    for (int kind = 0; kind < NEAR_ROUNDS; kind++)
        add_near_round(schedule, lineup, kind);
    int half = lineup->count / 2;
    for (int far = 0; far < FAR_ROUNDS; far++)
        add_far_round(schedule, lineup, far, (int)((pass - 1) % half) + far * half / 2);

    /* A few pairs by themselves show what an uncontended one can do. */
    int lone = SCREEN_ROUNDS - NEAR_ROUNDS - FAR_ROUNDS;
    for (int i = 0; i < lone; i++) {
        int at = lineup->count * i / lone;
        schedule_one(schedule, PHASE_RETEST, lineup->hosts[at], lineup->hosts[at + 1]);
    }
}

static bool is_among(const int *places, int count, int place)
{
    for (int i = 0; i < count; i++)
        if (places[i] == place)
            return true;
    return false;
}

/* Adds the places nearest to `centre`, on the leaf of places[0] or off it, until there are `most`.
 */
static int choose_places(const struct lineup *lineup, int centre, bool near, int *places, int count,
                         int most)
{
    for (int step = 0; step < 2 * lineup->count && count < most; step++) {
        int place = centre + (step % 2 ? (step + 1) / 2 : -step / 2);
        if (place >= 0 && place < lineup->count && !is_among(places, count, place) &&
            (lineup->leaves[place] == lineup->leaves[places[0]]) == near)
            places[count++] = place;
    }
    return count;
}

void schedule_host(struct schedule *schedule, const struct lineup *lineup, int host)
{
    int places[1 + NEAR_PARTNERS + FAR_PARTNERS] = {0};
    while (lineup->hosts[places[0]] != host)
        places[0]++;
    int opposite = (places[0] + lineup->count / 2) % lineup->count;
    int count = choose_places(lineup, places[0], true, places, 1, 1 + NEAR_PARTNERS);
    count = choose_places(lineup, opposite, false, places, count, COUNT_OF(places));
    count = choose_places(lineup, opposite, true, places, count, COUNT_OF(places));
    for (int second = 1; second < count; second++)
        for (int first = 0; first < second; first++)
            if (first == 0 || second - first <= 2)
                schedule_one(schedule, PHASE_RETEST, lineup->hosts[places[first]],
                             lineup->hosts[places[second]]);
}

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
        add_pair(&round, pair.initiator, pair.responder);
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

void schedule_doubts(struct schedule *schedule, const struct verdict *verdict, int wave,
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
        add_round(schedule, take_sample_round(&verdict->leaves, &triage.samples));
    free(triage.samples.pairs);
    free(triage.alone.pairs);
    free(triage.turns);
    free(triage.taken);
}

/* Deals partners for a leaf's hosts from the other leaves in turn, so that only its own uplink
 * fills. The nearest leaves come first. */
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
                    add_pair(&round, own[round.count], members[next[other]++]);
            }
        }
    free(next);
    free(own);
    return round;
}

void schedule_uplinks(struct schedule *schedule, const struct verdict *verdict, const bool *absent)
{
    const struct leaves *leaves = &verdict->leaves;
    bool *usable = allocate(leaves->host_count, sizeof *usable);
    for (int host = 0; host < leaves->host_count; host++)
        usable[host] = !absent[host] && !verdict->blamed[host];
    for (int leaf = 0; leaf < leaves->count; leaf++) {
        if (!verdict->uplinks[leaf].wanted)
            continue;
        struct round round = load_uplink(verdict, usable, leaf, true);
        add_round(schedule, round.count > 0 ? round : load_uplink(verdict, usable, leaf, false));
    }
    free(usable);
}
