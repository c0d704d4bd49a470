#include "cluster/launcher.h"

#include <stdlib.h>

#include "base/memory.h"

struct launcher launcher_detect(void)
{
    /* Slurm comes last, since an mpiexec inside a job starts its own helpers with srun. A batch
     * script has SLURM_PROCID too, but only a step has SLURM_STEP_NUM_TASKS. */
    static const struct {
        const char *name, *rank, *ranks;
    } known[] = {
        {"Open MPI's mpiexec", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"MPICH's mpiexec, or another that speaks PMI,", "PMI_RANK", "PMI_SIZE"},
        {"Slurm's srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *rank = getenv(known[i].rank);
        const char *ranks = getenv(known[i].ranks);
        if (rank && ranks)
            return (struct launcher){known[i].name, strtol(rank, NULL, 10),
                                     strtol(ranks, NULL, 10)};
    }
    return (struct launcher){NULL, 0, 1};
}

const char *launcher_node_name(void)
{
    return getenv("SLURMD_NODENAME");
}

void launcher_refuse(const char *library, struct problem *problem)
{
    struct launcher launcher = launcher_detect();
    problem_set(problem, STATUS_USAGE,
                "wrong launcher: %s started %ld processes, but each is a job of one rank. This "
                "program is built with %s; use that MPI's mpiexec, or srun with the --mpi "
                "option that suits it",
                launcher.name, launcher.ranks, library);
}
