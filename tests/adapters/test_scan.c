/* What is read of a host, and which of its adapters count. */
#include "tests/unit/unit.h"

#include "tree.h"

#define IB "InfiniBand"
#define assert_wanted(names) assert_string_equal(tree_names(true), names)

static void add_management_port(void)
{
    tree_interface("eno1", "0000:01:00.0", 1, true);
    tree_set("net/eno1", "device/device=0x1521");
}

TEST(an_infiniband_port_is_read)
{
    tree_verbs("mlx5_0", 1, "0000:3b:00.0", IB, 200);
    tree_set("infiniband/mlx5_0/ports/1/counters",
             "symbol_error=65535;port_rcv_errors=412;link_downed=254");
    tree_interface("ib0", "0000:3b:00.0", 200, true);
    tree_set("net/ib0", "type=32;mtu=2044");
    tree_set("infiniband/mlx5_0", "device/current_link_width=8;device/current_link_speed=8 GT/s");
    const struct adapter *port = tree_adapter("mlx5_0");
    assert_true(port->kind == ADAPTER_INFINIBAND && !port->down && port->wanted);
    assert_near(port->mb_per_s, 25000, 0);
    assert_string_equal(port->firmware, "20.31.1014");
    assert_string_equal(port->model, "MT_0000000223");
    assert_string_equal(port->interface, "ib0");
    assert_true(port->pcie.lanes == 8 && port->pcie.gt_per_s == 8);
    assert_true(port->pcie_most.lanes == 16 && port->pcie_most.gt_per_s == 16);
    assert_true(port->numa_node == 1 && port->lid == 26);
    assert_memory_equal(port->counters, ((uint64_t[COUNTERS]){4000, 8000, 254, 65535, 0, 412}),
                        sizeof port->counters);
    assert_int_equal(port->full_counters, 1U << COUNTER_SYMBOL_ERRORS);
    const struct adapter *ipoib = tree_adapter("ib0");
    assert_true(ipoib->kind == ADAPTER_IPOIB && ipoib->mtu == 2044 && !ipoib->wanted);
    assert_string_equal(ipoib->parent, "mlx5_0");

    tree_set("infiniband/mlx5_0", "device/../max_link_width=16;device/../max_link_speed=8 GT/s;"
                                  "ports/1/rate=40 Gb/sec (4X QDR)");
    port = tree_adapter("mlx5_0");
    assert_true(port->pcie_most.gt_per_s == 8 && port->mb_per_s == 4000);

    tree_set("infiniband/mlx5_0/ports/1", "counters/port_xmit_data=4294967295;state=2: INIT");
    port = tree_adapter("mlx5_0");
    assert_true(port->down && !adapter_counts_bytes(port));
}

TEST(slingshot_is_read)
{
    add_management_port();
    tree_cxi("cxi0", "0000:c5:00.0");
    tree_cxi("cxi1", "0000:85:00.0");
    tree_interface("hsn0", "0000:c5:00.0", 200, true);
    tree_interface("hsn1", "0000:85:00.0", 0, true);
    tree_set("net/hsn0", "mtu=9000;device/properties/current_esm_link_speed=25.0 GT/s");
    tree_set("cxi/cxi1", "device/properties/link=0");
    assert_wanted("cxi0 cxi1");
    const struct adapter *port = tree_adapter("cxi0");
    assert_true(port->kind == ADAPTER_SLINGSHOT && !port->down && port->mtu == 9000);
    assert_true(port->mb_per_s == 25000 && port->pcie.gt_per_s == 25);
    assert_string_equal(port->firmware, "1.5.41");
    assert_memory_equal(port->counters, ((uint64_t[COUNTERS]){9007199254740993, 77, 1, 3, 0, 4}),
                        sizeof port->counters);
    assert_true(tree_adapter("cxi1")->down);
    assert_string_equal(tree_adapter("hsn1")->parent, "cxi1");
}

