/* What a perfect measurement would show of a fabric at time 0. */
#ifndef PIPESWEEP_PAPER_PROBE_H
#define PIPESWEEP_PAPER_PROBE_H

#include "wiring.h"

/* What a cut carries when every host behind it streams to, or from, many partners. */
double probe_cut(struct paper *paper, int cut, enum paper_way way);

/* Downlinks over uplinks by design, of the level of `cut`, taken from its fullest member. */
double probe_blocking(const struct paper *paper, int cut);

/* What --blocking promises the hosts behind a cut. */
double probe_promise(const struct paper *paper, int cut);

/* The directed pairs whose routes meet a fault. */
struct trace {
    int pairs;
    int *ends;      /* for each cut, how many of them have an end behind it */
    int *crossings; /* for each link, how many of them use it */
    double fill;    /* the most that they can send through one faulty link at once */
};

/* Follows all pairs of hosts that can reach `least_rate`. Only faults done since the fabric's
 * `harm_count` had this value count. */
struct trace probe_pairs(const struct paper *paper, int harm_count, double least_rate);
void trace_free(struct trace *trace);

/* Whether a host sends at its full rate and without delay to some partner, and receives so. */
bool probe_host(const struct paper *paper, int host);

#endif
