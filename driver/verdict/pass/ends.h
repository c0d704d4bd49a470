/* A host's two ends, sending and receiving: what hosts.c, standards.c and witnesses.c share. */
#ifndef PIPESWEEP_ENDS_H
#define PIPESWEEP_ENDS_H

#include "verdict/pass/pass.h"

enum among {
    ANYONE,
    MATES, /* the hosts of its own leaf */
    OTHER_LEAVES,
};

/* The cell in which `host` is that end. Half a round trip is the same both ways. */
const struct cell *end_cell(const struct pairs *pairs, int host, enum end end, int partner);
bool are_mates(const struct pairs *pairs, int host, int other);
/* -1 if there is none, and then its time is 0. */
int best_partner(const struct pairs *pairs, int host, enum end end, enum among among);
double best_us(const struct pairs *pairs, int host, enum end end, enum among among);

/* What the partners of a slow end have shown, and whom to try next. */
struct evidence {
    int retests;
    int witnesses; /* partners that are fast enough to show it slow */
    int tried;     /* of those */
    bool has_mate; /* among those */
    bool has_near; /* a mate, or else one of the nearest */
    bool tried_near;
    bool quiet;     /* with anyone */
    bool half_seen; /* a partner is fast the other way, and this way is missing from the table */
    int next;       /* -1 if nobody is there */
};

struct evidence weigh(const struct pairs *pairs, int host, enum end end, double limit_us);
/* True once an end is proven slower than `limit_us`. Until then it is planned, and with `gap` the
 * verdict is incomplete. */
bool confirm(struct pairs *pairs, int host, enum end end, double limit_us, bool gap,
             struct evidence *evidence);

/* Gives the ends of the hosts with this line rate their standards, and reports what most miss. */
void set_standards(struct pairs *pairs, int rate);

#endif
