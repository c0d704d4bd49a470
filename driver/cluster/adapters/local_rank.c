#include <stdlib.h>

#include "base/memory.h"
#include "cluster/adapters/hold.h"

/* The node's entry in a list such as "4(x3),2", which is Slurm's for 4,4,4,2. */
static long tasks_on_node(const char *list, long node)
{
    for (;;) {
        char *end;
        long tasks = strtol(list, &end, 10);
        long nodes = end[0] == '(' && end[1] == 'x' ? strtol(end + 2, &end, 10) : 1;
        if (node < nodes)
            return tasks;
        end += *end == ')';
        if (*end != ',' || nodes < 1)
            return 0;
        node -= nodes;
        list = end + 1;
    }
}

struct local_rank local_rank_detect(void)
{
    /* Slurm comes last, since an mpiexec inside a job starts its own helpers with srun. */
    static const struct {
        const char *rank, *ranks, *node;
    } known[] = {
        {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"}, /* Hydra: MPICH, MVAPICH and Intel MPI */
        {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *rank = getenv(known[i].rank);
        const char *ranks = getenv(known[i].ranks);
        const char *node = known[i].node ? getenv(known[i].node) : "0";
        if (!rank || !ranks || !node)
            continue;
        struct local_rank local = {strtol(rank, NULL, 10),
                                   tasks_on_node(ranks, labs(strtol(node, NULL, 10)))};
        if (local.rank >= 0 && local.rank < local.ranks)
            return local;
    }
    return (struct local_rank){0, 1};
}
