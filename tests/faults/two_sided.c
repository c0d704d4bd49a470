/* Faults in sends and receives of bytes.
 *
 *   flip     a bit of the received byte at offset `number` is flipped
 *   overrun  the byte `number` past the end of the receive buffer is written
 *   scribble in a receive with a derived datatype, a bit at offset `number` is flipped, gap or not
 *   stale    every send carries the bytes of the first one
 *   short    `number` bytes fewer are sent
 *   stall    the rank stops sending after `number` messages, and sleeps
 *   stall_in_check  it does so at the first payload that is not one repeated byte
 *   slow     every send takes `number` microseconds longer
 *   hiccup   only one send in twenty does
 *   nap      only the first does
 *   twice    the non-blocking send after `number` others goes out twice
 *   error    the send names a rank that does not exist
 *   cross    non-blocking sends swap the tags 0 and 1
 *   reverse  MPI_Sendrecv sends to its source and receives from its destination
 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fault.h"

static void spoil_receive(unsigned char *buffer, int count, MPI_Datatype type)
{
    size_t number;
    if (type == MPI_BYTE && fault_due("flip", count, &number))
        buffer[number] ^= 0x10;
    if (type == MPI_BYTE && fault_due("overrun", count, &number))
        buffer[count + number] = 0;
    int bytes;
    PMPI_Type_size(type, &bytes);
    if (type != MPI_BYTE && fault_due("scribble", bytes, &number))
        buffer[number] ^= 0x10;
}

static void spoil_send(const void **buffer, int *count, MPI_Datatype type, int *peer)
{
    static void *first;
    static size_t sent;
    size_t number;
    if (type != MPI_BYTE)
        return;
    if (fault_due("stale", *count, &number)) {
        if (!first)
            first = memcpy(malloc(*count), *buffer, *count);
        *buffer = first;
    }
    if ((fault_due("stall", *count, &number) && sent++ >= number) ||
        (fault_due("stall_in_check", *count, &number) &&
         memcmp((const char *)*buffer + 64, (const char *)*buffer + 65, 64) != 0))
        for (int second = 0; second < 60; second++)
            sleep(1);
    if (fault_due("slow", *count, &number) ||
        (fault_due("hiccup", *count, &number) && ++sent % 20 == 0) ||
        (fault_due("nap", *count, &number) && sent++ == 0))
        usleep(number);
    if (fault_due("error", *count, &number))
        *peer = 1 << 20;
    if (fault_due("short", *count, &number))
        *count -= (int)number;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    spoil_send(&buf, &count, datatype, &dest);
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    spoil_send(&buf, &count, datatype, &dest);
    static size_t sent;
    size_t number;
    if (datatype == MPI_BYTE && fault_due("twice", count, &number) && sent++ == number)
        PMPI_Send(buf, count, datatype, dest, tag, comm);
    if (datatype == MPI_BYTE && fault_due("cross", count, &number))
        tag ^= 1;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    int code = PMPI_Recv(buf, count, datatype, source, tag, comm, status);
    spoil_receive(buf, count, datatype);
    return code;
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status *status)
{
    size_t number;
    bool reverse = sendtype == MPI_BYTE && fault_due("reverse", sendcount, &number);
    spoil_send(&sendbuf, &sendcount, sendtype, &dest);
    int code =
        PMPI_Sendrecv(sendbuf, sendcount, sendtype, reverse ? source : dest, sendtag, recvbuf,
                      recvcount, recvtype, reverse ? dest : source, recvtag, comm, status);
    spoil_receive(recvbuf, recvcount, recvtype);
    return code;
}
