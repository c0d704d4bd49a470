/* Broadcast algorithms as lists of steps. No MPI.
 *
 * The buffer is cut into a piece per rank by ceiling division, so the last pieces can be short or
 * empty. Piece i belongs to the i-th rank from the root. Bytes keep their offset wherever they go,
 * no rank is sent what it already has, and nothing is sent for an empty range.
 */
#ifndef PIPESWEEP_SCHEDULE_H
#define PIPESWEEP_SCHEDULE_H

#include <stddef.h>

enum algorithm {
    SCATTER_RING,
    SCATTER_DOUBLING,
    SCATTER,
    BINOMIAL,
};

struct broadcast {
    enum algorithm algorithm;
    int ranks;
    int root;
    size_t bytes;
};

/* A range of the buffer, and the rank that it goes to or comes from. Without bytes, nothing. */
struct move {
    int peer;
    size_t offset;
    size_t bytes;
};

/* The two run at once, and both finish before the next step. At least one has bytes. */
struct step {
    struct move send;
    struct move receive;
};

size_t schedule_most_steps(int ranks);

/* Writes one rank's steps, and gives their number. */
size_t schedule_steps(const struct broadcast *broadcast, int rank, struct step *steps);

#endif
