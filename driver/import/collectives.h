/* The collectives that other tools measure, by MPI's names. */
#ifndef PIPESWEEP_COLLECTIVES_H
#define PIPESWEEP_COLLECTIVES_H

#include "import/block.h"
#include "modules/traffic.h"

struct collective {
    const char *variant;
    enum operation traffic; /* the one whose rates it shares */
    bool sums;
    bool rooted;
};

/* In any letter case, and with or without `-` and `_`. NULL for none. */
const struct collective *collective_named(const char *name);

/* Makes the block that of an MPI collective with root 0. `datatypes` are the tool's, for data that
 * is only moved and for sums. */
void block_describe_collective(struct block *block, const struct collective *collective,
                               bool nonblocking, const struct label datatypes[2]);

/* Our name for one such as MPI_FLOAT. Characters that are only moved are as good as bytes. */
struct label datatype_named(const char *mpi_name, bool sums);

#endif
