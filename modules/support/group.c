#include "modules/support/group.h"

#include <sched.h>

void group_wait_all(const struct module_config *config, int count, MPI_Request *requests,
                    MPI_Status *statuses)
{
    if (!config->crowded) {
        MPI_Waitall(count, requests, statuses);
        return;
    }
    for (int i = 0; i < count; i++)
        group_wait_any(config, 1, &requests[i],
                       statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[i]);
}

int group_wait_any(const struct module_config *config, int count, MPI_Request *requests,
                   MPI_Status *status)
{
    int index;
    if (!config->crowded) {
        MPI_Waitany(count, requests, &index, status);
        return index;
    }
    for (;;) {
        int done;
        MPI_Testany(count, requests, &index, &done, status);
        if (done)
            return index;
        sched_yield();
    }
}

void group_expect_no_more(const struct module_config *config)
{
    int found;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, config->comm, &found, &status);
    if (found)
        config->fail(MODULE_CORRUPT, "corrupt data: a surplus message came from rank %d",
                     status.MPI_SOURCE);
}
