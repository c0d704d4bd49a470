/* Accumulate, fetch-and-op and compare-and-swap on a passive window, and the values that check
 * them. The operation is a sum of unsigned integers.
 *
 * The origin's `from` holds the operands and the target's `to` the values that they change. What
 * the origin fetches lands further on in its own `to`. */
#ifndef PIPESWEEP_RMA_ATOMIC_H
#define PIPESWEEP_RMA_ATOMIC_H

#include "modules/support/window.h"

enum atomic_call {
    ATOMIC_ACCUMULATE,
    ATOMIC_FETCH_AND_OP,
    ATOMIC_COMPARE_AND_SWAP,
};

#define ATOMIC_DATATYPES "char|int|long"
/* A check makes one swap that must fail and one that must succeed. */
#define CHECKED_SWAPS 2

struct atomic {
    enum atomic_call call;
    MPI_Datatype type;
    size_t width;  /* of an element, in bytes */
    size_t count;  /* elements in the operation at hand */
    uint64_t seed; /* of the values of the check at hand */
    _Alignas(uint64_t) char compared[CHECKED_SWAPS * sizeof(uint64_t)];
};

/* `datatype` is an index into ATOMIC_DATATYPES. */
struct atomic atomic_create(enum atomic_call call, size_t datatype);

/* These do the work of the hooks of the same names. */
size_t atomic_round(const struct atomic *self, size_t bytes);
void atomic_needs(const struct atomic *self, size_t bytes, struct module_needs *needs);
void atomic_prepare(struct atomic *self, size_t bytes);
void atomic_fill(struct atomic *self, const struct transfer *transfer, uint64_t check, bool origin);
void atomic_expect(const struct atomic *self, const struct window *window,
                   const struct transfer *transfer, struct receipt *receipt);

/* On the origin. A flush completes it. */
void atomic_start(struct atomic *self, const struct window *window,
                  const struct transfer *transfer);

#endif
