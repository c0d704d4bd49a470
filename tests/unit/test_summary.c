#include "unit.h"

#include <string.h>

#include "base/memory.h"
#include "results/summary.h"
#include "results/terminal.h"

/* 1 us of latency and 1000 MB/s, times `factor(bytes)`, give or take `spread`. */
static void add_point(struct curve *curve, uint64_t bytes, double (*factor)(uint64_t),
                      double spread)
{
    double *values = curve_add_point(curve, bytes)->values;
    values[VALUE_TIME_US] = (1 + bytes / 1000.0) * factor(bytes);
    values[VALUE_TIME_LOW_US] = values[VALUE_TIME_US] * (1 - spread);
    values[VALUE_TIME_HIGH_US] = values[VALUE_TIME_US] * (1 + spread);
    values[VALUE_MB_PER_S] = bytes / values[VALUE_TIME_US];
}

/* The same at 1 B to 1 MiB. */
static struct curve *add_model(struct result *result, double (*factor)(uint64_t), double spread)
{
    struct curve *curve = result_add_curve(result, (const char *[KEY_COUNT]){"model"});
    for (uint64_t bytes = 1; bytes <= 1 << 20; bytes *= 2)
        add_point(curve, bytes, factor, spread);
    return curve;
}

/* Holds the lines of the only curve's summary against `expected`, and frees the result. */
static void expect_summary(struct result *result, const char *expected)
{
    struct text_builder builder;
    terminal_write(text_begin(&builder), result, (const char *[]){""});
    char *text = text_end(&builder);
    assert_string_equal(strchr(strstr(text, "Summary of"), '\n') + 1, expected);
    free(text);
    result_free(result);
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
    return bytes > 65536 ? pow(1.12, log2(bytes / 65536.0)) : 1;
}

/* The link's burst allowance lets messages of 4 to 16 KiB through at over twice its rate. */
static double token_bucket(uint64_t bytes)
{
    return bytes >= 4096 && bytes <= 16384 ? 0.4 : 1;
}

static double valley(uint64_t bytes)
{
    return bytes == 65536 || bytes == 262144 ? 1.09 : bytes == 131072 ? 1.2 : 1;
}

static double slow_when_odd(uint64_t bytes)
{
    return bytes > 1 << 20 && bytes % 2 ? 2 : 1;
}

static double late_starter(uint64_t bytes)
{
    return bytes < 64 ? 2 : bytes < 1024 ? 1.01 : 0.5;
}

#define LATENCY "  latency    1.01 us at 8 B\n"
#define SUSTAINED "  sustained  999 MB/s (7.99 Gbit/s) at 1 MiB\n"
#define HALF_RATE "  half rate  reached at 1 KiB\n"
#define BURST "  peak       only from 4 KiB to 16 KiB: up to 2.36 GB/s (18.8 Gbit/s) at 16 KiB\n"

TEST(a_smooth_curve_has_its_three_figures_and_no_feature)
{
    struct result result = {0};
    add_model(&result, smooth, 0.01);
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE);
}

TEST(a_burst_is_a_peak_at_its_sizes_and_the_true_rate_no_dip)
{
    struct result result = {0};
    add_model(&result, token_bucket, 0.01);
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE BURST
                   "  step       3.05 us at 2048 B, 2.04 us at 4096 B (-33%)\n");
    add_model(&result, token_bucket, NAN); /* as imported */
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE BURST);
}

TEST(few_sizes_claim_only_what_they_show)
{
    static const struct {
        uint64_t sizes[3];
        const char *summary;
    } cases[] = {
        {{8}, LATENCY "  rate       7.94 MB/s (0.0635 Gbit/s) at 8 B\n"},
        {{8, 1024, 2048}, LATENCY "  rate       672 MB/s (5.38 Gbit/s) at 2 KiB, still rising\n"},
        {{8, 2048}, LATENCY "  rate       672 MB/s (5.38 Gbit/s) at 2 KiB, still rising\n"},
        {{8, 4096, 1 << 20},
         LATENCY SUSTAINED "  half rate  reached between 8 B and 4 KiB\n"
                           "  peak       2.01 GB/s (16.1 Gbit/s) at 4 KiB only\n"},
        {{1 << 19, 1 << 20},
         "  time       525 us at 512 KiB\n" SUSTAINED "  half rate  reached already at 512 KiB\n"},
        {{0}, "  latency    1.00 us at 0 B\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result result = {0};
        struct curve *curve = result_add_curve(&result, (const char *[KEY_COUNT]){"model"});
        for (size_t j = 0; j < 3 && (j == 0 || cases[i].sizes[j]); j++)
            add_point(curve, cases[i].sizes[j], token_bucket, 0.01);
        expect_summary(&result, cases[i].summary);
    }
}

TEST(one_odd_point_does_not_turn_the_sustained_rate)
{
    struct result result = {0};
    struct curve *curve = add_model(&result, smooth, 0.01);
    double *disturbed = curve->points[curve->point_count - 2].values;
    disturbed[VALUE_TIME_US] *= 2;
    disturbed[VALUE_TIME_HIGH_US] *= 2;
    disturbed[VALUE_MB_PER_S] /= 2;
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE);

    curve = add_model(&result, smooth, NAN);
    add_point(curve, (1 << 20) + 2, smooth, NAN);
    add_point(curve, (1 << 20) + 3, slow_when_odd, NAN);
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE);

    curve = add_model(&result, smooth, 0.01);
    add_point(curve, 1 << 21, token_bucket, 0.01);
    curve->points[curve->point_count - 1].status = POINT_CORRUPT;
    expect_summary(&result,
                   LATENCY SUSTAINED HALF_RATE "  corrupt    1 of 22 sizes delivered wrong data\n");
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

TEST(a_cache_makes_a_peak_and_only_a_valley_a_dip)
{
    struct result result = {0};
    add_model(&result, out_of_cache, 0.01);
    expect_summary(
        &result, LATENCY
        "  sustained  635 MB/s (5.08 Gbit/s) at 1 MiB, still falling\n"
        "  half rate  reached at 512 B\n"
        "  peak       only from 4 KiB to 512 KiB: up to 985 MB/s (7.88 Gbit/s) at 64 KiB\n");
    add_model(&result, valley, 0.01);
    expect_summary(&result, LATENCY SUSTAINED HALF_RATE
                   "  dip        128 KiB: down to 827 MB/s, against 970 MB/s at 32 KiB\n");
}

TEST(a_sudden_fall_is_a_step_even_if_it_lasts)
{
    struct result result = {0};
    struct curve *curve = add_model(&result, smooth, 0.01);
    add_point(curve, (1 << 20) + 3, slow_when_odd, 0.01);
    struct summary summary = summarize(curve);
    assert_int_equal(summary.feature_count, 1);
    assert_int_equal(summary.features[0].kind, FEATURE_STEP);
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
        cmocka_unit_test(a_burst_is_a_peak_at_its_sizes_and_the_true_rate_no_dip),
        cmocka_unit_test(few_sizes_claim_only_what_they_show),
        cmocka_unit_test(one_odd_point_does_not_turn_the_sustained_rate),
        cmocka_unit_test(a_cache_makes_a_peak_and_only_a_valley_a_dip),
        cmocka_unit_test(a_sudden_fall_is_a_step_even_if_it_lasts),
        cmocka_unit_test(overlapping_intervals_tie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
