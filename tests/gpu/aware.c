/* Preloaded in front of MPI, makes it take the stand-in's device memory. Like some real libraries,
 * it says that it does and leaves calls out, such as the non-blocking reductions.
 *
 * GPU_FAULT=flip spoils what MPI_Recv delivers to the device. With GPU_FIRST, a rank exits with 9
 * unless it has opened a GPU before MPI. */
#include <mpi.h>
#include <stdlib.h>

#include "standin.h"

/* Some libraries set up their GPU paths only if a GPU is open by then. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (getenv("GPU_FIRST") && cuCtxSynchronize() != 0)
        exit(9);
    return PMPI_Init_thread(argc, argv, required, provided);
}

#define SEND(name)                                                                                 \
    int MPI_##name(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,           \
                   MPI_Comm comm, MPI_Request *request)                                            \
    {                                                                                              \
        return PMPI_##name(standin_contents(buf), count, datatype, dest, tag, comm, request);      \
    }
SEND(Isend)
SEND(Issend)

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return PMPI_Send(standin_contents(buf), count, datatype, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    char *contents = standin_contents(buf);
    int code = PMPI_Recv(contents, count, datatype, source, tag, comm, status);
    if (contents != buf && count > 0 && getenv("GPU_FAULT"))
        contents[count - 1] ^= 0x10;
    return code;
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Irecv(standin_contents(buf), count, datatype, source, tag, comm, request);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    return PMPI_Allreduce(standin_contents(sendbuf), standin_contents(recvbuf), count, datatype, op,
                          comm);
}
