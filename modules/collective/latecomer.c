/* One rank stays out of the barrier for a while, and the others send it a message as they leave.
 * One that it sees before it has entered proves the fault, whatever the clocks and delays. */
#include "modules/collective/latecomer.h"

#include <sys/param.h>

#include "modules/support/polling.h"

#define MOST_TURNS 16
/* With polling_pause, at least 2 ms. */
#define POLLS 42

static void stay_out(const struct module_config *config)
{
    for (unsigned polls = 0; polls < POLLS;) {
        polling_pause(&polls);
        int left;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, config->comm, &left, &status);
        if (left)
            config->fail(MODULE_CORRUPT, "rank %d left the barrier before rank %d had entered it",
                         status.MPI_SOURCE, config->rank);
    }
}

void latecomer_check(const struct module_config *config, uint64_t check,
                     void (*barrier)(void *state), void *state)
{
    uint64_t ranks = config->ranks;
    uint64_t turns = MIN(ranks, MOST_TURNS);
    for (uint64_t turn = 0; turn < turns; turn++) {
        int late = (int)((check + turn * ranks / turns) % ranks);
        /* So that the wait starts only when all the others are about to enter. */
        int arrived;
        MPI_Reduce(&(int){1}, &arrived, 1, MPI_INT, MPI_SUM, late, config->comm);
        if (config->rank != late) {
            barrier(state);
            MPI_Send(NULL, 0, MPI_BYTE, late, 0, config->comm);
            continue;
        }
        stay_out(config);
        barrier(state);
        for (int rank = 0; rank < config->ranks; rank++)
            if (rank != late)
                MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, config->comm, MPI_STATUS_IGNORE);
    }
}
