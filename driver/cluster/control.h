/* The ranks' own traffic (barriers, counts, results), on a communicator that no module sees.
 * Every function is collective, except the last six. */
#ifndef PIPESWEEP_CONTROL_H
#define PIPESWEEP_CONTROL_H

#include <mpi.h>
#include <stddef.h>

#include "base/problem.h"

/* Tags from this one up are free for others. */
#define CONTROL_TAGS 3

struct control {
    MPI_Comm comm;
    int rank;
    int ranks;
    bool crowded; /* ranks share cores, so waiting yields; the same on every rank */
};

/* control_free frees `comm`. */
struct control control_create(MPI_Comm comm);
void control_free(struct control *control);

void control_barrier(const struct control *control);
/* Leave each value's maximum, or sum, on every rank. */
void control_max(const struct control *control, double *values, size_t count);
void control_sum(const struct control *control, double *values, size_t count);
void control_broadcast(const struct control *control, void *data, size_t bytes, int root);
/* Every rank's item, by rank, which the caller frees. The first gives NULL except on rank 0. */
void *control_gather(const struct control *control, const void *item, size_t bytes);
void *control_share(const struct control *control, const void *item, size_t bytes);

/* Leaves the worst problem, of the lowest rank that has it, on every rank. True if there is none.
 */
bool control_agree(const struct control *control, struct problem *problem);

/* A barrier to poll, for a network that may be cut: true once all ranks have met. A rank that is
 * not `ready` holds all up. It has two laps, so that no rank goes on while a cut keeps another
 * back. Start with all zero. */
struct muster {
    MPI_Request requests[2];
    int distance;
    int laps;
    bool failed;
};
bool control_muster(const struct control *control, struct muster *muster, bool ready);

/* A barrier that sleeps if ranks are crowded, for a wait that can take hours. */
void control_rest(const struct control *control);

/* An item for rank 0, and the wait there for the next one from any rank, which it gives. Unlike a
 * gather, this lets rank 0 know whom it is still waiting for. */
void control_submit(const struct control *control, const void *item, size_t bytes);
int control_receive(const struct control *control, void *item, size_t bytes);

/* An empty message to a peer, the wait for one, and both at once. */
void control_signal(const struct control *control, int peer);
void control_await(const struct control *control, int peer);
void control_meet(const struct control *control, int peer);
/* Leaves each value's maximum on both ends of a pair. The initiator asks and its peer answers, so
 * the peer is ready for whatever the initiator sends next. */
void control_pair_max(const struct control *control, int peer, bool initiator, double *values,
                      size_t count);

#endif
