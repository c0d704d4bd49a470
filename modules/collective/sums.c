#include "modules/collective/sums.h"

#include <float.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "modules/support/random.h"

/* Fractions of a sum are counted in units of 2^-FRACTION_BITS. */
#define FRACTION_BITS 63
#define WHOLE ((uint64_t)1 << FRACTION_BITS)
#define LOW_SEVEN_BITS 0x7f7f7f7f7f7f7f7fU

/* The items repeat, so that a long vector is quick to write. No block's length is likely to be a
 * multiple of this prime. */
#define PERIOD 16381

__extension__ typedef unsigned __int128 wide;

/* Every sum has just this many binary digits, which also fixes where they lie in a float. */
static const struct {
    size_t bytes;
    int digits;
} formats[] = {
    [TYPE_BYTE] = {1, CHAR_BIT - 1},
    [TYPE_CHAR] = {1, CHAR_BIT - 1},
    [TYPE_INT] = {sizeof(int), CHAR_BIT * sizeof(int) - 1},
    [TYPE_LONG] = {sizeof(long), CHAR_BIT * sizeof(long) - 1},
    [TYPE_FLOAT] = {sizeof(float), FLT_MANT_DIG},
    [TYPE_DOUBLE] = {sizeof(double), DBL_MANT_DIG},
};

size_t datatype_bytes(enum datatype datatype)
{
    return formats[datatype].bytes;
}

/* Through memcpy, since --offset can put a buffer anywhere. */
#define STORE(type) memcpy(items + index * sizeof(type), &(type){(type)value}, sizeof(type))

static inline void store(enum datatype datatype, char *items, size_t index, int64_t value)
{
    if (datatype == TYPE_FLOAT)
        STORE(float);
    else if (datatype == TYPE_DOUBLE)
        STORE(double);
    else if (datatype == TYPE_LONG)
        STORE(long);
    else if (datatype == TYPE_INT)
        STORE(int);
    else
        STORE(char);
}

/* The check's number is added last, so that even one byte differs from the 63 checks before. */
static inline uint64_t lot_of(struct sums sums, size_t item)
{
    return random_stream(0, item % PERIOD) + sums.check * 0x9e3779b97f4a7c15U;
}

static inline int64_t total_of(struct sums sums, uint64_t lot)
{
    uint64_t top = (uint64_t)1 << (formats[sums.datatype].digits - 1);
    return (int64_t)(top | (lot & LOW_SEVEN_BITS & (top - 1)));
}

/* Where a rank's share of a sum begins: at its even fraction, and up to a quarter of a share on. */
struct cut {
    uint64_t even;
    uint64_t play;
    uint64_t key;
};

static struct cut cut_before(int rank, int ranks)
{
    if (rank == 0 || rank == ranks)
        return (struct cut){.even = rank == 0 ? 0 : WHOLE};
    uint64_t share = WHOLE / ranks;
    return (struct cut){rank * share, share / 4, random_stream(1, rank) | 1};
}

/* Rounded up or down by lot, so that a share of less than 1 is 1 in some items. */
static inline int64_t sum_before(struct cut cut, int64_t total, uint64_t lot)
{
    uint64_t fraction = cut.even + (uint64_t)((wide)(lot * cut.key) * cut.play >> 64);
    return (int64_t)(((wide)(uint64_t)total * fraction + lot / 2) >> FRACTION_BITS);
}

void sums_write_shares(struct sums sums, int rank, char *items, size_t count)
{
    struct cut begin = cut_before(rank, sums.ranks);
    struct cut end = cut_before(rank + 1, sums.ranks);
    for (size_t i = 0; i < MIN(count, PERIOD); i++) {
        uint64_t lot = lot_of(sums, i);
        int64_t total = total_of(sums, lot);
        store(sums.datatype, items, i, sum_before(end, total, lot) - sum_before(begin, total, lot));
    }
    size_t item_bytes = datatype_bytes(sums.datatype);
    for (size_t i = PERIOD; i < count; i += PERIOD)
        memcpy(items + i * item_bytes, items, MIN(count - i, PERIOD) * item_bytes);
}

void sums_write_totals(struct sums sums, size_t first, char *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        store(sums.datatype, items, i, total_of(sums, lot_of(sums, first + i)));
}
