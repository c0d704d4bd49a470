/* Which variables a rank sets, and where a host's bytes went. */
#include "tests/unit/unit.h"

#include "base/memory.h"
#include "cluster/adapters/hold.h"

static struct adapter ports[6];
static struct adapters host;
static struct problem problem;

static int new_host(void **unused)
{
    (void)unused;
    const struct adapter fresh[COUNT_OF(ports)] = {
        {"mlx5_0", .kind = ADAPTER_INFINIBAND, .wanted = true, .interface = "ib0"},
        {"mlx5_1", .kind = ADAPTER_INFINIBAND, .wanted = true},
        {"mlx5_1:2", .kind = ADAPTER_INFINIBAND, .wanted = true},
        {"eno1", .interface = "eno1.7"},
        {"eno2"},
        {"ib0", "mlx5_0", .kind = ADAPTER_IPOIB, .interface = "ib0"},
    };
    memcpy(ports, fresh, sizeof ports);
    return clearenv();
}

/* In an environment that has only the user's `variable`, if any. */
static bool hold(const char *chosen, bool rank_each, long rank, long ranks, char *variable)
{
    clearenv();
    if (variable)
        putenv(variable);
    host = (struct adapters){ports, COUNT_OF(ports)};
    return adapters_hold(&host, chosen, rank_each, (struct local_rank){rank, ranks}, &problem);
}

static const char *value(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "unset";
}

#define assert_held(adapter, devices)                                                              \
    (assert_ptr_equal(host.own, adapter), assert_string_equal(value("UCX_NET_DEVICES"), devices))

TEST(each_rank_gets_its_own)
{
    hold(NULL, true, 0, 3, NULL);
    assert_held(&ports[0], "mlx5_0:1");
    assert_string_equal(value("FI_VERBS_DEVICE_NAME"), "mlx5_0");
    assert_string_equal(value("OMPI_MCA_btl_tcp_if_include"), "unset");
    hold(NULL, true, 2, 5, NULL);
    assert_held(&ports[2], "mlx5_1:2");
    hold(NULL, true, 4, 5, NULL);
    assert_held(NULL, "mlx5_1:1");
}

TEST(nothing_is_set_without_a_reason)
{
    hold(NULL, true, 0, 2, NULL);
    assert_held(NULL, "unset");
    hold(NULL, false, 0, 3, NULL);
    assert_held(NULL, "unset");
    ports[1].wanted = ports[2].wanted = false;
    hold(NULL, true, 0, 3, NULL);
    assert_held(NULL, "unset");
}

TEST(named_adapters_replace_the_hosts_choice)
{
    assert_true(hold("mlx5_1,mlx5_0", true, 0, 1, NULL));
    assert_held(NULL, "mlx5_0:1,mlx5_1:1");
    hold("mlx5_1,mlx5_0", true, 1, 2, NULL);
    assert_held(&ports[1], "mlx5_1:1");
    hold("eno1", false, 1, 2, NULL);
    assert_held(&ports[3], "eno1.7");
    assert_string_equal(value("OMPI_MCA_btl_tcp_if_include"), "eno1.7");
    assert_false(ports[0].wanted);
    assert_false(hold("mlx5_9", true, 0, 1, NULL));
    assert_contains(problem.text, "mlx5_0, mlx5_1, mlx5_1:2, eno1");
    assert_false(hold("eno2", true, 0, 1, NULL));
    assert_contains(problem.text, "no IP address");
}

TEST(each_fabric_has_its_variables)
{
    ports[0] = (struct adapter){"cxi2", .kind = ADAPTER_SLINGSHOT};
    ports[1] = (struct adapter){"hfi1_1", .kind = ADAPTER_OMNI_PATH};
    hold("cxi2", false, 0, 1, NULL);
    assert_string_equal(value("FI_CXI_DEVICE_NAME"), "cxi2");
    hold("hfi1_1", false, 0, 1, NULL);
    assert_string_equal(value("HFI_UNIT"), "1");
}

TEST(a_rank_whose_port_is_down_borrows_one)
{
    ports[1].down = ports[2].down = true;
    hold(NULL, true, 1, 3, NULL);
    assert_held(&ports[1], "mlx5_0:1");
    ports[0].down = true;
    hold(NULL, true, 1, 3, NULL);
    assert_held(&ports[1], "unset");
}

