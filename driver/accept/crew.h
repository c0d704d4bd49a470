/* The members at work. Rank 0 gives them a round at a time; they measure
 * it through the lanes of the mpi module and send it their times. */
#ifndef PIPESWEEP_CREW_H
#define PIPESWEEP_CREW_H

#include "accept/members.h"
#include "accept/schedule.h"
#include "measure/pair.h"

/* The same on every member. */
struct workload {
    const struct module *module;
    struct residence memory;
    uint64_t sizes[READING_SIZES_MAX];
    int size_count;
    uint64_t repeats; /* 0: chosen by time */
    uint64_t samples; /* 0: three, but one for the bandwidth of several pairs on their own cores */
    double timeout_s;
    double line_mb_per_s; /* the highest given, or 0 */
};

/* One member's part of a round at one size. */
struct outcome {
    double time_us; /* to its partner */
    bool corrupt;   /* what came from its partner */
};

struct crew {
    const struct job *job;
    const struct members *members;
    struct control control; /* theirs */
    bool shared_cores;
    struct workload workload;
    struct pair_setup setup;
    struct order *order;
    size_t order_bytes;
    bool failure_known; /* to every rank of the job */

    /* On rank 0, optional. Told of the members that it starts to wait for, or stops waiting for. */
    void (*waiting)(void *context, int member, bool awaited);
    void *context;
};

/* Collective over the job, after job_place. Takes rank 0's workload, but each rank's own module.
 * Close follows whatever this returns. */
bool crew_open(struct crew *crew, const struct members *members, const struct workload *workload,
               struct problem *problem);
/* On every rank but 0: measures, or sleeps, until rank 0 dismisses the crew. */
void crew_serve(struct crew *crew);
/* On rank 0. The round's pairs are of members. Gives outcomes by member, then size, to be freed. */
struct outcome *crew_measure(struct crew *crew, const struct round *round);
/* On rank 0. The round's pairs are flows between members, any number for each. All run at once,
 * from initiator to responder in turn 0 and back in turn 1. Gives the message size in `bytes`, and
 * MB/s by [2 * flow + turn], to be freed. The rates are those of the time in which all flows ran,
 * so their sum passed at once. A flow that is far slower than the rest can read 0. */
double *crew_load(struct crew *crew, const struct round *round, uint64_t *bytes);
/* On rank 0: members_take_stock, after measuring. */
struct stock **crew_take_stock(struct crew *crew);
/* On rank 0: lets this much time pass with the fabric idle. */
void crew_pause(struct crew *crew, double seconds);
/* On rank 0: tells the watchdog that planning or judging may take a while. */
void crew_think(const struct crew *crew, const char *doing);
/* On rank 0, between rounds: from now on, a stall or an interruption ends every rank with the
 * status of a failure. */
void crew_note_failure(struct crew *crew);
void crew_dismiss(struct crew *crew);
void crew_close(struct crew *crew);

#endif
