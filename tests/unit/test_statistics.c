#include "unit.h"

#include "modules/support/random.h"
#include "results/statistics.h"

static struct estimate estimate_of_one_to(size_t count)
{
    double values[100];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    return estimate_median(values, count);
}

/* The ranks are those of the binomial tables. */
TEST(interval_has_the_textbook_ranks)
{
    static const size_t ranks[][2] = {{6, 1}, {8, 1}, {9, 2}, {15, 4}, {20, 6}, {100, 40}};
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        struct estimate estimate = estimate_of_one_to(ranks[i][0]);
        assert_near(estimate.median, (ranks[i][0] + 1) / 2.0, 0);
        assert_int_equal(estimate.low, ranks[i][1]);
        assert_int_equal(estimate.high, ranks[i][0] + 1 - ranks[i][1]);
    }
}

TEST(five_samples_have_no_interval)
{
    assert_true(isnan(estimate_of_one_to(5).low));
    assert_true(isnan(estimate_of_one_to(0).median));
}

TEST(interval_covers_the_true_median)
{
    uint64_t random = 1;
    int covered = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double values[17];
        for (size_t i = 0; i < 17; i++)
            values[i] = exp((double)random_below(&random, 1000001) / 1e5);
        struct estimate estimate = estimate_median(values, 17);
        covered += estimate.low <= exp(5) && exp(5) <= estimate.high;
    }
    assert_in_range(covered, 1880, 1940);
}

TEST(percentile_is_one_of_the_values)
{
    double values[200];
    for (size_t i = 0; i < 200; i++)
        values[i] = (double)(200 - i);
    assert_int_equal(percentile_of(values, 200, 0.99), 198);
    assert_int_equal(percentile_of(values, 100, 0.99), 99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interval_has_the_textbook_ranks),
        cmocka_unit_test(five_samples_have_no_interval),
        cmocka_unit_test(interval_covers_the_true_median),
        cmocka_unit_test(percentile_is_one_of_the_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
