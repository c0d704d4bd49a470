#include "modules/irregular/barrier.h"

#ifndef PIPESWEEP_SIMULATED

void barrier_start(struct barrier *barrier, const struct module_config *config, int tag)
{
    (void)tag;
    MPI_Ibarrier(config->comm, &barrier->requests[0]);
}

bool barrier_is_over(struct barrier *barrier)
{
    int done;
    MPI_Test(&barrier->requests[0], &done, MPI_STATUS_IGNORE);
    return done;
}

#else

/* SimGrid's MPI_Ibarrier lets a rank go as soon as rank 0 has entered. This is the dissemination
 * barrier. */
static void start_round(struct barrier *barrier)
{
    const struct module_config *config = barrier->config;
    int after = (config->rank + barrier->distance) % config->ranks;
    int before = (config->rank + config->ranks - barrier->distance) % config->ranks;
    MPI_Irecv(NULL, 0, MPI_BYTE, before, barrier->tag, config->comm, &barrier->requests[0]);
    MPI_Isend(NULL, 0, MPI_BYTE, after, barrier->tag, config->comm, &barrier->requests[1]);
}

void barrier_start(struct barrier *barrier, const struct module_config *config, int tag)
{
    *barrier = (struct barrier){config, tag, 1};
    start_round(barrier);
}

bool barrier_is_over(struct barrier *barrier)
{
    int done;
    MPI_Testall(2, barrier->requests, &done, MPI_STATUSES_IGNORE);
    if (!done)
        return false;
    barrier->distance *= 2;
    if (barrier->distance >= barrier->config->ranks)
        return true;
    start_round(barrier);
    return false;
}

#endif
