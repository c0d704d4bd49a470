/* What the launcher's variables say about this process, before and apart from MPI. */
#ifndef PIPESWEEP_LAUNCHER_H
#define PIPESWEEP_LAUNCHER_H

#include "base/problem.h"

struct launcher {
    const char *name; /* NULL if none started this process, which is then rank 0 of 1 */
    long rank;
    long ranks;
};

struct launcher launcher_detect(void);
/* What the batch system calls this host, or NULL. */
const char *launcher_node_name(void);
/* For a process that is a job of one rank of this MPI library, though the launcher started more. */
void launcher_refuse(const char *library, struct problem *problem);

#endif
