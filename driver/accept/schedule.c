#include "accept/schedule.h"

#include <stdlib.h>

#include "base/memory.h"

/* Up to this many hosts, time is no concern and full load shows more. */
#define SWAPPING_HOSTS 128
#define NEAR_ROUNDS 3
#define FAR_ROUNDS 2
#define NEAR_PARTNERS 4
#define FAR_PARTNERS 2

void schedule_free(struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->count; i++)
        free(schedule->rounds[i].pairs);
    free(schedule->rounds);
    *schedule = (struct schedule){0};
}

void round_add(struct round *round, int initiator, int responder)
{
    *APPEND(round->pairs, round->count) = (struct pair){initiator, responder};
}

void schedule_add(struct schedule *schedule, struct round round)
{
    if (round.count > 0)
        *APPEND(schedule->rounds, schedule->count) = round;
}

void schedule_one(struct schedule *schedule, enum phase phase, int first, int second)
{
    struct round round = {phase};
    round_add(&round, first, second);
    schedule_add(schedule, round);
}

/* The circle method: one seat stays, and the others turn past it. In every other round of a large
 * cluster, half of a leaf sends first and half receives, which halves the load on its uplinks and
 * so the wait. The parity of the bits splits them evenly whatever power of two the routes go by. */
void schedule_all_pairs(struct schedule *schedule, const struct lineup *lineup)
{
    int turning = lineup->count - 1 + lineup->count % 2;
    for (int turn = 0; turn < turning; turn++) {
        struct round round = {PHASE_PAIRS};
        if (turning < lineup->count)
            round_add(&round, lineup->hosts[turn], lineup->hosts[turning]);
        for (int step = 1; 2 * step < turning; step++) {
            int ends[] = {lineup->hosts[(turn + step) % turning],
                          lineup->hosts[(turn + turning - step) % turning]};
            bool swapped = turning > SWAPPING_HOSTS && turn % 2 && __builtin_parity(step);
            round_add(&round, ends[swapped], ends[!swapped]);
        }
        schedule_add(schedule, round);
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
                round_add(&round, lineup->hosts[at], lineup->hosts[at + reach]);
    }
    schedule_add(schedule, round);
}

/* The first half of the line faces the second. With an odd count, `start` decides who sits out. */
static void add_far_round(struct schedule *schedule, const struct lineup *lineup, int start,
                          int shift)
{
    struct round round = {PHASE_PAIRS};
    int half = lineup->count / 2;
    start *= lineup->count % 2;
    for (int at = 0; at < half; at++)
        round_add(&round, lineup->hosts[start + at],
                  lineup->hosts[start + half + (at + shift) % half]);
    schedule_add(schedule, round);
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
