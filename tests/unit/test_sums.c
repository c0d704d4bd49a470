#include "unit.h"

#include <string.h>

#include "modules/collective/sums.h"

#define ITEMS 64

union vector {
    char bytes[ITEMS * 8];
    int ints[ITEMS];
    long longs[ITEMS];
    float floats[ITEMS];
    double doubles[ITEMS];
};

static int64_t item_of(enum datatype datatype, const union vector *vector, size_t index)
{
    const int64_t narrow = (int64_t)(signed char)vector->bytes[index];
    return datatype == TYPE_INT      ? vector->ints[index]
           : datatype == TYPE_LONG   ? vector->longs[index]
           : datatype == TYPE_FLOAT  ? (int64_t)vector->floats[index]
           : datatype == TYPE_DOUBLE ? (int64_t)vector->doubles[index]
                                     : narrow;
}

/* Checks the sum, and gives the least share. */
static int64_t add_up(struct sums sums)
{
    union vector vector;
    int64_t left[ITEMS];
    sums_write_totals(sums, 0, vector.bytes, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        left[i] = item_of(sums.datatype, &vector, i);
    int64_t least = INT64_MAX;
    for (int rank = 0; rank < sums.ranks; rank++) {
        sums_write_shares(sums, rank, vector.bytes, ITEMS);
        for (size_t i = 0; i < ITEMS; i++) {
            int64_t share = item_of(sums.datatype, &vector, i);
            least = share < least ? share : least;
            left[i] -= share;
        }
    }
    assert_memory_equal(left, (int64_t[ITEMS]){0}, sizeof left);
    return least;
}

static void every_rank_has_a_share_and_the_shares_make_the_sum(void **state)
{
    (void)state;
    for (enum datatype datatype = TYPE_BYTE; datatype <= TYPE_DOUBLE; datatype++) {
        for (int ranks = 1; ranks <= 47; ranks++)
            assert_true(add_up((struct sums){datatype, ranks, ranks}) > 0);
        assert_true(add_up((struct sums){datatype, 20011, 7}) >= (datatype > TYPE_CHAR));
    }
}

static void too_many_ranks_for_a_byte_take_turns(void **state)
{
    (void)state;
    const char zeros[1024] = {0};
    char shares[sizeof zeros];
    for (int rank = 0; rank < 4096; rank++) {
        sums_write_shares((struct sums){TYPE_CHAR, 4096, 0}, rank, shares, sizeof shares);
        assert_memory_not_equal(shares, zeros, sizeof shares);
    }
}

static void no_byte_of_a_sum_can_be_poison(void **state)
{
    (void)state;
    for (enum datatype datatype = TYPE_BYTE; datatype <= TYPE_DOUBLE; datatype++) {
        union vector vector = {0};
        sums_write_totals((struct sums){datatype, 2, 0}, 0, vector.bytes, ITEMS);
        for (size_t i = 0; i < sizeof vector; i++)
            assert_int_equal(vector.bytes[i] & 0x80, 0);
    }
}

static void one_byte_differs_in_64_checks_in_a_row(void **state)
{
    (void)state;
    char totals[64];
    for (size_t check = 0; check < sizeof totals; check++) {
        sums_write_totals((struct sums){TYPE_BYTE, 2, 1000 + check}, 0, &totals[check], 1);
        assert_null(memchr(totals, totals[check], check));
    }
}

static void two_ranks_shares_differ(void **state)
{
    (void)state;
    float shares[33];
    for (int rank = 0; rank < 33; rank++) {
        sums_write_shares((struct sums){TYPE_FLOAT, 33, 0}, rank, (char *)&shares[rank], 1);
        for (int other = 0; other < rank; other++)
            assert_true(shares[other] != shares[rank]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_has_a_share_and_the_shares_make_the_sum),
        cmocka_unit_test(too_many_ranks_for_a_byte_take_turns),
        cmocka_unit_test(no_byte_of_a_sum_can_be_poison),
        cmocka_unit_test(one_byte_differs_in_64_checks_in_a_row),
        cmocka_unit_test(two_ranks_shares_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
