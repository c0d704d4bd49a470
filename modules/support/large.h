/* Messages of any length on MPI 3.1, whose counts are ints. */
#ifndef PIPESWEEP_LARGE_H
#define PIPESWEEP_LARGE_H

#include <mpi.h>
#include <stddef.h>

/* The count and datatype to pass to MPI for a run of bytes. All zero is a valid empty value. */
struct extent {
    int count;
    MPI_Datatype type;
    size_t bytes;
};

/* Makes `extent` describe `bytes`, releasing what it held. Past INT_MAX this builds a datatype, so
 * it belongs in Prepare; setting 0 bytes releases everything. */
void extent_set(struct extent *extent, size_t bytes);

#endif
