/* Pairs and cores, on machines larger than the one at hand. */
#include "unit.h"

#include <sys/param.h>

#include "cluster/cores.h"
#include "cluster/pairs.h"
#include "modules/support/random.h"

static void check_matching(const int *host_of, int ranks, int hosts)
{
    int sizes[40] = {0};
    int largest = 0;
    for (int rank = 0; rank < ranks; rank++) {
        sizes[host_of[rank]]++;
        largest = MAX(largest, sizes[host_of[rank]]);
    }
    struct matching matching = pairs_match(host_of, ranks);
    assert_int_equal(matching.count, hosts == 1 ? ranks / 2 : MIN(ranks / 2, ranks - largest));
    assert_true(ranks < 2 || matching.pairs[0].initiator == 0);
    int seen[40] = {0};
    for (size_t i = 0; i < matching.count; i++) {
        struct pair pair = matching.pairs[i];
        assert_int_equal(seen[pair.initiator]++ + seen[pair.responder]++, 0);
        assert_true(hosts == 1 || host_of[pair.initiator] != host_of[pair.responder]);
    }
    free(matching.pairs);
}

TEST(pairs_cross_hosts_and_leave_out_as_few_as_can_be)
{
    uint64_t random = 1;
    for (int trial = 0; trial < 3000; trial++) {
        int ranks = 1 + (int)random_below(&random, 40);
        int most_hosts = 1 + (int)random_below(&random, 8);
        int host_of[40] = {0};
        int hosts = 1;
        for (int rank = 1; rank < ranks; rank++) {
            host_of[rank] = (int)random_below(&random, MIN(hosts + 1, most_hosts));
            hosts = MAX(hosts, host_of[rank] + 1);
        }
        check_matching(host_of, ranks, hosts);
    }
}

TEST(a_free_rank_makes_way_for_a_confined_one)
{
    const bool allowed[] = {1, 1, 1, /**/ 1, 1, 0, /**/ 1, 0, 0};
    int core_of[3];
    assert_true(cores_assign(allowed, 3, 3, core_of));
    assert_memory_equal(core_of, ((int[]){2, 1, 0}), sizeof core_of);
}

TEST(ranks_confined_to_one_core_stay_there)
{
    const bool allowed[] = {0, 1, 0, /**/ 0, 1, 0};
    int core_of[2];
    assert_false(cores_assign(allowed, 2, 3, core_of));
    assert_memory_equal(core_of, ((int[]){1, 1}), sizeof core_of);
}

static struct seat seat_on(hwloc_topology_t topology, const char *cpus)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(binding, cpus);
    struct seat seat = seat_of(topology, binding);
    hwloc_bitmap_free(binding);
    return seat;
}

TEST(relations_on_a_two_socket_machine)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    assert_int_equal(
        hwloc_topology_set_synthetic(topology, "pack:2 l3:2(size=33554432) l2:2 core:2 pu:2"), 0);
    hwloc_topology_load(topology);
    struct seat first = seat_on(topology, "0");
    assert_int_equal(first.last_cache_bytes, 33554432);

    static const char *const others[][2] = {
        {"1", "same core"},
        {"2-3", "shared L2 cache"},
        {"4", "shared L3 cache"},
        {"8", "same package, no shared cache"},
        {"16", "same host, other package"},
        {"2-5", "same host, not bound"},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        struct seat other = seat_on(topology, others[i][0]);
        assert_string_equal(seats_relation(&first, &other), others[i][1]);
    }
    hwloc_topology_destroy(topology);
}

TEST(a_rank_moves_to_its_adapters_node_if_it_may)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_synthetic(topology, "pack:2 [numa] core:4 pu:1"), 0);
    hwloc_topology_load(topology);
    static const struct {
        unsigned long allowed;
        int node;
        unsigned long near;
    } cases[] = {
        {0xff, 1, 0xf0}, {0x3c, 0, 0x0c}, {0x03, 1, 0x03}, {0xff, -1, 0xff}, {0xff, 7, 0xff}};
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hwloc_bitmap_from_ulong(cpus, cases[i].allowed);
        cpus_near_node(topology, cases[i].node, cpus);
        assert_int_equal(hwloc_bitmap_to_ulong(cpus), cases[i].near);
    }
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_cross_hosts_and_leave_out_as_few_as_can_be),
        cmocka_unit_test(a_free_rank_makes_way_for_a_confined_one),
        cmocka_unit_test(ranks_confined_to_one_core_stay_there),
        cmocka_unit_test(relations_on_a_two_socket_machine),
        cmocka_unit_test(a_rank_moves_to_its_adapters_node_if_it_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
