/* Faults for the tests to inject, by preloading this library in front of MPI.
 *
 * FAULT=kind,rank,bytes[,number] makes that rank go wrong on its messages of that length. The files
 * beside this one say which kinds there are, and what the number means to each. Spaces
 * separate several faults.
 */
#ifndef PIPESWEEP_FAULT_H
#define PIPESWEEP_FAULT_H

#include <stdbool.h>
#include <stddef.h>

/* True if this fault is asked for, on this rank, at this length; then sets `number`. */
bool fault_due(const char *kind, size_t bytes, size_t *number);

#endif
