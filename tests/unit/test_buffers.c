/* The buffer modes, and the payload of a check. */
#include "unit.h"

#include "base/units.h"
#include "measure/lane.h"
#include "measure/payload.h"

#define CACHE_BYTES MIB

struct bench {
    struct method method;
    struct layout layout;
    struct regions regions;
    struct pools pools;
    struct walk walks[2];
};

static void restart(struct bench *bench, size_t bytes)
{
    layout_walks(&bench->layout, &bench->method, bench->method.buffers, &bench->regions,
                 bench->pools.plain, bytes, bench->walks);
}

/* `variant` is one of the mpi module's. */
static struct bench bench_for(int variant, enum pattern pattern, enum buffers buffers, size_t bytes)
{
    struct bench bench = {
        .method = {all_modules[0], variant, .pattern = pattern, .buffers = buffers, .window = 8,
                   .window_bytes = MIB},
    };
    struct module_needs needs = {.from_bytes = bytes, .to_bytes = bytes};
    bench.layout = layout_plan(&bench.method, bytes, &needs, CACHE_BYTES);
    regions_include(&bench.regions, &bench.layout, &needs);
    bench.pools.plain[MEMORY_HOST].bytes = (size_t)regions_total(&bench.regions);
    assert_true(pools_create(&bench.pools, &(struct problem){0}));
    restart(&bench, bytes);
    return bench;
}

static void bench_free(struct bench *bench)
{
    pools_destroy(&bench->pools);
}

TEST(bounce_sends_what_has_just_arrived)
{
    for (int variant = 0; variant < 3; variant++) {
        struct bench bench = bench_for(variant, PATTERN_PINGPONG, BUFFERS_BOUNCE, 5000);
        struct transfer pong = {0};
        for (int i = 0; i < 3000; i++) {
            struct transfer ping = walk_next(&bench.walks[0]);
            assert_true(i == 0 || ping.from == pong.to);
            pong = walk_next(&bench.walks[1]);
            assert_ptr_equal(pong.from, ping.to);
            /* A receive that is posted ahead must not share the buffer that is being sent. */
            assert_int_equal(pong.to != ping.from, variant > 0);
        }
        bench_free(&bench);
    }
}

TEST(a_window_has_one_send_buffer_and_a_slot_for_each_receive)
{
    struct bench bench = bench_for(0, PATTERN_STREAM, BUFFERS_REUSE, 100);
    struct transfer last = walk_next(&bench.walks[0]);
    for (int i = 1; i < 8; i++) {
        struct transfer next = walk_next(&bench.walks[0]);
        assert_ptr_equal(next.from, last.from);
        assert_true(next.to >= last.to + 100 + GUARD_BYTES);
        last = next;
    }
    bench_free(&bench);
}

TEST(a_fitted_window_has_a_slot_for_each_started_receive_and_a_check_one_for_each_message)
{
    const struct layout planned = {.window = 8, .depth = 8, .to_slots = 8};
    for (int check = 0; check < 2; check++) {
        struct layout shallow = planned;
        layout_fit(&shallow, (struct fit){.depth = 1}, check);
        assert_int_equal(shallow.depth, 1);
        assert_int_equal(shallow.to_slots, check ? 8 : 1);
        struct layout longer = planned;
        layout_fit(&longer, (struct fit){64, 8}, check);
        assert_int_equal(longer.window, check ? 8 : 64);
        assert_int_equal(longer.depth, 8);
        assert_int_equal(longer.to_slots, 8);
    }
}

TEST(cold_passes_a_whole_cache_before_it_comes_back_even_across_samples)
{
    struct bench bench = bench_for(0, PATTERN_PINGPONG, BUFFERS_COLD, 4096);
    struct transfer first = walk_peek(&bench.walks[0]);
    size_t moved = 0;
    do {
        pool_advance(bench.pools.plain, &bench.layout, 1);
        restart(&bench, 4096);
        moved += 4096;
    } while (walk_peek(&bench.walks[0]).from != first.from);
    assert_true(moved > CACHE_BYTES);
    bench_free(&bench);
}

TEST(every_page_of_a_pool_is_written)
{
    struct pools pools = {.plain[MEMORY_HOST].bytes = 20 * MIB};
    assert_true(pools_create(&pools, &(struct problem){0}));
    assert_null(memchr(pools.plain[MEMORY_HOST].memory, 0, 20 * MIB));
    pools_destroy(&pools);
}

TEST(payload_is_never_poison_and_any_part_of_it_can_be_checked)
{
    static unsigned char whole[20000];
    uint64_t key = payload_key(3, 9, 0);
    payload_fill(whole, sizeof whole, key, 0);
    assert_null(memchr(whole, POISON, sizeof whole));
    for (size_t offset = 0; offset < 20; offset++) {
        for (size_t bytes = 0; bytes < 9000; bytes += bytes < 30 ? 1 : 997) {
            assert_int_equal(payload_mismatch(whole + offset, bytes, key, offset), bytes);
            whole[offset + bytes / 2] ^= 1;
            assert_int_equal(payload_mismatch(whole + offset, bytes, key, offset), bytes / 2);
            whole[offset + bytes / 2] ^= 1;
        }
    }
    assert_in_range(payload_mismatch(whole, 64, payload_key(4, 9, 0), 0), 0, 3);
    assert_in_range(payload_mismatch(whole, 64, payload_key(3, 10, 0), 0), 0, 3);
    assert_in_range(payload_mismatch(whole, 64, key, 4096), 0, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounce_sends_what_has_just_arrived),
        cmocka_unit_test(a_window_has_one_send_buffer_and_a_slot_for_each_receive),
        cmocka_unit_test(
            a_fitted_window_has_a_slot_for_each_started_receive_and_a_check_one_for_each_message),
        cmocka_unit_test(cold_passes_a_whole_cache_before_it_comes_back_even_across_samples),
        cmocka_unit_test(every_page_of_a_pool_is_written),
        cmocka_unit_test(payload_is_never_poison_and_any_part_of_it_can_be_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
