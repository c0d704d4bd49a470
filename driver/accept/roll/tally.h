/* From what each rank heard in a roll call, to who is at fault. None of this needs MPI. */
#ifndef PIPESWEEP_TALLY_H
#define PIPESWEEP_TALLY_H

#include "fabric/roster.h"
#include "folder/adapter.h"

/* Two for each bit of a rank. */
#define PARTNERS_MAX 64

/* What a rank says of itself. Plain data, which is sent and stored as bytes. */
struct card {
    int rank;
    char host[256]; /* empty if the rank has handed in no card */
    bool starting;  /* it is still in MPI_Init */
    int port_count;
    struct card_port {
        char name[sizeof(struct adapter){0}.name];
        bool down;
    } ports[RAILS_MAX]; /* its host's wanted ones */
    int rail;           /* the port that it is held to, or -1 */
    int heard_count;
    int heard[2 * PARTNERS_MAX]; /* the first ranks of other hosts that got through to it */
};

/* The ranks that this one calls first, and that call it. Gives their number. */
int roll_partners(int rank, int ranks, int partners[PARTNERS_MAX]);
bool card_has_heard(const struct card *card, int rank);

struct tally {
    const struct card *cards; /* borrowed */
    struct roster hosts;      /* those whose names are known */
    int *host_of;             /* by rank; -1 if it has no card */
    int ranks;
    int missing; /* those without a card */
    /* As struct run has them. Both are empty unless a fault is proven. */
    struct names unreachable;
    struct names ports_down;
    char *summary; /* a clause that says who did not answer */
};

/* `cards` is by rank. `listed` is the job's hosts as the launcher names them, and may be empty. */
void tally_cards(struct tally *tally, const struct card *cards, int ranks,
                 const struct names *listed);
bool tally_has_fault(const struct tally *tally);
void tally_free(struct tally *tally);

#endif
