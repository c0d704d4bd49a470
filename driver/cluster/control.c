#include "cluster/control.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "base/memory.h"
#include "modules/support/polling.h"

#define SUBMISSION_TAG 1
#define MUSTER_TAG 2

struct control control_create(MPI_Comm comm)
{
    struct control control = {.comm = comm};
    MPI_Comm_rank(comm, &control.rank);
    MPI_Comm_size(comm, &control.ranks);
    return control;
}

void control_free(struct control *control)
{
    MPI_Comm_free(&control->comm);
}

/* MPICH spins in a blocking call, which on a shared core costs a time slice per message. */
static void wait_yielding(MPI_Request *request)
{
    int done;
    for (MPI_Test(request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(request, &done, MPI_STATUS_IGNORE))
        sched_yield();
}

static void wait_resting(MPI_Request *request)
{
    unsigned polls = 0;
    for (int done = 0; !done; polling_pause(&polls))
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

static void barrier(const struct control *control, void (*wait_crowded)(MPI_Request *request))
{
    if (!control->crowded) {
        MPI_Barrier(control->comm);
        return;
    }
    MPI_Request request;
    MPI_Ibarrier(control->comm, &request);
    wait_crowded(&request);
}

void control_barrier(const struct control *control)
{
    barrier(control, wait_yielding);
}

static void reduce(const struct control *control, double *values, size_t count, MPI_Op operation)
{
    if (!control->crowded) {
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, operation, control->comm);
        return;
    }
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, operation, control->comm,
                   &request);
    wait_yielding(&request);
}

void control_max(const struct control *control, double *values, size_t count)
{
    reduce(control, values, count, MPI_MAX);
}

void control_sum(const struct control *control, double *values, size_t count)
{
    reduce(control, values, count, MPI_SUM);
}

void control_broadcast(const struct control *control, void *data, size_t bytes, int root)
{
    if (!control->crowded) {
        MPI_Bcast(data, (int)bytes, MPI_BYTE, root, control->comm);
        return;
    }
    MPI_Request request;
    MPI_Ibcast(data, (int)bytes, MPI_BYTE, root, control->comm, &request);
    wait_resting(&request);
}

void *control_gather(const struct control *control, const void *item, size_t bytes)
{
    void *items = control->rank == 0 ? allocate(control->ranks, bytes) : NULL;
    MPI_Gather(item, (int)bytes, MPI_BYTE, items, (int)bytes, MPI_BYTE, 0, control->comm);
    return items;
}

/* Not MPI_Allgather, for which SimGrid sends a message between every two ranks. */
void *control_share(const struct control *control, const void *item, size_t bytes)
{
    void *items = control_gather(control, item, bytes);
    if (!items)
        items = allocate(control->ranks, bytes);
    control_broadcast(control, items, control->ranks * bytes, 0);
    return items;
}

bool control_agree(const struct control *control, struct problem *problem)
{
    /* For each status, the lowest rank that has it, counted from the top so that 0 is none. */
    double holders[STATUS_INCOMPLETE + 1] = {0};
    holders[problem->status] = control->ranks - control->rank;
    control_max(control, holders, COUNT_OF(holders));

    enum status worst = STATUS_DONE;
    for (size_t status = 0; status < COUNT_OF(holders); status++)
        if (holders[status] > 0)
            worst = status_worse(worst, (enum status)status);
    if (worst != STATUS_DONE)
        control_broadcast(control, problem, sizeof *problem, control->ranks - (int)holders[worst]);
    return worst == STATUS_DONE;
}

/* Not MPI_Ibarrier, in which an MPI may let one rank speak for its host. */
bool control_muster(const struct control *control, struct muster *muster, bool ready)
{
    int ranks = control->ranks;
    int done = 1;
    if (muster->distance > 0 && !muster->failed)
        muster->failed =
            MPI_Testall(2, muster->requests, &done, MPI_STATUSES_IGNORE) != MPI_SUCCESS;
    if (muster->failed || !done)
        return false;
    bool through = muster->distance == 0 || muster->distance >= ranks - muster->distance;
    if (through && (!ready || muster->laps == 2))
        return muster->laps == 2;
    muster->laps += through;
    muster->distance = through ? 1 : 2 * muster->distance;
    int from = (control->rank - muster->distance + ranks) % ranks;
    int to = (control->rank + muster->distance) % ranks;
    muster->failed = MPI_Irecv(NULL, 0, MPI_CHAR, from, MUSTER_TAG, control->comm,
                               &muster->requests[0]) != MPI_SUCCESS ||
                     MPI_Isend(NULL, 0, MPI_CHAR, to, MUSTER_TAG, control->comm,
                               &muster->requests[1]) != MPI_SUCCESS;
    return false;
}

void control_rest(const struct control *control)
{
    barrier(control, wait_resting);
}

static void rest_until_sent(const struct control *control, int source, int tag)
{
    unsigned polls = 0;
    for (int sent = !control->crowded; !sent; polling_pause(&polls))
        MPI_Iprobe(source, tag, control->comm, &sent, MPI_STATUS_IGNORE);
}

void control_submit(const struct control *control, const void *item, size_t bytes)
{
    MPI_Send(item, (int)bytes, MPI_CHAR, 0, SUBMISSION_TAG, control->comm);
}

int control_receive(const struct control *control, void *item, size_t bytes)
{
    MPI_Status status;
    rest_until_sent(control, MPI_ANY_SOURCE, SUBMISSION_TAG);
    MPI_Recv(item, (int)bytes, MPI_CHAR, MPI_ANY_SOURCE, SUBMISSION_TAG, control->comm, &status);
    return status.MPI_SOURCE;
}

void control_signal(const struct control *control, int peer)
{
    MPI_Send(NULL, 0, MPI_BYTE, peer, 0, control->comm);
}

void control_await(const struct control *control, int peer)
{
    rest_until_sent(control, peer, 0);
    MPI_Recv(NULL, 0, MPI_BYTE, peer, 0, control->comm, MPI_STATUS_IGNORE);
}

void control_meet(const struct control *control, int peer)
{
    MPI_Sendrecv(NULL, 0, MPI_BYTE, peer, 0, NULL, 0, MPI_BYTE, peer, 0, control->comm,
                 MPI_STATUS_IGNORE);
}

void control_pair_max(const struct control *control, int peer, bool initiator, double *values,
                      size_t count)
{
    double *theirs = allocate(count, sizeof *theirs);
    if (initiator)
        MPI_Send(values, (int)count, MPI_DOUBLE, peer, 0, control->comm);
    rest_until_sent(control, peer, 0);
    MPI_Recv(theirs, (int)count, MPI_DOUBLE, peer, 0, control->comm, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < count; i++)
        values[i] = fmax(values[i], theirs[i]);
    free(theirs);
    if (!initiator)
        MPI_Send(values, (int)count, MPI_DOUBLE, peer, 0, control->comm);
}
