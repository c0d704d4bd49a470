#include "modules/rma/atomic.h"

#include <limits.h>
#include <sys/param.h>

#include "modules/support/bytes.h"
#include "modules/support/random.h"

/* From the start of the target's values to the fetched ones, with a gap that shows an overrun. */
#define FETCHED_AT 32
/* The most in one call, so that its count and its bytes fit an int. */
#define CALL_ELEMENTS ((size_t)1 << 27)
#define BLOCK_BYTES 4096

/* What an element of a check is, in each of the buffers. */
enum role {
    OLD_VALUE,
    OPERAND,
    COMPARED,
    NEW_VALUE
};

struct atomic atomic_create(enum atomic_call call, size_t datatype)
{
    /* Unsigned, because the timed sums overflow. */
    const struct atomic kinds[] = {
        {call, MPI_UNSIGNED_CHAR, sizeof(char)},
        {call, MPI_UNSIGNED, sizeof(int)},
        {call, MPI_UNSIGNED_LONG, sizeof(long)},
    };
    return kinds[datatype];
}

size_t atomic_round(const struct atomic *self, size_t bytes)
{
    if (self->call != ATOMIC_ACCUMULATE || (bytes > 0 && bytes < self->width))
        return self->width;
    return bytes - bytes % self->width;
}

/* An adapter's atomics take aligned addresses only, whatever --offset says. */
static char *aligned(const struct atomic *self, char *address)
{
    return address + (-(uintptr_t)address & (self->width - 1));
}

void atomic_needs(const struct atomic *self, size_t bytes, struct module_needs *needs)
{
    size_t span = self->call == ATOMIC_ACCUMULATE ? bytes : FETCHED_AT + CHECKED_SWAPS * bytes;
    needs->from_bytes = needs->to_bytes = size_sum(span, self->width - 1);
}

/* Neither the driver nor a check writes a 0 to the pool, so every timed swap fails. */
void atomic_prepare(struct atomic *self, size_t bytes)
{
    self->count = bytes / self->width;
    memset(self->compared, 0, sizeof self->compared);
}

static void accumulate(const struct atomic *self, const struct window *window, const char *operands,
                       MPI_Aint target)
{
    size_t done = 0;
    do {
        int count = (int)MIN(self->count - done, CALL_ELEMENTS);
        size_t at = done * self->width;
        MPI_Accumulate(operands + at, count, self->type, window->peer, target + (MPI_Aint)at, count,
                       self->type, MPI_SUM, window->win);
        done += count;
    } while (done < self->count);
}

void atomic_start(struct atomic *self, const struct window *window, const struct transfer *transfer)
{
    const char *operands = aligned(self, transfer->from);
    char *to = aligned(self, transfer->to);
    MPI_Aint target = window_across(window, to);
    if (self->call == ATOMIC_ACCUMULATE)
        accumulate(self, window, operands, target);
    else if (self->call == ATOMIC_FETCH_AND_OP)
        MPI_Fetch_and_op(operands, to + FETCHED_AT, self->type, window->peer, target, MPI_SUM,
                         window->win);
    else
        for (size_t at = 0; at < self->count * self->width; at += self->width)
            MPI_Compare_and_swap(operands + at, self->compared + at, to + FETCHED_AT + at,
                                 self->type, window->peer, target + (MPI_Aint)at, window->win);
}

/* An old value ends in the bits 01 and an operand in 11, so they differ from 0, from each other,
 * and from their sum, which takes a carry. The top two bits are clear, so no sum overflows. */
static uint64_t value_of(const struct atomic *self, enum role role, size_t index)
{
    uint64_t state = self->seed + index;
    int unused = 64 - CHAR_BIT * (int)self->width + 4;
    uint64_t old = random_next(&state) >> unused << 2 | 1;
    uint64_t operand = random_next(&state) >> unused << 2 | 3;
    bool matches = index == CHECKED_SWAPS - 1;
    switch (role) {
    case OLD_VALUE:
        return old;
    case OPERAND:
        return operand;
    case COMPARED:
        /* Only the top bit differs, which a comparison of too few bytes misses. */
        return matches ? old : old | (uint64_t)8 << (64 - unused);
    default:
        return self->call != ATOMIC_COMPARE_AND_SWAP ? old + operand : matches ? operand : old;
    }
}

static void write_values(const struct atomic *self, enum role role, size_t first, size_t count,
                         void *buffer)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = value_of(self, role, first + i);
        if (self->width == sizeof(char))
            ((unsigned char *)buffer)[i] = (unsigned char)value;
        else if (self->width == sizeof(int))
            ((unsigned *)buffer)[i] = (unsigned)value;
        else
            ((unsigned long *)buffer)[i] = value;
    }
}

void atomic_fill(struct atomic *self, const struct transfer *transfer, uint64_t check, bool origin)
{
    self->seed = random_stream(check, 0);
    if (self->call == ATOMIC_COMPARE_AND_SWAP) {
        self->count = CHECKED_SWAPS;
        write_values(self, COMPARED, 0, self->count, self->compared);
    }
    char *to = aligned(self, transfer->to);
    if (origin)
        write_values(self, OPERAND, 0, self->count, aligned(self, transfer->from));
    else
        write_values(self, OLD_VALUE, 0, self->count, to);
    if (origin && self->call != ATOMIC_ACCUMULATE)
        memset(to + FETCHED_AT, 0, self->count * self->width);
}

static void expect_values(const struct atomic *self, enum role role, size_t offset,
                          const char *what, struct receipt *receipt)
{
    _Alignas(uint64_t) char block[BLOCK_BYTES];
    size_t most = sizeof block / self->width;
    for (size_t first = 0; first < self->count; first += most) {
        size_t count = MIN(self->count - first, most);
        write_values(self, role, first, count, block);
        receipt->computed(receipt, offset + first * self->width, count * self->width, block, what);
    }
}

void atomic_expect(const struct atomic *self, const struct window *window,
                   const struct transfer *transfer, struct receipt *receipt)
{
    char *to = aligned(self, transfer->to);
    size_t offset = (size_t)(to - transfer->to);
    expect_values(self, NEW_VALUE, offset, "the target's new value", receipt);
    if (self->call == ATOMIC_ACCUMULATE)
        return;
    /* The driver inspects the target alone, so that reads what the origin has fetched. */
    int count = (int)self->count;
    MPI_Get(to + FETCHED_AT, count, self->type, window->peer,
            window_across(window, to + FETCHED_AT), count, self->type, window->win);
    MPI_Win_flush(window->peer, window->win);
    expect_values(self, OLD_VALUE, offset + FETCHED_AT, "the value that the origin fetched",
                  receipt);
}
