/* A section as an MPI derived datatype. */
#ifndef PIPESWEEP_DATATYPE_H
#define PIPESWEEP_DATATYPE_H

#include <mpi.h>

#include "modules/strided/section.h"

/* Committed; the caller frees it. The section has at most INT_MAX blocks. */
MPI_Datatype section_datatype(const struct section *section);

#endif
