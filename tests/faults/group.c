/* Faults in the calls that only the group modules make.
 *
 *   flip      a bit of the byte at offset `number` is flipped after a broadcast of that length, or
 *             after any all-to-all when the length given is 0
 *   miscount  a synchronous send of one int, 4 bytes, carries `number` instead
 */
#include <mpi.h>

#include "fault.h"

static void flip(unsigned char *buffer, size_t bytes)
{
    size_t number;
    if (fault_due("flip", bytes, &number))
        buffer[number] ^= 0x10;
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    int code = PMPI_Bcast(buffer, count, datatype, root, comm);
    if (comm != MPI_COMM_WORLD)
        flip(buffer, count);
    return code;
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm)
{
    int code = PMPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                              recvtype, comm);
    flip(recvbuf, 0);
    return code;
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    static int wrong;
    size_t number;
    if (datatype == MPI_INT && fault_due("miscount", count * sizeof(int), &number)) {
        wrong = (int)number;
        buf = &wrong;
    }
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}