TEST(other_fabrics_are_told_apart)
{
    tree_verbs("hfi1_0", 1, "0000:18:00.0", IB, 100);
    tree_set("infiniband/hfi1_0", "device/driver>../../bus/pci/drivers/hfi1");
    tree_verbs("rdmap0s6", 1, "0000:00:06.0", "Unknown", 100);
    tree_set("infiniband/rdmap0s6",
             "device/driver>../../bus/pci/drivers/efa;"
             "ports/1/counters/port_xmit_data;ports/1/counters/port_rcv_data;"
             "ports/1/hw_counters/tx_bytes=5;ports/1/hw_counters/rx_bytes=6");
    const struct adapter *port = tree_adapter("hfi1_0");
    assert_true(port->kind == ADAPTER_OMNI_PATH && port->counters[COUNTER_SENT] == 8000);
    port = tree_adapter("rdmap0s6");
    assert_true(port->kind == ADAPTER_EFA && port->counters[COUNTER_SENT] == 5);
    assert_true(adapter_counts_bytes(port));
}

TEST(what_is_missing_or_unreadable_is_unknown)
{
    assert_string_equal(tree_names(false), "");
    tree_set("infiniband/mlx5_0", "device>nowhere;ports/1/rate/folder=1;ports/1/lid=N/A (no PMA)");
    tree_set("infiniband/rxe0", "ports/1/state=4: ACTIVE");
    tree_set("net", "bonding_masters=");
    assert_string_equal(tree_names(false), "mlx5_0");
    const struct adapter *port = tree_adapter("mlx5_0");
    assert_true(!port->down && port->mb_per_s == 0 && port->numa_node == -1 && port->lid == 0);
    assert_false(adapter_counts_bytes(port));
}

TEST(a_faulty_port_stays_wanted)
{
    add_management_port();
    tree_verbs("mlx5_10", 1, "0000:0c:00.0", IB, 0);
    assert_wanted("mlx5_10");
    tree_verbs("mlx5_2", 1, "0000:12:00.0", IB, 10);
    assert_wanted("mlx5_2 mlx5_10");
    tree_verbs("mlx5_0", 1, "0000:4b:00.0", IB, 200);
    tree_verbs("mlx5_1", 1, "0000:54:00.0", IB, 200);
    tree_set("infiniband/mlx5_1", "board_id=DEL0000000010");
    assert_wanted("mlx5_0 mlx5_1 mlx5_2 mlx5_10");
}

TEST(storage_ports_and_virtual_functions_are_not_wanted)
{
    tree_verbs("mlx5_3", 1, "0000:4b:00.1", IB, 200);
    tree_set("infiniband/mlx5_3", "device/physfn>../0000:4b:00.0");
    assert_wanted("mlx5_3"); /* all that a container is given */
    tree_verbs("mlx5_0", 1, "0000:4b:00.0", IB, 200);
    tree_verbs("mlx5_1", 1, "0000:61:00.0", IB, 100);
    tree_set("infiniband/mlx5_1", "board_id=MT_0000000008");
    tree_verbs("mlx5_2", 1, "0000:e1:00.0", "Ethernet", 200);
    assert_string_equal(tree_names(false), "mlx5_0 mlx5_1 mlx5_2");
    assert_wanted("mlx5_0");
}

TEST(a_second_port_counts_if_it_shows_a_cable)
{
    tree_verbs("mlx5_0", 1, "0000:3b:00.0", IB, 0);
    tree_verbs("mlx5_1", 1, "0000:3b:00.1", IB, 0);
    assert_wanted("mlx5_0");
    tree_verbs("mlx5_1", 1, "0000:3b:00.1", IB, 100);
    assert_wanted("mlx5_1");
    static const char *const signs[] = {"counters/link_downed=1", "lid=0x7", "state=2: INIT"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        tree_verbs("mlx5_0", 1, "0000:3b:00.0", IB, 0);
        tree_set("infiniband/mlx5_0/ports/1", signs[i]);
        assert_wanted("mlx5_0 mlx5_1");
    }
}

