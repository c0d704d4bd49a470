/* The pass over all of a host's adapters at once, which shows what they share: a PCIe switch, a
 * socket, memory. Only this folder includes it.
 *
 * A reading is the sum of a flow on each rail, between two hosts of one group: those that have the
 * same rails and line rate. */
#ifndef PIPESWEEP_TOGETHER_H
#define PIPESWEEP_TOGETHER_H

#include "verdict/rails.h"

struct member {
    int host;
    const char *name;
    unsigned rails;
    double line_mb_per_s;
    int leaf;
    bool present;
    int rounds; /* that it has taken part in */
    struct side {
        double apart_mb_per_s; /* the sum of what its adapters carried one at a time */
        double mb_per_s;       /* the best; 0 if there is none */
        double expected_mb_per_s;
        enum criterion criterion;
    } ends[2];
};

struct group {
    struct member *members; /* by their leaves and names */
    int count;
};

struct together {
    const struct acceptance *acceptance;
    struct judgement *judgement;
    struct member *members; /* by group. A host that has failed on a rail is not among them */
    int count;
    struct member **member_of; /* by host; NULL for one that takes no part */
    uint64_t bytes;
    double least_share;
};

/* together_rounds.c. Fills in `members` and `member_of`; free those. */
void gather_members(struct together *all, const bool *absent);
/* The one that begins with this member. */
struct group group_at(const struct together *all, struct member *first);
/* In a lap each host meets two others: in the first its neighbours, and then hosts further along.
 * Plans the group's next one, unless it has had `laps`. True if so. */
bool plan_lap(struct together *all, struct group group, int laps);
/* Plans a pair by itself. */
void plan_meeting(struct together *all, const struct member *first, const struct member *second);
/* How often two hosts have met with nothing else on the fabric. */
int count_meetings(const struct together *all, const struct member *first,
                   const struct member *second);

#endif
