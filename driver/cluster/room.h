/* How much memory this host can still give. Each is infinite where the system does not say. */
#ifndef PIPESWEEP_ROOM_H
#define PIPESWEEP_ROOM_H

/* The kernel's estimate, or the limit of this process's control group (a Slurm job's) if lower. */
double room_in_memory(void);
double room_in_shm(void);

#endif
