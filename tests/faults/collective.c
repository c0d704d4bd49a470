/* Faults in the collectives. The length is that of the call's count, in bytes.
 *
 *   lost        the rank's vector is left out of an MPI_Allreduce
 *   doubled     it counts twice
 *   maximum     an MPI_Reduce takes the maximum; give it to every rank
 *   repeated    every MPI_Iallreduce adds up the rank's first vector
 *   skipped     the result of an MPI_Iallreduce does not reach the buffer
 *   swapped     blocks 0 and `number` change places after an MPI_Gather or MPI_Allgather
 *   misplaced   they do so in the send buffer of an MPI_Alltoall, MPI_Scatter or MPI_Reduce_scatter
 *   unawaited   a barrier does not wait for rank `number`; give it to every rank
 *   picky       no fault, but an MPI_Allreduce ends the job on a float that is not normal
 */
#include <math.h>
#include <mpi.h>
#include <string.h>

#include "fault.h"

#define MOST_BYTES 65536
#define BARRIER_TAG 32000

static char spare[MOST_BYTES] __attribute__((aligned(8)));

static size_t length_of(int count, MPI_Datatype datatype)
{
    int size;
    PMPI_Type_size(datatype, &size);
    return (size_t)count * size;
}

static bool due(const char *kind, int count, MPI_Datatype datatype)
{
    size_t number;
    return fault_due(kind, length_of(count, datatype), &number);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    if (datatype == MPI_FLOAT && due("picky", count, datatype))
        for (int i = 0; i < count; i++)
            if (!isnormal(((const float *)sendbuf)[i]))
                PMPI_Abort(comm, 9);
    if (sendbuf != MPI_IN_PLACE && due("lost", count, datatype))
        sendbuf = spare;
    if (sendbuf != MPI_IN_PLACE && due("doubled", count, datatype)) {
        memcpy(spare, sendbuf, length_of(count, datatype));
        PMPI_Reduce_local(sendbuf, spare, count, datatype, op);
        sendbuf = spare;
    }
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    static bool kept;
    if (sendbuf != MPI_IN_PLACE && due("repeated", count, datatype)) {
        sendbuf = kept ? spare : memcpy(spare, sendbuf, length_of(count, datatype));
        kept = true;
    }
    if (sendbuf != MPI_IN_PLACE && due("skipped", count, datatype))
        recvbuf = spare;
    return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               int root, MPI_Comm comm)
{
    return PMPI_Reduce(sendbuf, recvbuf, count, datatype,
                       due("maximum", count, datatype) ? MPI_MAX : op, root, comm);
}

/* The blocks of `buffer`, or a copy in which two have changed places. */
static const void *exchanged(const char *kind, const char *buffer, int count, MPI_Datatype datatype,
                             MPI_Comm comm)
{
    size_t bytes = length_of(count, datatype);
    size_t other;
    if (!fault_due(kind, bytes, &other))
        return buffer;
    int ranks;
    PMPI_Comm_size(comm, &ranks);
    memcpy(spare, buffer, ranks * bytes);
    memcpy(spare, buffer + other * bytes, bytes);
    memcpy(spare + other * bytes, buffer, bytes);
    return spare;
}

static void swap(char *buffer, int count, MPI_Datatype datatype, MPI_Comm comm)
{
    int ranks;
    PMPI_Comm_size(comm, &ranks);
    if (exchanged("swapped", buffer, count, datatype, comm) == spare)
        memcpy(buffer, spare, ranks * length_of(count, datatype));
}

int MPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                       MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Reduce_scatter(exchanged("misplaced", sendbuf, recvcounts[0], datatype, comm),
                               recvbuf, recvcounts, datatype, op, comm);
}

int MPI_Gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
               int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    int code = PMPI_Gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm);
    swap(recvbuf, recvcount, recvtype, comm);
    return code;
}

int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    int code = PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
    swap(recvbuf, recvcount, recvtype, comm);
    return code;
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    return PMPI_Alltoall(exchanged("misplaced", sendbuf, sendcount, sendtype, comm), sendcount,
                         sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    return PMPI_Scatter(exchanged("misplaced", sendbuf, sendcount, sendtype, comm), sendcount,
                        sendtype, recvbuf, recvcount, recvtype, root, comm);
}

/* Every rank hears from every other but one. Not by broadcasts, whose root can wait too. */
static bool leaky_barrier(MPI_Comm comm)
{
    size_t unawaited;
    if (!fault_due("unawaited", 0, &unawaited))
        return false;
    int self;
    int ranks;
    PMPI_Comm_rank(comm, &self);
    PMPI_Comm_size(comm, &ranks);
    for (int step = 1; step < ranks; step++) {
        int from = (self + ranks - step) % ranks;
        int to = (self + step) % ranks;
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, self == (int)unawaited ? MPI_PROC_NULL : to, BARRIER_TAG,
                      NULL, 0, MPI_BYTE, from == (int)unawaited ? MPI_PROC_NULL : from, BARRIER_TAG,
                      comm, MPI_STATUS_IGNORE);
    }
    return true;
}

int MPI_Barrier(MPI_Comm comm)
{
    return leaky_barrier(comm) ? MPI_SUCCESS : PMPI_Barrier(comm);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    *request = MPI_REQUEST_NULL;
    return leaky_barrier(comm) ? MPI_SUCCESS : PMPI_Ibarrier(comm, request);
}
