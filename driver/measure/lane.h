/* A lane is a method at work on one rank: the module's state, its peer and its buffers.
 *
 *   lane_open, lane_include for each size, lane_reserve, lane_attach;
 *   then any number of samples (lane_warm, lane_time) and checks (lane_check);
 *   lane_close.
 *
 * Both ends of a pair, or all ranks of a group, make the same calls with the same numbers. Nothing
 * here waits for any other rank. A lane must not move while it is open.
 */
#ifndef PIPESWEEP_LANE_H
#define PIPESWEEP_LANE_H

#include "cluster/job.h"
#include "measure/layout.h"

struct lane;
typedef void timed_loop(struct lane *lane, size_t operations);

struct lane {
    const struct method *method;
    const struct module *module;
    const struct job *job;
    struct module_config config;
    void *state;
    timed_loop *run;

    double work_s;   /* of computation between an operation's start and its end */
    double worked_s; /* what that has taken since the clock was started */

    size_t spare_bytes; /* of receive slots to have room for, if more than a window takes */
    struct regions regions;
    double own_bytes; /* what the module allocates for itself, and a check for its copies */
    struct pool *pool;
    struct pool *to_pool; /* the same, except for a copy from one kind of memory to another */
    struct pool own_pool;

    /* For the size at hand: */
    struct module_needs needs;
    struct layout layout;
    struct walk out;
    struct walk in;
    struct walk posted; /* runs ahead of `in` */
    size_t unposted;    /* operations to come whose receives have not been started */
};

/* Calls Setup. `comm` has the job's ranks; `peer` is this rank itself for a local module,
 * and MPI_PROC_NULL in a group. */
void lane_open(struct lane *lane, const struct job *job, const struct method *method, MPI_Comm comm,
               int peer, bool initiator);
void lane_close(struct lane *lane);

/* The receive slots that there is room for, at this size. */
size_t lane_slots(const struct lane *lane, size_t bytes);
/* Makes room for a size in `regions` and `own_bytes`, and gives what the module says of it. */
struct module_needs lane_include(struct lane *lane, size_t bytes);

/* The kind of memory that this rank sends from, or receives into. */
int lane_memory(const struct lane *lane, bool receiving);
/* Widens the shared pools that the lane will use, before they are created. */
void lane_reserve(const struct lane *lane, struct pools *shared);
/* Gives the lane its memory: from the module if it supplies its own, else from `shared`. */
void lane_attach(struct lane *lane, struct pools *shared);

/* The most operations, warm-up included, that a sample of this size can have. */
size_t lane_most_operations(const struct lane *lane, size_t bytes);

/* Turns to a size and runs `warm` untimed operations. Exactly `timed` more must follow. */
void lane_warm(struct lane *lane, size_t bytes, struct fit fit, size_t warm, size_t timed);

/* From now on, computes for this long within each operation, which the times then leave out. 0
 * ends that. In a stream only the sender computes. */
void lane_overlap(struct lane *lane, double work_s);

/* After a wait for other ranks between the two, tells the watchdog that the lane is at work. */
void lane_resume(const struct lane *lane);

/* The seconds that these operations take, back to back. It is 0 on a rank whose clock does not
 * count, so the maximum over ranks is the answer. Not for groups. */
double lane_time(struct lane *lane, size_t operations);

/* The same for each operation by itself; in a group each follows a barrier. */
void lane_time_each(struct lane *lane, size_t operations, double *seconds);

/* Half the shortest of a few round trips to the peer. */
double lane_latency_s(const struct lane *lane);

/* One untimed operation with a fresh payload into poisoned buffers. `number` differs from that of
 * every earlier one. On wrong data, sets a failure that names rank, size and offset. */
bool lane_check(struct lane *lane, size_t bytes, struct fit fit, uint64_t number,
                struct problem *problem);

#endif
