/* What batch's and irregular's receivers expect is what their senders have. */
#include "unit.h"

#include "modules/batch/traffic.h"
#include "modules/irregular/items.h"
#include "modules/support/group.h"
#include "modules/support/random.h"

#define MOST_RANKS 33
#define MOST_RECORDS 100

static void check_traffic(const struct traffic *traffic)
{
    int destinations[MOST_RANKS][MOST_RECORDS];
    size_t by_distance[MOST_RANKS];
    traffic_by_distance(traffic, by_distance);
    assert_int_equal(by_distance[0], 0);
    for (int rank = 0; rank < traffic->ranks; rank++)
        traffic_destinations(traffic, rank, destinations[rank]);
    for (int rank = 0; rank < traffic->ranks; rank++) {
        struct arrival arrivals[MOST_RECORDS];
        traffic_arrivals(traffic, rank, arrivals);
        size_t count = 0;
        for (int source = 0; source < traffic->ranks; source++) {
            size_t before = count;
            for (size_t i = 0; i < traffic->records; i++)
                if (destinations[source][i] == rank) {
                    assert_true(arrivals[count].source == source && arrivals[count].record == i);
                    count++;
                }
            assert_int_equal(count - before,
                             by_distance[(rank + traffic->ranks - source) % traffic->ranks]);
        }
        assert_int_equal(count, traffic->records);
    }
}

TEST(every_record_is_expected_once_by_another_rank)
{
    uint64_t lot = 1;
    for (int ranks = 2; ranks <= MOST_RANKS; ranks++) {
        check_traffic(&(struct traffic){random_next(&lot), ranks, 1});
        check_traffic(&(struct traffic){random_next(&lot), ranks, MOST_RECORDS});
    }
}

TEST(records_spread_evenly_and_follow_the_seed)
{
    size_t first[5];
    size_t second[5];
    traffic_by_distance(&(struct traffic){1, 5, 40000}, first);
    traffic_by_distance(&(struct traffic){2, 5, 40000}, second);
    for (int distance = 1; distance < 5; distance++)
        assert_in_range(first[distance], 9600, 10400);
    assert_memory_not_equal(first, second, sizeof first);
}

static void check_arrivals(const struct workload *workload, int rank, size_t bytes)
{
    struct arrivals due = arrivals_start(workload, rank, bytes);
    size_t due_bytes = 0;
    size_t due_items = 0;
    for (int source = 0; source < workload->ranks; source++) {
        size_t offset = 0;
        for (size_t i = 0; i < workload->items; i++) {
            struct item item = workload_item(workload, source, i, bytes);
            assert_true(item.offset == offset && item.bytes <= 2 * bytes);
            offset += item.bytes;
            if (item.destination != rank)
                continue;
            assert_true(arrivals_next(&due) && due.source == source);
            assert_true(due.item.offset == item.offset && due.item.bytes == item.bytes);
            due_bytes += item.bytes;
            due_items++;
        }
        assert_int_equal(offset, workload->items * bytes);
    }
    assert_false(arrivals_next(&due));
    struct load load = workload_load(workload, rank);
    assert_int_equal(load.items, due_items);
    assert_in_range(load_bytes(workload, load, bytes), due_bytes, due_bytes + 2 * due_items);
}

TEST(every_item_is_expected_once_and_has_room)
{
    uint64_t lot = 2;
    for (int trial = 0; trial < 300; trial++) {
        struct workload workload = {random_next(&lot), 2 + (int)random_below(&lot, 20)};
        workload.neighbors = (int)random_below(&lot, workload.ranks);
        workload.skew_percent = 50 * (trial % 3);
        workload.items = random_below(&lot, 30);
        workload.varying = trial % 2;
        for (int rank = 0; rank < workload.ranks; rank++)
            check_arrivals(&workload, rank, random_below(&lot, 1000));
    }
}

static int destinations_of(const struct workload *workload, int rank)
{
    uint64_t seen = 0;
    for (size_t i = 0; i < workload->items; i++)
        seen |= (uint64_t)1 << workload_item(workload, rank, i, 8).destination;
    return __builtin_popcountll(seen);
}

TEST(items_go_to_their_own_rank_and_that_many_neighbours)
{
    for (int neighbors = 0; neighbors < 12; neighbors++)
        assert_int_equal(destinations_of(&(struct workload){1, 12, neighbors, 0, 1000}, 7),
                         neighbors + 1);
}

TEST(skew_is_the_hot_ranks_share)
{
    struct load loads[10] = {0};
    workload_loads(&(struct workload){1, 10, 0, 30, 1000}, loads);
    assert_in_range(loads[HOT_RANK].items, 1000 + 2500, 1000 + 2900);
    assert_int_equal(workload_load(&(struct workload){1, 10, 3, 100, 50}, HOT_RANK).items, 500);
}

TEST(varying_lengths_reach_from_none_to_twice_the_size)
{
    struct workload workload = {1, 2, 1, 0, 10000, true};
    uint64_t seen = 0;
    for (size_t i = 0; i < workload.items; i++)
        seen |= 1 << workload_item(&workload, 0, i, 8).bytes;
    assert_int_equal(seen, (1 << 17) - 1);
}

TEST(a_record_of_any_length_is_copied_exactly)
{
    char from[200];
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)(1 + i % 127);
    for (size_t bytes = 0; bytes < sizeof from; bytes++) {
        char to[1 + sizeof from] = {0};
        copy_record(to + 1, from, bytes);
        assert_true(memcmp(to + 1, from, bytes) == 0 && !to[0] && !to[1 + bytes]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_is_expected_once_by_another_rank),
        cmocka_unit_test(records_spread_evenly_and_follow_the_seed),
        cmocka_unit_test(every_item_is_expected_once_and_has_room),
        cmocka_unit_test(items_go_to_their_own_rank_and_that_many_neighbours),
        cmocka_unit_test(skew_is_the_hot_ranks_share),
        cmocka_unit_test(varying_lengths_reach_from_none_to_twice_the_size),
        cmocka_unit_test(a_record_of_any_length_is_copied_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
