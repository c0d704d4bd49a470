#include "unit.h"

#include "results/summary.h"

/* 1 us of latency and 1000 MB/s at 1 B to 1 MiB, times `factor(bytes)`, give or take `spread`. */
static const struct curve *add_model(struct result *result, double (*factor)(uint64_t),
                                     double spread)
{
    struct curve *curve = result_add_curve(result, (const char *[KEY_COUNT]){"model"});
    for (uint64_t bytes = 1; bytes <= 1 << 20; bytes *= 2) {
        double *values = curve_add_point(curve, bytes)->values;
        values[VALUE_TIME_US] = (1 + bytes / 1000.0) * factor(bytes);
        values[VALUE_TIME_LOW_US] = values[VALUE_TIME_US] * (1 - spread);
        values[VALUE_TIME_HIGH_US] = values[VALUE_TIME_US] * (1 + spread);
        values[VALUE_MB_PER_S] = bytes / values[VALUE_TIME_US];
    }
    return curve;
}

static double smooth(__attribute__((unused)) uint64_t bytes)
{
    return 1;
}

static double rendezvous(uint64_t bytes)
{
    return bytes > 8192 ? 1 + 20000.0 / bytes : 1;
}

static double out_of_cache(uint64_t bytes)
{
    return bytes > 65536 ? pow(1.09, log2(bytes / 65536.0)) : 1;
}

static double late_starter(uint64_t bytes)
{
    return bytes < 64 ? 2 : bytes < 1024 ? 1.01 : 0.5;
}

TEST(a_smooth_curve_has_its_three_figures_and_no_feature)
{
    struct result result = {0};
    struct summary summary = summarize(add_model(&result, smooth, 0.01));
    assert_int_equal(summary.latency->bytes, 8);
    assert_int_equal(summary.peak->bytes, 1 << 20);
    assert_int_equal(summary.half_peak->bytes, 1024);
    assert_int_equal(summary.feature_count, 0);
    result_free(&result);
}

TEST(a_step_counts_only_beyond_the_noise)
{
    struct result result = {0};
    struct summary summary = summarize(add_model(&result, rendezvous, 0.02));
    assert_int_equal(summary.feature_count, 1);
    assert_int_equal(summary.features[0].kind, FEATURE_STEP);
    assert_int_equal(summary.features[0].last_bytes, 16384);
    assert_int_equal(summarize(add_model(&result, rendezvous, 0.4)).feature_count, 0);
    assert_int_equal(summarize(add_model(&result, rendezvous, NAN)).feature_count, 0);
    free(summary.features);
    result_free(&result);
}

TEST(a_slow_decline_is_one_dip)
{
    struct result result = {0};
    struct summary summary = summarize(add_model(&result, out_of_cache, 0.01));
    assert_int_equal(summary.feature_count, 1);
    assert_int_equal(summary.features[0].kind, FEATURE_DIP);
    assert_int_equal(summary.features[0].before->bytes, 65536);
    assert_int_equal(summary.features[0].after->bytes, 1 << 20);
    assert_int_equal(summary.sustained->bytes, 1 << 20);
    free(summary.features);
    result_free(&result);
}

TEST(overlapping_intervals_tie)
{
    struct result result = {0};
    add_model(&result, smooth, 0.02);
    add_model(&result, late_starter, 0.02);
    size_t count;
    struct lead *leads =
        find_leads((const struct curve *[]){&result.curves[0], &result.curves[1]}, 2, &count);
    assert_int_equal(count, 3);
    assert_true(leads[0].last_bytes == 32 && leads[0].leaders[0] && !leads[0].leaders[1]);
    assert_true(leads[1].last_bytes == 512 && leads[1].leaders[0] && leads[1].leaders[1]);
    assert_true(leads[2].first_bytes == 1024 && !leads[2].leaders[0] && leads[2].leaders[1]);
    leads_free(leads, count);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_smooth_curve_has_its_three_figures_and_no_feature),
        cmocka_unit_test(a_step_counts_only_beyond_the_noise),
        cmocka_unit_test(a_slow_decline_is_one_dip),
        cmocka_unit_test(overlapping_intervals_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
