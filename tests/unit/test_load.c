#include "unit.h"

#include "base/memory.h"
#include "measure/load_plan.h"

#define BYTES 262144.0

/* The rate counted from 1 s to 4 s, of messages of one byte that arrive at these times. */
static double rate_of(const double *times_s, size_t count)
{
    struct arrivals arrivals = {1, 4};
    for (size_t i = 0; i < count; i++)
        arrivals_add(&arrivals, times_s[i], 1);
    return arrivals.bytes_per_s;
}

#define RATE_OF(...) rate_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

TEST(a_steady_rate_is_exact_however_few_messages_arrive)
{
    for (int tenths = 1; tenths < 40; tenths++) {
        double times_s[50];
        for (size_t i = 0; i < COUNT_OF(times_s); i++)
            times_s[i] = (double)(i + 1) * 0.1 * tenths;
        assert_near(rate_of(times_s, COUNT_OF(times_s)), 10.0 / tenths, 1e-9);
    }
}

TEST(a_head_start_and_a_free_run_at_the_end_earn_nothing)
{
    assert_near(RATE_OF(0.1, 0.2, 0.3, 0.5, 1.5, 2.5, 3.5, 4.01, 4.02, 4.03), 1, 1e-9);
    assert_near(RATE_OF(4.01), 0, 0);
}

TEST(a_burst_counts_over_the_whole_span)
{
    assert_near(RATE_OF(1, 1.1, 1.2, 7), (2 + 2.8 / 5.8) / 3, 1e-9);
}

/* Revises a plan until it holds. Each of `count` flows has hosts of its own and a wire of this
 * rate, except that the first is `slower`. Every message also waits for four latencies. */
static struct load_plan settle(size_t count, double bytes_per_s, double latency_s, double slower)
{
    struct load_plan plan = {allocate(count, sizeof *plan.flows), count, (size_t)BYTES};
    struct flow_result *results = allocate(count, sizeof *results);
    for (size_t i = 0; i < count; i++)
        plan.flows[i] = (struct flow){(int)i, (int)(count + i)};
    load_plan_start(&plan, 2 * (int)count);
    int runs = 0;
    do {
        assert_in_range(++runs, 1, 8);
        for (size_t i = 0; i < count; i++) {
            double wire = i ? bytes_per_s : bytes_per_s / slower;
            double rate = fmin(wire, plan.flows[i].depth * BYTES / (BYTES / wire + 4 * latency_s));
            results[i] = (struct flow_result){latency_s, rate, rate, 2 * latency_s};
        }
    } while (load_plan_revise(&plan, results));
    free(results);
    return plan;
}

TEST(only_far_flows_keep_many_messages_in_flight)
{
    struct load_plan near = settle(2, 12.5e9, 1e-6, 1);
    struct load_plan far = settle(2, 12.5e9, 100e-6, 1);
    assert_int_equal(near.flows[0].depth, 4);
    assert_in_range(far.flows[0].depth, 21, 40);
    load_plan_free(&near);
    load_plan_free(&far);
}

TEST(latency_never_holds_a_flow_below_its_wire)
{
    for (int latency_us = 1; latency_us <= 200; latency_us++) {
        struct load_plan plan = settle(1, 12.5e9, latency_us * 1e-6, 1);
        assert_true((plan.flows[0].depth - 1) * BYTES >= 0.99 * 12.5e9 * 4 * latency_us * 1e-6);
        load_plan_free(&plan);
    }
}

TEST(a_slow_flow_lengthens_the_run_only_if_it_matters_to_the_sum)
{
    const double slower[] = {1, 5, 1000};
    double messages[3];
    for (int i = 0; i < 3; i++) {
        struct load_plan plan = settle(20, 12.5e9, 1e-6, slower[i]);
        messages[i] = plan.duration_s * (1 - LOAD_SETTLING_SHARE) * 12.5e9 / BYTES;
        load_plan_free(&plan);
    }
    assert_in_range(messages[0], 16, 40);
    assert_in_range(messages[1], 5 * 16, 5 * 24);
    assert_in_range(messages[2], 16, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_rate_is_exact_however_few_messages_arrive),
        cmocka_unit_test(a_head_start_and_a_free_run_at_the_end_earn_nothing),
        cmocka_unit_test(a_burst_counts_over_the_whole_span),
        cmocka_unit_test(only_far_flows_keep_many_messages_in_flight),
        cmocka_unit_test(latency_never_holds_a_flow_below_its_wire),
        cmocka_unit_test(a_slow_flow_lengthens_the_run_only_if_it_matters_to_the_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
