/* The ranks that measure, one for each endpoint. Rank 0 gives them a round at a time; they measure
 * it through the lanes of the mpi module and send it their times. */
#ifndef PIPESWEEP_CREW_H
#define PIPESWEEP_CREW_H

#include "accept/schedule.h"
#include "measure/lane.h"

/* The same on every member. */
struct workload {
    const struct module *module;
    uint64_t sizes[READING_SIZES_MAX];
    int size_count;
    uint64_t repeats; /* 0: chosen by time */
    uint64_t samples;
    double timeout_s;
    double line_mb_per_s; /* 0 if unknown */
};

/* One member's part of a round at one size. */
struct outcome {
    double time_us; /* to its partner */
    bool corrupt;   /* what came from its partner */
};

struct crew {
    const struct job *job;
    struct control control; /* of the members, or on any other rank of those that are not */
    bool member;
    int *rank_of; /* by member */
    bool shared_cores;
    struct job lanes_job; /* borrows from the job, but is crowded only if members share cores */
    struct workload workload;
    struct method methods[2]; /* for a bandwidth, and for a latency */
    MPI_Comm comm;
    struct pool pool;
    size_t pool_bytes;
    struct order *order;
    size_t order_bytes;
    bool paced;
    bool complained;

    /* On rank 0, optional. Told of the members that it starts to wait for, or stops waiting for. */
    void (*waiting)(void *context, int member, bool awaited);
    void *context;
};

/* Whether a rank is a member: the first of its host, or any. */
bool crew_takes(const struct job *job, int rank, bool per_rank);

/* Collective over the job, after job_place. Takes rank 0's workload, but each rank's own module.
 * Close follows whatever this returns. */
bool crew_open(struct crew *crew, const struct job *job, bool per_rank,
               const struct workload *workload, struct problem *problem);
/* On every rank but 0: measures, or sleeps, until rank 0 dismisses the crew. */
void crew_serve(struct crew *crew);
/* On rank 0. The round's pairs are of members. Gives outcomes by member, then size, to be freed. */
struct outcome *crew_measure(struct crew *crew, const struct round *round);
/* On rank 0: tells the watchdog that planning or judging may take a while. */
void crew_think(const struct crew *crew, const char *doing);
/* On rank 0: from the next round on, a stall ends the job with the status of a failure. */
void crew_note_failure(struct crew *crew);
void crew_dismiss(struct crew *crew);
void crew_close(struct crew *crew);

#endif