TEST(the_users_variable_is_left_alone)
{
    hold(NULL, true, 0, 3, "UCX_NET_DEVICES=mlx5_1:1");
    assert_held(&ports[1], "mlx5_1:1");
    assert_string_equal(host.users_variable, "UCX_NET_DEVICES");
    assert_string_equal(value("FI_VERBS_DEVICE_NAME"), "unset");
    hold(NULL, true, 0, 3, "UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1");
    assert_held(NULL, "mlx5_0:1,mlx5_1:1");
    hold(NULL, true, 0, 3, "MPICH_OFI_NIC_POLICY=NUMA");
    assert_held(NULL, "unset");
    hold(NULL, true, 0, 3, "OMPI_MCA_btl_tcp_if_include=eno1");
    assert_held(&ports[0], "mlx5_0:1");
}

static void assert_local(long rank, long ranks)
{
    struct local_rank local = local_rank_detect();
    assert_int_equal(local.rank, rank);
    assert_int_equal(local.ranks, ranks);
}

TEST(launchers_tell_the_local_rank)
{
    assert_local(0, 1);
    putenv("SLURM_LOCALID=1");
    putenv("SLURM_STEP_TASKS_PER_NODE=4(x3),2,8(x2)");
    static char *const nodes[] = {"SLURM_NODEID=2", "SLURM_NODEID=3", "SLURM_NODEID=5"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        putenv(nodes[i]);
        assert_local(1, (long[]){4, 2, 8}[i]);
    }
    putenv("SLURM_NODEID=6");
    assert_local(0, 1);
    putenv("MPI_LOCALRANKID=2");
    putenv("MPI_LOCALNRANKS=3");
    assert_local(2, 3);
}

static struct detour detour_with(double port_mb, double ipoib_mb, double ethernet_mb)
{
    ports[0].counters[COUNTER_SENT] = (uint64_t)(port_mb * 1e6);
    ports[5].counters[COUNTER_SENT] = (uint64_t)(ipoib_mb * 1e6);
    ports[3].counters[COUNTER_RECEIVED] = (uint64_t)(ethernet_mb * 1e6);
    return adapters_detour(ports, COUNT_OF(ports), 100e6);
}

TEST(detours_are_found)
{
    assert_int_equal(detour_with(105, 0, 500).kind, DETOUR_NONE);
    assert_ptr_equal(detour_with(1, 0, 105).carrier, &ports[3]);
    struct detour detour = detour_with(2100, 2000, 1);
    assert_true(detour.kind == DETOUR_OVER_IP && detour.carrier == &ports[5]);
    assert_ptr_equal(detour.idle, &ports[0]);
    assert_int_equal(detour_with(1, 0, 1).kind, DETOUR_NO_ADAPTER);
    assert_int_equal(adapters_detour(ports, COUNT_OF(ports), 4e6).kind, DETOUR_OVER_IP);
    assert_int_equal(adapters_detour(ports, 0, 100e6).kind, DETOUR_NONE);
    ports[1].full_counters = BYTE_COUNTERS;
    assert_int_equal(detour_with(0, 0, 105).kind, DETOUR_NONE);
    hold("eno1", false, 0, 1, NULL);
    assert_int_equal(detour_with(0, 0, 105).kind, DETOUR_NONE);
}

TEST(a_counter_that_was_reset_counts_from_zero)
{
    struct adapter gain = adapter_since(&(struct adapter){.counters = {10, 90}},
                                        &(struct adapter){.counters = {25, 7}});
    assert_true(gain.counters[0] == 15 && gain.counters[1] == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_rank_gets_its_own, new_host),
        cmocka_unit_test_setup(nothing_is_set_without_a_reason, new_host),
        cmocka_unit_test_setup(named_adapters_replace_the_hosts_choice, new_host),
        cmocka_unit_test_setup(each_fabric_has_its_variables, new_host),
        cmocka_unit_test_setup(a_rank_whose_port_is_down_borrows_one, new_host),
        cmocka_unit_test_setup(the_users_variable_is_left_alone, new_host),
        cmocka_unit_test_setup(launchers_tell_the_local_rank, new_host),
        cmocka_unit_test_setup(detours_are_found, new_host),
        cmocka_unit_test(a_counter_that_was_reset_counts_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
