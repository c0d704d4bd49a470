/* The paper fabric itself, against answers that can be worked out by hand. */
#include "unit.h"

#include "base/memory.h"
#include "paper/faults.h"

#define CREATE(...) paper_create(&(struct paper_design){__VA_ARGS__})
#define FAULT(...) ((struct paper_fault){__VA_ARGS__})

static double alone(struct paper *paper, int src, int dst, double now_s)
{
    struct paper_flow flow = {src, dst};
    paper_share(paper, &flow, 1, now_s);
    return flow.mb_per_s;
}

static char *text_of(const struct paper *paper, void (*write)(const struct paper *, FILE *))
{
    struct text_builder builder;
    write(paper, text_begin(&builder));
    return text_end(&builder);
}

TEST(latency_is_the_sum_and_rate_the_least_along_the_way)
{
    struct paper *paper = CREATE(LEAVES(2, 2, 2, 1), .leaves_per_pod = 2, .host_us = 1,
                                 .uplink_us = 10, .core_us = 100, .core_rate = 5000);
    assert_int_equal(paper_hosts(paper), 7);
    assert_near(paper_latency_us(paper, 0, 1, 0), 2, 1e-9);
    assert_near(paper_latency_us(paper, 0, 2, 0), 22, 1e-9);
    assert_near(paper_latency_us(paper, 6, 0, 0), 222, 1e-9);
    assert_near(alone(paper, 0, 2, 0), 12500, 1e-6);
    assert_near(alone(paper, 0, 6, 0), 5000, 1e-6);
    paper_free(paper);
}

TEST(what_a_held_flow_leaves_goes_to_the_others)
{
    struct paper *paper = CREATE(LEAVES(5), .host_rate = 12);
    struct paper_flow flows[] = {{0, 4}, {1, 4}, {2, 4}, {0, 3}, {4, 0}};
    const double expected[] = {4, 4, 4, 8, 12};
    paper_share(paper, flows, COUNT_OF(flows), 0);
    for (size_t i = 0; i < COUNT_OF(flows); i++)
        assert_near(flows[i].mb_per_s, expected[i], 1e-9);
    paper_free(paper);
}

/* The definition: no link is overfull, and each flow has a full one on which none gets more. */
TEST(rates_are_max_min_fair)
{
    struct paper *paper = CREATE(LEAVES(8, 8, 8, 5, 8, 1), .leaves_per_pod = 2, .spines = 3,
                                 .routing = PAPER_BY_HASH, .variation = 0.02);
    struct paper_flow flows[300];
    struct paper_path paths[COUNT_OF(flows)];
    uint64_t state = 1;
    for (size_t i = 0; i < COUNT_OF(flows); i++) {
        flows[i].src = random_below(&state, 38);
        flows[i].dst = random_below(&state, 38);
        paper_follow(paper, flows[i].src, flows[i].dst, &paths[i]);
    }
    paper_share(paper, flows, COUNT_OF(flows), 0);
    double sum[200] = {0};
    double most[200] = {0};
    for (size_t i = 0; i < COUNT_OF(flows); i++)
        for (int hop = 0; hop < paths[i].hops; hop++) {
            sum[paths[i].links[hop]] += flows[i].mb_per_s;
            most[paths[i].links[hop]] = fmax(most[paths[i].links[hop]], flows[i].mb_per_s);
        }
    for (size_t i = 0; i < COUNT_OF(flows); i++) {
        bool held = false;
        for (int hop = 0; hop < paths[i].hops; hop++) {
            int link = paths[i].links[hop];
            double spare = paper_link_rate(paper, link, 0) - sum[link];
            assert_true(spare > -1e-6);
            held |= spare < 1e-6 && flows[i].mb_per_s > most[link] - 1e-6;
        }
        assert_true(held);
    }
    paper_free(paper);
}

TEST(a_slow_cable_slows_the_destinations_of_its_spine)
{
    struct paper *paper = CREATE(LEAVES(4, 4, 4), .spines = 4);
    int cable = paper_cable(paper, "leaf1", "spine2", 0);
    assert_string_equal(paper_cable_name(paper, cable).text, "leaf1 port 7 to spine2 port 2");
    assert_int_equal(paper_cable(paper, "leaf1", "spine2", 1), -1);
    paper_harm_cable(paper, cable, FAULT(.slow = 0.5));
    for (int src = 0; src < 12; src++)
        for (int dst = 0; dst < 12; dst++) {
            bool crosses = (src / 4 == 1) != (dst / 4 == 1) && dst % 4 == 2;
            assert_near(alone(paper, src, dst, 0), crosses ? 6250 : 12500, 1e-6);
        }
    paper_free(paper);
}

