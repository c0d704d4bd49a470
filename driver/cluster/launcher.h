/* What the launcher says about this process, before and apart from MPI. */
#ifndef PIPESWEEP_LAUNCHER_H
#define PIPESWEEP_LAUNCHER_H

#include "base/problem.h"

struct launcher {
    const char *name; /* NULL if none started this process, which is then rank 0 of 1 */
    long rank;
    long ranks;
};

/* Call first. A command that was typed in the shell of `srun --pty` inherits the variables of that
 * step without being one of its tasks. This removes them, so that MPI starts it alone. */
void launcher_leave_interactive_step(void);

struct launcher launcher_detect(void);
/* What Slurm calls this host, or NULL unless Slurm started this process or an ancestor here. */
const char *launcher_node_name(void);

/* `library` is the first line of the MPI's description of itself. */

/* The value of srun's --mpi that suits the library, among those that this Slurm has; or NULL. */
const char *launcher_srun_mpi(const char *library, struct problem *problem);
/* For a process that is a job of one rank of this MPI library, though the launcher started more. */
void launcher_refuse(const char *library, struct problem *problem);

#endif
