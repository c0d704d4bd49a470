/* Vectors whose sum over the ranks is known, and exact in any order of addition. No MPI.
 *
 * Each item's sum is drawn first, as a whole number that its datatype holds exactly, and is then
 * cut into a share for each rank. No share is negative, so no partial sum is rounded or overflows:
 * some libraries' 8-bit sums saturate where others wrap. A rank can work out the sum, or its own
 * share, without the others'.
 */
#ifndef PIPESWEEP_SUMS_H
#define PIPESWEEP_SUMS_H

#include <stddef.h>
#include <stdint.h>

#define DATATYPE_CHOICES "byte|char|int|long|float|double"

enum datatype {
    TYPE_BYTE,
    TYPE_CHAR,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
};

size_t datatype_bytes(enum datatype datatype);

struct sums {
    enum datatype datatype;
    int ranks;
    uint64_t check;
};

/* Writes the first `count` items of a rank's vector. None is 0 on up to 47 ranks with the 8-bit
 * types, or 6 million with the others; on more, the ranks take turns along the vector. */
void sums_write_shares(struct sums sums, int rank, char *items, size_t count);

/* Writes `count` items of the sum, from item `first` on. No byte of them has its top bit set, as
 * the driver's poison has. */
void sums_write_totals(struct sums sums, size_t first, char *items, size_t count);

#endif
