/* What the launcher's variables say about this process, before and apart from MPI. */
#ifndef PIPESWEEP_LAUNCHER_H
#define PIPESWEEP_LAUNCHER_H

struct launcher {
    const char *name; /* NULL if none started this process, which is then rank 0 of 1 */
    long rank;
    long ranks;
};

struct launcher launcher_detect(void);

#endif
