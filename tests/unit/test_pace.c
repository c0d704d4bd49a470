#include "unit.h"

#include "measure/pace.h"

/* With a clock that reads `true_s` an operation, but 1000 times that in batch `disturbed`. */
static struct calibration calibrate(double true_s, int disturbed, size_t fixed, size_t most)
{
    struct calibration calibration = calibration_start(1e-3, fixed, most);
    for (int batch = 0; calibration_step(&calibration, true_s * (batch == disturbed ? 1e3 : 1));)
        assert_in_range(++batch, 0, 10);
    return calibration;
}

TEST(one_disturbance_does_not_shorten_the_samples)
{
    for (int disturbed = 0; disturbed < 5; disturbed++)
        assert_in_range(calibrate(2e-6, disturbed, 0, SIZE_MAX).repeats, 500, 501);
}

TEST(slow_and_timeless_operations_run_once_after_a_warm_up)
{
    assert_int_equal(calibrate(5, -1, 0, SIZE_MAX).repeats, 1);
    assert_int_equal(calibrate(5, -1, 0, SIZE_MAX).warm, 1);
    assert_int_equal(calibrate(0, -1, 0, SIZE_MAX).repeats, 1);
}

TEST(fixed_repeats_and_bounds_hold)
{
    assert_int_equal(calibrate(1e-6, -1, 7, SIZE_MAX).repeats, 7);
    for (size_t most = 4; most < 40; most++) {
        struct calibration calibration = calibrate(1e-6, -1, 0, most);
        assert_in_range(calibration.warm, 1, most - calibration.repeats);
    }
}

TEST(only_many_short_operations_are_cut_into_several_samples)
{
    assert_int_equal(samples_in_round(210, 4, 1e-6), 4);
    assert_int_equal(samples_in_round(60, 4, 1e-6), 1);
    assert_int_equal(samples_in_round(1, 1, 70e-3), 1);
    assert_int_equal(samples_in_round(6, 20, 35e-6), 1);
}

TEST(caches_settle_fully_in_memory_and_barely_on_a_slow_wire)
{
    assert_int_equal(settling_operations(20, 4 << 20, 1, 0.8e-3), 20);
    assert_int_equal(settling_operations(20, 4 << 20, 1, 70e-3), 1);
    assert_int_equal(settling_operations(4, 8192, 1, 30e-6), 16);
}

TEST(a_round_has_every_point_once_with_runs_kept_together)
{
    const bool continues[] = {0, 0, 1, 1, 0, 0, 1};
    uint64_t random = 1;
    unsigned ever_first = 0;
    for (int round = 0; round < 200; round++) {
        size_t order[7];
        size_t place[7] = {0};
        unsigned seen = 0;
        shuffle_runs(&random, continues, 7, order);
        for (size_t i = 0; i < 7; i++) {
            place[order[i]] = i;
            seen |= 1U << order[i];
        }
        assert_int_equal(seen, 127);
        assert_int_equal(labs((long)place[5] - (long)place[6]), 1);
        assert_in_range(labs((long)place[1] - (long)place[3]), 1, 2);
        ever_first |= 1U << order[0];
    }
    assert_int_equal(ever_first, 127);
}

/* The window that is settled on, where each window also waits for `crossings` latencies. */
static size_t settle_window(size_t bytes, double bytes_per_s, double latency_s, int crossings)
{
    size_t window = 0;
    for (size_t next = 4; next > window;) {
        window = next;
        double window_s = (double)(window * bytes) / bytes_per_s + crossings * latency_s;
        next = window_for_latency(window, bytes, window_s, latency_s);
    }
    return window;
}

TEST(a_far_pair_gets_a_long_window_and_a_near_one_does_not)
{
    for (int crossings = 2; crossings <= 4; crossings++) {
        assert_int_equal(settle_window(1 << 20, 12.5e9, 2e-6, crossings), 4);
        assert_in_range(settle_window(1 << 20, 12.5e9, 100e-6, crossings), 91, 96);
        assert_int_equal(settle_window(1 << 20, 12.5e6, 100e-6, crossings), 4);
    }
}

TEST(a_window_is_bounded_in_messages_bytes_and_time)
{
    assert_int_equal(settle_window(64, 12.5e9, 100e-6, 2), 512);
    assert_int_equal(settle_window(4 << 20, 12.5e9, 1e-3, 2), 64);
    assert_int_equal(settle_window(1 << 30, 12.5e9, 1, 2), 4);
    /* A latency that was misread as a second, on a link of 1 Gbit/s. */
    assert_int_equal(window_for_latency(4, 1 << 20, 0.033, 1), 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_disturbance_does_not_shorten_the_samples),
        cmocka_unit_test(slow_and_timeless_operations_run_once_after_a_warm_up),
        cmocka_unit_test(fixed_repeats_and_bounds_hold),
        cmocka_unit_test(only_many_short_operations_are_cut_into_several_samples),
        cmocka_unit_test(caches_settle_fully_in_memory_and_barely_on_a_slow_wire),
        cmocka_unit_test(a_far_pair_gets_a_long_window_and_a_near_one_does_not),
        cmocka_unit_test(a_window_is_bounded_in_messages_bytes_and_time),
        cmocka_unit_test(a_round_has_every_point_once_with_runs_kept_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
