/* Preloaded in front of MPI, gives a non-blocking operation of 1 KiB a known overlap.
 *
 * DELAYS=start,background,end, in microseconds: the time that its start takes, then the time that
 * passes by itself before it can end, and then the time that its end takes.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

#define BYTES 1024

static bool pending;
static double ripe_s;
static double end_s;

static void spin_until(double time_s)
{
    while (PMPI_Wtime() < time_s)
        continue;
}

static void start(int count, MPI_Datatype datatype)
{
    int item_bytes;
    PMPI_Type_size(datatype, &item_bytes);
    char *delays = getenv("DELAYS");
    if (count * item_bytes != BYTES || !delays)
        return;
    spin_until(PMPI_Wtime() + 1e-6 * strtod(delays, &delays));
    ripe_s = PMPI_Wtime() + 1e-6 * strtod(delays + 1, &delays);
    end_s = 1e-6 * strtod(delays + 1, NULL);
    pending = true;
}

static void end(void)
{
    if (!pending)
        return;
    pending = false;
    spin_until(ripe_s);
    spin_until(PMPI_Wtime() + end_s);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    start(count, datatype);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    start(count, datatype);
    return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    end();
    return PMPI_Wait(request, status);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[])
{
    end();
    return PMPI_Waitall(count, array_of_requests, array_of_statuses);
}
