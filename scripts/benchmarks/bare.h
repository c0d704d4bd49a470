/* What the bare loops share. */
#ifndef PIPESWEEP_BARE_H
#define PIPESWEEP_BARE_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BATCHES 31

static inline char *written_pages(size_t bytes)
{
    size_t room = (bytes / 4096 + 1) * 4096;
    return memset(aligned_alloc(4096, room), 1, room);
}

static inline int compare(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

static inline double median(double times_us[BATCHES])
{
    qsort(times_us, BATCHES, sizeof *times_us, compare);
    return times_us[BATCHES / 2];
}

static inline void print_median(int rank, int bytes, double times_us[BATCHES])
{
    if (rank == 0)
        printf("%d %.6g\n", bytes, median(times_us));
}

#endif
