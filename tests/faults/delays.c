/* Preloaded in front of MPI, gives a non-blocking operation of 1 KiB a known overlap.
 *
 * DELAYS=start,background,end, in microseconds: the time that its start takes, then the time that
 * passes by itself before it can end, and then the time that its end takes. With ",signal"
 * after them, the time between passes in a signal handler, which takes the core as a thread would.
 */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BYTES 1024

static bool pending;
static double ripe_s;
static double end_s;

static void spin_until(double time_s)
{
    while (PMPI_Wtime() < time_s)
        continue;
}

static void ripen(int signal_number)
{
    (void)signal_number;
    spin_until(ripe_s);
}

static void interrupt_soon(void)
{
    static timer_t timer;
    static bool made;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR2};
    event._sigev_un._tid = gettid();
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = ripen, .sa_flags = SA_RESTART}, NULL);
    made = made || timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000}, NULL);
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
    end_s = 1e-6 * strtod(delays + 1, &delays);
    if (*delays)
        interrupt_soon();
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
