/* How much memory this host can still give. Each is infinite where the system does not say. */
#ifndef PIPESWEEP_ROOM_H
#define PIPESWEEP_ROOM_H

/* The kernel's estimate or, if less, what this process's control group (a Slurm job's) and those
 * above it have left of their limits. /proc and /sys are looked for under `root`, normally "". */
double room_in_memory(const char *root);
double room_in_shm(void);

#endif