TEST(faults_keep_to_their_way_and_time)
{
    struct paper *paper = CREATE(LEAVES(2, 2), .old_hosts = 1);
    paper_harm_host(paper, 1, FAULT(.slow = 0.2, .way = PAPER_UP, .from_s = 1, .until_s = 2));
    paper_harm_spine(paper, 1, FAULT(.late_us = 3));
    assert_near(alone(paper, 1, 2, 0.5), 12500, 1e-6);
    assert_near(alone(paper, 1, 2, 1.5), 10000, 1e-6);
    assert_near(alone(paper, 2, 1, 1.5), 12500, 1e-6);
    assert_near(alone(paper, 1, 2, 2.5), 12500, 1e-6);
    assert_near(alone(paper, 0, 2, 0), 6250, 1e-6);
    assert_near(paper_latency_us(paper, 0, 2, 0), 1.5, 1e-9);
    assert_near(paper_latency_us(paper, 0, 3, 0), 7.5, 1e-9);
    paper_free(paper);
}

TEST(every_routing_fills_a_cut_and_goes_round_a_missing_cable)
{
    for (enum paper_routing routing = 0; routing <= PAPER_ADAPTIVE; routing++) {
        struct paper *paper = CREATE(LEAVES(8, 8, 8, 8), .cables_per_spine = 2, .routing = routing);
        assert_near(probe_cut(paper, 1, PAPER_UP), 50000, 1);
        paper_remove_cable(paper, paper_cable(paper, "leaf1", "spine0", 1));
        assert_near(probe_cut(paper, 1, PAPER_UP), 37500, 1);
        assert_near(probe_cut(paper, 1, PAPER_DOWN), 37500, 1);
        paper_harm_leaf(paper, 2, FAULT(.slow = 0.5));
        assert_near(probe_cut(paper, 2, PAPER_UP), 25000, 1);
        paper_free(paper);
    }
}

TEST(routes_by_destination_use_every_cable_of_a_pod)
{
    struct paper *paper =
        CREATE(LEAVES(8, 8, 8, 8, 8, 8), .leaves_per_pod = 2, .cables_per_spine = 4, .cores = 4,
               .cables_per_core = 2, .shuffled = true);
    paper_harm_pod(paper, 1, FAULT(.slow = 0.5));
    assert_near(probe_cut(paper, 6, PAPER_UP), 100000, 1);
    assert_near(probe_cut(paper, 6, PAPER_DOWN), 100000, 1);
    assert_near(probe_cut(paper, 7, PAPER_UP), 50000, 1);
    assert_near(probe_blocking(paper, 7), 2, 1e-9);
    paper_free(paper);
}

TEST(adaptive_routes_hide_a_slow_cable_from_a_lone_pair)
{
    struct paper *paper = CREATE(LEAVES(4, 4), .spines = 4, .routing = PAPER_ADAPTIVE);
    paper_harm_cable(paper, paper_cable(paper, "leaf0", "spine0", 0), FAULT(.slow = 0.5));
    for (int dst = 4; dst < 8; dst++)
        assert_near(alone(paper, 0, dst, 0), 12500, 1e-6);
    assert_near(probe_cut(paper, 0, PAPER_UP), 43750, 1e-6);
    paper_free(paper);
}

TEST(a_torus_wraps_round_and_a_dragonfly_has_one_cable_between_groups)
{
    int leaf_hosts[65] = {0};
    for (int leaf = 0; leaf < 64; leaf++)
        leaf_hosts[leaf] = 1;
    struct paper *paper = CREATE(leaf_hosts, .shape = PAPER_TORUS, .uplink_us = 1);
    assert_near(paper_latency_us(paper, 0, 3, 0), 1 + 1, 1e-9);
    assert_near(paper_latency_us(paper, 0, 2 + 8 + 32, 0), 1 + 6, 1e-9);
    paper_free(paper);
    paper = CREATE(LEAVES(1, 1, 1, 1, 1, 1, 1, 1), .shape = PAPER_DRAGONFLY, .uplink_us = 1,
                   .core_us = 10);
    assert_near(paper_latency_us(paper, 1, 3, 0), 1 + 1, 1e-9);
    assert_near(paper_latency_us(paper, 1, 7, 0), 1 + 12, 1e-9);
    paper_free(paper);
}

