#include "modules/irregular/barrier.h"

#include "modules/support/platform.h"

/* The dissemination barrier, for a platform whose own does not wait for every rank. */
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
    if (platform.ibarrier)
        MPI_Ibarrier(config->comm, &barrier->requests[0]);
    else
        start_round(barrier);
}

bool barrier_is_over(struct barrier *barrier)
{
    int done;
    if (platform.ibarrier) {
        MPI_Test(&barrier->requests[0], &done, MPI_STATUS_IGNORE);
        return done;
    }
    MPI_Testall(2, barrier->requests, &done, MPI_STATUSES_IGNORE);
    if (!done)
        return false;
    barrier->distance *= 2;
    if (barrier->distance >= barrier->config->ranks)
        return true;
    start_round(barrier);
    return false;
}
