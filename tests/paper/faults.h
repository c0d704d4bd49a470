/* Planted faults, and what a verdict may say of each. */
#ifndef PIPESWEEP_PAPER_FAULTS_H
#define PIPESWEEP_PAPER_FAULTS_H

#include "planted.h"
#include "probe.h"

enum planted_place {
    AT_HOST,
    AT_ALL_HOSTS,
    AT_CABLE,
    AT_SPINE,
    AT_CUT,
    AT_ALL_CUTS
};

struct planted_fault {
    const char *kind;
    char text[112];
    enum planted_place place;
    int number; /* of the host, cable or spine */
    int cut;    /* the smallest that has the fault on or behind it; -1 for none, and for hosts */
    bool screenable;
    bool apart; /* its kind is counted apart, also among several faults */
    struct trace trace;
};

/* Plants at least one fault, and tries for `count`. */
void plant_faults(struct planted *planted, uint64_t *state, size_t count);

bool is_faulty_host(const struct planted *planted, int host);

/* Whether a host is all that one of only two leaves or two pods holds. */
bool stands_apart(const struct paper *paper, int host);

static inline bool chance(uint64_t *state, double share)
{
    return paper_random(state) < share;
}

static inline double between(uint64_t *state, double low, double high)
{
    return low + (high - low) * paper_random(state);
}

#endif
