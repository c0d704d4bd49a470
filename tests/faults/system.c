/* Faults of the host. They take the length 0.
 *
 *   freeze   after `number` calls of fsync, every later one says "frozen" and never returns
 *   halt     the whole process is stopped there instead
 *   nofork   a fork after MPI has started aborts the process, as under libfabric's EFA provider
 *   renames  no fault, but names each file that is replaced
 */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fault.h"

/* The wait for a vfork's child is like that for NFS: the thread runs no signal handler. */
static void freeze(void)
{
    if (syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0) != 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dprintf(STDERR_FILENO, "frozen\n");
    for (;;)
        pause();
}

int fsync(int fd)
{
    static atomic_size_t calls;
    size_t number;
    if (fault_due("halt", 0, &number) && calls++ >= number)
        raise(SIGSTOP);
    if (fault_due("freeze", 0, &number) && calls++ >= number)
        freeze();
    return (int)syscall(SYS_fsync, fd);
}

int rename(const char *old, const char *new)
{
    size_t number;
    if (fault_due("renames", 0, &number))
        fprintf(stderr, "replaced %s\n", new);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int code = PMPI_Init_thread(argc, argv, required, provided);
    size_t number;
    if (fault_due("nofork", 0, &number))
        pthread_atfork(abort, NULL, NULL);
    return code;
}
