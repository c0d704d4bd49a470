/* Who meets whom, and in which round. Pure functions over host numbers. */
#ifndef PIPESWEEP_SCHEDULE_H
#define PIPESWEEP_SCHEDULE_H

#include "cluster/pairs.h"
#include "verdict/judge.h"

#define SCREEN_ROUNDS 8

/* Its pairs run at once, and the initiators send first. Except in a load, no host is in two. */
struct round {
    enum phase phase;
    struct pair *pairs;
    size_t count;
};

/* All zero is empty. The functions below append to it, and add no empty round. */
struct schedule {
    struct round *rounds;
    size_t count;
};

void round_add(struct round *round, int initiator, int responder);
/* Takes the round over. */
void schedule_add(struct schedule *schedule, struct round round);
void schedule_free(struct schedule *schedule);
void schedule_one(struct schedule *schedule, enum phase phase, int first, int second);

/* The hosts that can be measured, leaf by leaf. Where the leaves are unknown there is one, and
 * hosts that are close in the line are taken to be close in the fabric. */
struct lineup {
    int *hosts;
    int *leaves; /* of each of these */
    int count;
};

/* Every pair once: in N - 1 rounds, or N if that is odd. */
void schedule_all_pairs(struct schedule *schedule, const struct lineup *lineup);
/* Every host with near and far partners, in at most SCREEN_ROUNDS. The far ones vary by `pass`. */
void schedule_screen(struct schedule *schedule, const struct lineup *lineup, uint32_t pass);
/* One host with a few others, and those with each other for comparison, a pair at a time. */
void schedule_host(struct schedule *schedule, const struct lineup *lineup, int host);

/* The retests of a plan, alone or in rounds whose pairs share no cable. Later waves take more. */
void schedule_retests(struct schedule *schedule, const struct judgement *judgement,
                      const struct topology *topology, int wave);
/* The loads of a plan: those on cuts, or if there are none, those on cables. `absent` is by host.
 */
void schedule_loads(struct schedule *schedule, const struct judgement *judgement,
                    const struct topology *topology, const bool *absent);

#endif