TEST(dips_are_brief_and_as_common_as_asked)
{
    struct paper *paper = CREATE(LEAVES(2), .dips = 0.01);
    int dipped = 0;
    for (int link = 0; link < 4; link++)
        for (int ms = 0, run = 0; ms < 1000000; ms++) {
            run = paper_link_rate(paper, link, ms * 1e-3) < 12500 ? run + 1 : 0;
            dipped += run > 0;
            assert_true(run <= 60);
        }
    assert_in_range(dipped, 36000, 44000);
    paper_free(paper);
}

TEST(slurm_files_list_every_switch_or_only_the_leaves)
{
    struct paper *paper = CREATE(LEAVES(3, 2, 1), .leaves_per_pod = 2);
    const char *const rest[] = {
        "SwitchName=spine0 Switches=leaf[0-1]\nSwitchName=spine1 Switches=leaf[0-1]\n"
        "SwitchName=spine2 Switches=leaf[2]\nSwitchName=spine3 Switches=leaf[2]\n"
        "SwitchName=core0 Switches=spine[0,2]\nSwitchName=core1 Switches=spine[1,3]\n",
        "SwitchName=top Switches=leaf[0-2]\n"};
    for (int coarse = 0; coarse < 2; coarse++) {
        struct text_builder builder;
        paper_write_slurm(paper, text_begin(&builder), coarse);
        char *text = text_end(&builder);
        char *expected =
            text_format("SwitchName=leaf0 Nodes=n[0-2]\nSwitchName=leaf1 Nodes=n[3-4]\n"
                        "SwitchName=leaf2 Nodes=n[5]\n%s",
                        rest[coarse]);
        assert_string_equal(text, expected);
        free(expected);
        free(text);
    }
    paper_free(paper);
}

/* The same lines must come from the real tools and from their imitation, apart from the LIDs. */
TEST(infiniband_files_are_as_the_real_tools_print_them)
{
    const enum paper_routing routings[] = {PAPER_BY_DESTINATION, PAPER_BY_OPENSM};
    for (size_t i = 0; i < COUNT_OF(routings); i++) {
        struct paper *paper =
            CREATE(LEAVES(2, 1), .uplink_rate = 25000, .old_hosts = 1, .routing = routings[i]);
        paper_remove_cable(paper, paper_cable(paper, "leaf0", "spine0", 0));
        char *text = text_of(paper, paper_write_ibnetdiscover);
        assert_contains(text, "\nswitchguid=0x200001(200001)\nSwitch\t4 \"S-0000000000200001\"\t\t"
                              "# \"leaf1\" base port 0 lid ");
        assert_contains(text, "\n[1]\t\"H-0000000000100004\"[1](100005) \t\t# \"n2 mlx5_0\" lid ");
        assert_contains(text, " 4xEDR\n[4]\t\"S-0000000000200003\"[1]\t\t# \"spine1\" lid ");
        assert_contains(text, "\nCa\t1 \"H-0000000000100004\"\t\t# \"n2 mlx5_0\"\n"
                              "[1](100005) \t\"S-0000000000200001\"[1]\t\t# lid ");
        assert_contains(text, " 4xHDR\n");
        assert_contains(text, " 2xEDR\n");
        free(text);
        text = text_of(paper, paper_write_routes);
        assert_contains(text, " guid 0x0000000000200000 (leaf0):\n  Lid  Out   Destination\n");
        assert_contains(text, " 004 : (Channel Adapter portguid 0x0000000000100005: 'n2 mlx5_0')");
        free(text);
        paper_free(paper);
    }
}

/* The errors of a failed verdict that gives the same finding `count` times. */
static unsigned errors_of(const struct planted *planted, size_t count, const char *kind,
                          const char *subject, const char *element)
{
    struct planted_finding finding = {kind, subject, element};
    struct planted_finding findings[] = {finding, finding, finding};
    char why[400];
    unsigned errors = planted_check(planted, 1, findings, count, why);
    assert_int_equal(errors != 0, *why != '\0');
    return errors;
}