TEST(one_device_can_have_two_ports)
{
    tree_verbs("mlx4_0", 1, "0000:3b:00.0", IB, 56);
    tree_verbs("mlx4_0", 2, "0000:3b:00.0", IB, 0);
    assert_wanted("mlx4_0");
    tree_interface("ib1", "0000:3b:00.0", 0, true);
    tree_set("net/ib1", "type=32;dev_port=1");
    assert_wanted("mlx4_0 mlx4_0:2");
}

TEST(roce_takes_its_link_from_its_interface)
{
    add_management_port();
    tree_verbs("mlx5_0", 1, "0000:3b:00.0", "Ethernet", 0);
    tree_interface("ens1", "0000:3b:00.0", 0, false);
    assert_wanted("eno1");
    tree_interface("ens1", "0000:3b:00.0", 0, true);
    assert_wanted("mlx5_0");
    tree_verbs("mlx5_0", 1, "0000:3b:00.0", "Ethernet", 100);
    tree_verbs("mlx5_2", 1, "0000:5e:00.0", IB, 0);
    assert_wanted("mlx5_0");
    const struct adapter *port = tree_adapter("mlx5_0");
    assert_true(port->kind == ADAPTER_ROCE && port->mtu == 1500);
    assert_memory_equal(port->counters, ((uint64_t[COUNTERS]){4000, 8000, 1, 0, 0, 4}),
                        sizeof port->counters);
}

TEST(ethernet_counts_where_it_has_an_address)
{
    add_management_port();
    tree_interface("lo", NULL, 10, true);
    tree_set("net/lo", "type=772");
    tree_interface("docker0", NULL, 100, true);
    tree_set("net/docker0", "uevent=DEVTYPE=bridge");
    tree_interface("veth12", NULL, 100, false);
    tree_interface("ens1f0", "0000:3b:00.0", 25, true);
    tree_interface("ens1f1", "0000:3b:00.1", 0, false);
    tree_interface("ens2", "0000:5e:00.0", 10, false);
    tree_interface("ens2.7", NULL, 10, true);
    tree_stack("ens2", "ens2.7", false);
    tree_interface("ens3", "0000:86:00.0", 0, true);
    assert_string_equal(tree_names(false), "eno1 ens1f0 ens1f1 ens2 ens3");
    assert_wanted("ens1f0 ens2 ens3");
    assert_string_equal(tree_adapter("ens2")->interface, "ens2.7");
    tree_set("../../proc/net", "route=ens2.7\t00000000\t0100A8C0\t0003");
    assert_wanted("ens1f0 ens3");
}

TEST(a_bond_stands_for_its_members)
{
    add_management_port();
    tree_interface("bond0", NULL, 50, true);
    tree_set("net/bond0", "uevent=DEVTYPE=bond");
    tree_interface("ens1f0", "0000:3b:00.0", 25, false);
    tree_interface("ens1f1", "0000:3b:00.1", 25, false);
    tree_stack("ens1f0", "bond0", true);
    tree_stack("ens1f1", "bond0", true);
    assert_wanted("bond0");
    tree_verbs("mlx5_bond_0", 1, "0000:3b:00.0", "Ethernet", 25);
    assert_wanted("mlx5_bond_0");
    assert_string_equal(tree_adapter("ens1f0")->parent, "bond0");
    assert_string_equal(tree_adapter("bond0")->parent, "mlx5_bond_0");
}

#define ON_TREE(test) cmocka_unit_test_setup_teardown(test, tree_create, tree_remove)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_TREE(an_infiniband_port_is_read),
        ON_TREE(slingshot_is_read),
        ON_TREE(other_fabrics_are_told_apart),
        ON_TREE(what_is_missing_or_unreadable_is_unknown),
        ON_TREE(a_faulty_port_stays_wanted),
        ON_TREE(storage_ports_and_virtual_functions_are_not_wanted),
        ON_TREE(a_second_port_counts_if_it_shows_a_cable),
        ON_TREE(one_device_can_have_two_ports),
        ON_TREE(roce_takes_its_link_from_its_interface),
        ON_TREE(ethernet_counts_where_it_has_an_address),
        ON_TREE(a_bond_stands_for_its_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