TEST(a_cable_is_named_with_routes_and_its_leaf_without)
{
    const unsigned wrong = PLANTED_MISPLACED | PLANTED_CABLE_MISSED;
    const char *const both = "leaf0 port 3 to spine0 port 1 or leaf1 port 3 to spine0 port 2";
    for (int leaves = 2; leaves <= 3; leaves++) {
        struct paper *paper = CREATE(LEAVES(2, 2, leaves == 3 ? 2 : 0));
        int cable = paper_cable(paper, "leaf1", "spine0", 0);
        paper_harm_cable(paper, cable, FAULT(.slow = 0.25));
        struct planted_fault fault = {
            .place = AT_CABLE, .number = cable, .cut = 1, .trace = probe_pairs(paper, 0, 0)};
        struct planted planted = {paper, .faults = &fault, .fault_count = 1};
        assert_int_equal(errors_of(&planted, 1, "group", "n2 n3", ""), 0);
        assert_int_equal(errors_of(&planted, 3, "group", "n2 n3", ""), PLANTED_TOO_MANY);
        assert_int_equal(errors_of(&planted, 1, "group", "n0 n1", ""), wrong);
        assert_int_equal(errors_of(&planted, 1, "fabric", "", ""), leaves == 2 ? 0 : wrong);
        assert_int_equal(errors_of(&planted, 1, "host", "n2", ""), wrong | PLANTED_SOUND_DRAINED);

        planted.file = PLANTED_ROUTES;
        assert_int_equal(errors_of(&planted, 1, "cable", "n2 n3", strstr(both, "leaf1")), 0);
        assert_int_equal(errors_of(&planted, 1, "cable", "n2 n3", both), leaves == 2 ? 0 : wrong);
        assert_int_equal(errors_of(&planted, 1, "cable", "n2 n3", "leaf1 port 4 to spine1 port 2"),
                         wrong);
        assert_int_equal(errors_of(&planted, 1, "group", "n2 n3", ""), PLANTED_CABLE_MISSED);
        trace_free(&fault.trace);
        paper_free(paper);
    }
}

/* What an ideal verdict says of a fault. The caller frees both texts. */
static struct planted_finding ideal_finding(const struct planted *planted,
                                            const struct planted_fault *fault)
{
    const struct paper *paper = planted->paper;
    struct text_builder builder;
    FILE *subject = text_begin(&builder);
    for (int host = 0; host < paper->hosts; host++)
        if (fault->place == AT_HOST ? host == fault->number
                                    : fault->cut >= 0 && paper_is_behind(paper, fault->cut, host))
            fprintf(subject, "n%d ", host);
    char *hosts = text_end(&builder);
    if (planted->file == PLANTED_ROUTES && fault->place == AT_CABLE)
        return (struct planted_finding){"cable", hosts,
                                        text_copy(paper_cable_name(paper, fault->number).text)};
    if (planted->file == PLANTED_ROUTES && fault->place == AT_SPINE)
        return (struct planted_finding){"switch", hosts, text_format("spine%d", fault->number)};
    const char *kind = fault->place == AT_HOST ? "host" : fault->cut < 0 ? "fabric" : "group";
    return (struct planted_finding){kind, hosts, text_copy("")};
}

TEST(drawn_fabrics_accept_the_truth_and_nothing_less)
{
    int sound = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct planted planted;
        planted_draw(&planted, seed, 128);
        assert_in_range(paper_hosts(planted.paper), 8, 128);
        assert_int_equal(planted.sound, planted.fault_count == 0);
        sound += planted.sound;

        size_t count = planted.fault_count;
        struct planted_finding findings[3];
        for (size_t i = 0; i < count; i++)
            findings[i] = ideal_finding(&planted, &planted.faults[i]);
        char why[400];
        if (planted_check(&planted, !planted.sound, findings, count, why))
            fail_msg("%s: %s", planted.description, why);
        assert_true(planted_check(&planted, 3, findings, count, why));
        assert_true(planted.sound || planted_check(&planted, 1, findings, count - 1, why));
        for (size_t i = 0; i < count; i++) {
            free((char *)findings[i].subject);
            free((char *)findings[i].element);
        }
        planted_free(&planted);
    }
    assert_in_range(sound, 80, 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(latency_is_the_sum_and_rate_the_least_along_the_way),
        cmocka_unit_test(what_a_held_flow_leaves_goes_to_the_others),
        cmocka_unit_test(rates_are_max_min_fair),
        cmocka_unit_test(a_slow_cable_slows_the_destinations_of_its_spine),
        cmocka_unit_test(faults_keep_to_their_way_and_time),
        cmocka_unit_test(every_routing_fills_a_cut_and_goes_round_a_missing_cable),
        cmocka_unit_test(routes_by_destination_use_every_cable_of_a_pod),
        cmocka_unit_test(adaptive_routes_hide_a_slow_cable_from_a_lone_pair),
        cmocka_unit_test(a_torus_wraps_round_and_a_dragonfly_has_one_cable_between_groups),
        cmocka_unit_test(dips_are_brief_and_as_common_as_asked),
        cmocka_unit_test(slurm_files_list_every_switch_or_only_the_leaves),
        cmocka_unit_test(infiniband_files_are_as_the_real_tools_print_them),
        cmocka_unit_test(a_cable_is_named_with_routes_and_its_leaf_without),
        cmocka_unit_test(drawn_fabrics_accept_the_truth_and_nothing_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
