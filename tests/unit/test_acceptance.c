/* The planner and the verdict together, as `accept` runs them, on fabrics on paper. */
#include "unit.h"

#include "base/memory.h"
#include "report/digest.h"
#include "trial.h"

#define DESIGN(...) paper_create(&(struct paper_design){__VA_ARGS__, .variation = 0.02, .seed = 1})
#define SLOW(share, ...)                                                                           \
    (struct paper_fault)                                                                           \
    {                                                                                              \
        .slow = (share), __VA_ARGS__                                                               \
    }
#define RUN(paper, ...) run(paper, &(struct trial_options){__VA_ARGS__})

static const enum paper_routing fixed_routes[] = {PAPER_BY_DESTINATION, PAPER_BY_HASH};

/* The latest; it holds until the next. */
static struct trial trial;

static void run(struct paper *paper, const struct trial_options *options)
{
    trial_free(&trial);
    trial_run(&trial, paper, options);
}

static int forget_trial(void **unused)
{
    (void)unused;
    trial_free(&trial);
    return 0;
}

#define EXPECT(expected_status, failures, warnings)                                                \
    do {                                                                                           \
        char *found[] = {findings_text(&trial.acceptance.verdict, SEVERITY_FAIL),                  \
                         findings_text(&trial.acceptance.verdict, SEVERITY_WARN)};                 \
        assert_string_equal(found[0], failures);                                                   \
        assert_string_equal(found[1], warnings);                                                   \
        assert_int_equal(trial.status, expected_status);                                           \
        free(found[0]);                                                                            \
        free(found[1]);                                                                            \
    } while (0)
#define PASSES(warnings) EXPECT(STATUS_DONE, "", warnings)
#define FAILS(failures, warnings) EXPECT(STATUS_FAILED, failures, warnings)

static void take_baseline(struct baseline *baseline, struct paper *paper)
{
    RUN(paper, 0);
    *baseline = (struct baseline){0};
    baseline_copy(baseline, &trial.acceptance.rails[0].estimates);
}

static char *cabling_of(const struct paper *paper)
{
    struct text_builder builder;
    paper_write_ibnetdiscover(paper, text_begin(&builder));
    return text_end(&builder);
}

static unsigned errors_of(uint64_t seed)
{
    struct planted planted;
    planted_draw(&planted, seed, 64);
    char why[400];
    trial_free(&trial);
    unsigned errors = trial_planted(&trial, &planted, false, seed, why);
    planted_free(&planted);
    return errors;
}

/* scripts/bench has thousands, and says which faults can escape. */
TEST(planted_fabrics_fail_nothing_sound_and_hide_no_slow_host_or_cable)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct planted planted;
        planted_draw(&planted, seed, 48);
        char why[400];
        trial_free(&trial);
        unsigned errors = trial_planted(&trial, &planted, false, seed, why);
        bool promised =
            strcmp(planted.kind, "slow host") == 0 || strcmp(planted.kind, "slow cable") == 0;
        if (errors & PLANTED_SOUND_DRAINED || (planted.sound && trial.status == STATUS_FAILED) ||
            (promised && errors))
            fail_msg("seed %d: %s: %s", (int)seed, planted.description, why);
        planted_free(&planted);
    }
}

TEST(a_slow_cable_is_one_finding_and_drains_nobody)
{
    for (size_t routing = 0; routing < COUNT_OF(fixed_routes); routing++)
        for (enum paper_way way = PAPER_BOTH_WAYS; way <= PAPER_DOWN; way++) {
            struct paper *paper =
                DESIGN(LEAVES(8, 8, 8, 8), .spines = 4, .routing = fixed_routes[routing]);
            RUN(paper, PLANTED_SLURM, .blocking = "2:1", .line_rates = {"100Gb/s"});
            PASSES("");
            paper_harm_cable(paper, paper_cable(paper, "leaf1", "spine2", 0),
                             SLOW(0.25, .way = way));
            RUN(paper, PLANTED_SLURM, .blocking = "2:1", .line_rates = {"100Gb/s"});
            FAILS("group leaf1", "");
            RUN(paper, .blocking = "2:1");
            FAILS("group n8 n9 n10 n11 n12 n13 n14 n15", "");
            paper_free(paper);
        }
}

TEST(routes_name_the_cable_or_the_switch)
{
    struct paper *paper = DESIGN(LEAVES(4, 4, 4, 4), .spines = 4, .routing = PAPER_BY_OPENSM);
    RUN(paper, PLANTED_ROUTES);
    PASSES("");
    paper_harm_spine(paper, 3, SLOW(0.25, .until_s = 100));
    RUN(paper, PLANTED_ROUTES);
    FAILS("switch spine3", "");
    paper_free(paper);

    struct paper_fault faults[] = {SLOW(0.25, .way = PAPER_UP), {.late_us = 2}};
    for (size_t i = 0; i < 2 * COUNT_OF(faults); i++) {
        paper = DESIGN(LEAVES(4, 4, 4, 4), .spines = 4);
        paper_harm_cable(paper, paper_cable(paper, "leaf2", "spine1", 0), faults[i / 2]);
        RUN(paper, PLANTED_ROUTES, .screen = i % 2);
        FAILS("cable leaf2 port 6 to spine1 port 3", "");
        paper_free(paper);
    }
}

TEST(a_cable_that_is_faster_than_a_host_is_filled_with_several_flows)
{
    for (int screen = 0; screen < 2; screen++) {
        struct paper *paper = DESIGN(LEAVES(8, 8, 8, 8), .spines = 4, .uplink_rate = 25000);
        RUN(paper, PLANTED_ROUTES, .screen = screen);
        PASSES("");
        paper_harm_cable(paper, paper_cable(paper, "leaf1", "spine0", 0),
                         SLOW(0.25, .way = PAPER_UP));
        RUN(paper, PLANTED_ROUTES, .screen = screen);
        FAILS("cable leaf1 port 9 to spine0 port 2", "");
        paper_free(paper);
    }
}

/* The leaf as a whole is 3% or 6% short. */
TEST(without_routes_flows_that_collide_show_a_fast_cable_that_is_slow)
{
    for (size_t routing = 0; routing < COUNT_OF(fixed_routes); routing++)
        for (int speed = 2; speed <= 4; speed *= 2) {
            struct paper *paper =
                DESIGN(LEAVES(16, 16, 16, 16), .spines = 16 / speed, .uplink_rate = speed * 12500,
                       .routing = fixed_routes[routing]);
            RUN(paper, PLANTED_SLURM);
            PASSES("");
            paper_harm_cable(paper, paper_cable(paper, "leaf2", "spine1", 0), SLOW(0.25));
            RUN(paper, PLANTED_SLURM);
            FAILS("group leaf2", "");
            paper_free(paper);
        }
}

TEST(a_leaf_whose_fast_cables_are_all_slow_is_one_finding)
{
    struct paper *paper = DESIGN(LEAVES(8, 8, 8, 8), .spines = 4, .uplink_rate = 25000);
    paper_harm_leaf(paper, 2, SLOW(0.3));
    RUN(paper, PLANTED_ROUTES);
    FAILS("switch leaf2", "");
    paper_free(paper);
}

/* New hosts have only old mates, and their pod's way out is too narrow for them. */
TEST(a_host_without_a_fast_mate_is_tried_with_the_nearest_fast_host)
{
    assert_int_equal(errors_of(21682), 0);
}

/* Latency shows its groups as leaves, and the cables within those are the slower ones. */
TEST(a_dragonfly_s_two_kinds_of_cable_are_no_fault)
{
    assert_int_equal(errors_of(14556), 0);
}

TEST(a_spine_is_not_blamed_for_one_of_its_two_cables)
{
    struct paper *paper = DESIGN(LEAVES(6, 6), .spines = 3, .uplink_rate = 25000);
    paper_harm_cable(paper, paper_cable(paper, "leaf1", "spine0", 0), SLOW(0.25));
    RUN(paper, PLANTED_ROUTES);
    FAILS("cable leaf0 port 7 to spine0 port 1 or leaf1 port 7 to spine0 port 2", "");
    paper_free(paper);
}

TEST(a_screen_takes_no_small_leaf_for_late_hosts)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct paper *paper = paper_create(
            &(struct paper_design){LEAVES(24, 3), .spines = 3, .shuffled = true, .seed = seed});
        RUN(paper, .screen = true);
        PASSES("");
        paper_free(paper);
    }
}

TEST(a_screen_with_routes_crosses_every_cable_in_few_rounds)
{
    struct paper *paper = DESIGN(LEAVES(16, 16, 16, 16, 16, 16, 16, 16), .leaves_per_pod = 4,
                                 .spines = 16, .cores = 64);
    RUN(paper, PLANTED_ROUTES, .screen = true);
    PASSES("");
    assert_int_equal(trial.acceptance.rails[0].survey.cable_count, 8 * 16 + 2 * 64);
    assert_in_range(trial.planned_rounds, 1, 24);
    paper_free(paper);
}

TEST(a_short_leaf_or_pod_is_found_by_its_peers)
{
    for (size_t routing = 0; routing < COUNT_OF(fixed_routes); routing++) {
        struct paper *paper =
            DESIGN(LEAVES(8, 8, 8, 8, 8, 8), .leaves_per_pod = 2, .uplink_rate = 50000, .cores = 4,
                   .routing = fixed_routes[routing]);
        RUN(paper, 0);
        PASSES("");
        paper_harm_pod(paper, 1, SLOW(0.5));
        RUN(paper, PLANTED_SLURM);
        FAILS("group leaf[2-3]", "");
        paper_free(paper);
        paper = DESIGN(LEAVES(8, 8, 8, 8), .uplink_rate = 50000, .routing = fixed_routes[routing]);
        paper_harm_leaf(paper, 3, SLOW(0.15));
        RUN(paper, PLANTED_SLURM);
        FAILS("group leaf3", "");
        paper_free(paper);
    }
}

TEST(oversubscription_takes_the_design_or_a_baseline)
{
    static const int shapes[][5] = {{8, 8}, {16, 8, 8}, {8, 8, 8, 8}};
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        int hosts = shapes[shape][0];
        struct paper *paper = DESIGN(shapes[shape], .spines = 1, .uplink_rate = 6250 * hosts);
        struct baseline baseline;
        take_baseline(&baseline, paper);
        PASSES("fabric");
        assert_near(trial.acceptance.rails[0].survey.oversubscription[LEVEL_LEAF], 2, 0.1);
        RUN(paper, .blocking = "2:1");
        PASSES("");
        RUN(paper, .baseline = &baseline);
        PASSES("");
        RUN(paper, PLANTED_SLURM, .blocking = "1.5");
        FAILS(shape == 1 ? "group leaf0" : "fabric", "");
        paper_harm_spine(paper, 0, SLOW(0.6));
        RUN(paper, .baseline = &baseline);
        FAILS("fabric", "");
        baseline_free(&baseline);
        paper_free(paper);
    }
}

TEST(a_small_leaf_with_uplinks_in_proportion_only_warns)
{
    struct paper *paper = DESIGN(LEAVES(8, 8, 4), .spines = 1, .uplink_rate = 50000);
    paper_harm_leaf(paper, 2, SLOW(0.5));
    RUN(paper, PLANTED_SLURM, .blocking = "2:1");
    PASSES("group leaf2");
    paper_free(paper);
}

TEST(a_host_with_a_warning_does_not_spare_its_leaf_the_load)
{
    struct paper *paper = DESIGN(LEAVES(4, 4, 4), .spines = 1, .uplink_rate = 50000);
    for (int host = 4; host < 7; host++)
        paper_harm_host(paper, host, SLOW(0.07));
    paper_harm_leaf(paper, 1, SLOW(0.5));
    RUN(paper, PLANTED_SLURM);
    FAILS("group leaf1", "host n4, host n5, host n6");
    paper_free(paper);
}

TEST(generations_are_held_to_their_own_line_rates_and_peers)
{
    struct paper *paper = DESIGN(LEAVES(6, 6, 6), .spines = 6, .old_hosts = 9);
    RUN(paper, .line_rates = {"n[0-8]=50Gb/s", "100Gb/s"});
    assert_int_equal(trial.status, STATUS_DONE);
    paper_harm_host(paper, 2, SLOW(0.15));
    paper_harm_host(paper, 10, SLOW(0.15, .way = PAPER_DOWN));
    RUN(paper, .line_rates = {"n[0-8]=50Gb/s", "100Gb/s"}, .screen = true);
    FAILS("host n2, host n10", "");
    paper_free(paper);
}

TEST(new_hosts_on_the_old_generation_s_uplinks_fail_nothing)
{
    struct paper *paper =
        DESIGN(LEAVES(6, 6, 6, 6), .spines = 6, .uplink_rate = 6250, .old_hosts = 12);
    RUN(paper, PLANTED_SLURM, .line_rates = {"n[0-11]=50Gb/s", "100Gb/s"});
    assert_int_equal(trial.status, STATUS_DONE);
    paper_harm_cable(paper, paper_cable(paper, "leaf3", "spine2", 0), SLOW(0.25));
    RUN(paper, PLANTED_SLURM, .line_rates = {"n[0-11]=50Gb/s", "100Gb/s"});
    assert_int_equal(trial.status, STATUS_FAILED);
    paper_free(paper);
}

TEST(sixty_metres_of_cable_are_no_fault_but_three_hundred_are)
{
    struct paper *paper = DESIGN(LEAVES(4, 4, 4, 4), .spines = 4, .uplink_us = 0.1);
    for (int spine = 0; spine < 2; spine++) {
        int cable = paper_cable(paper, "leaf1", spine ? "spine1" : "spine0", 0);
        paper_harm_cable(paper, cable, (struct paper_fault){.late_us = spine ? 1.5 : 0.3});
        RUN(paper, PLANTED_ROUTES);
        assert_int_equal(trial.status, spine ? STATUS_FAILED : STATUS_DONE);
    }
    FAILS("cable leaf1 port 6 to spine1 port 2", "");
    paper_free(paper);
}

TEST(a_cut_that_is_short_one_way_fails_where_flows_choose_their_cables)
{
    for (enum paper_way way = PAPER_UP; way <= PAPER_DOWN; way++) {
        struct paper *paper = DESIGN(LEAVES(8, 8, 8), .spines = 8, .routing = PAPER_ADAPTIVE);
        paper_harm_leaf(paper, 1, SLOW(0.3, .way = way));
        RUN(paper, PLANTED_SLURM);
        FAILS("group leaf1", "");
        paper_free(paper);
    }
}

/* With parallel cables, OpenSM's minhop sends a leaf's traffic down only half of them. */
TEST(routes_that_crowd_one_way_only_warn)
{
    struct paper *paper = DESIGN(LEAVES(16, 16, 16, 16), .spines = 8, .cables_per_spine = 2,
                                 .routing = PAPER_BY_OPENSM, .engine = "minhop");
    for (int routes = 0; routes < 2; routes++) {
        RUN(paper, routes ? PLANTED_ROUTES : PLANTED_SLURM, .blocking = "1:1");
        assert_int_equal(trial.status, STATUS_DONE);
        assert_true(findings_count(&trial.acceptance.verdict.findings, SEVERITY_WARN) > 0);
    }
    paper_free(paper);
}

/* Between two leaves no sound cable overflows, so the slow one looks like crowded routes. */
TEST(a_miss_of_the_design_that_nothing_explains_is_no_pass)
{
    struct paper *paper = DESIGN(LEAVES(12, 12), .spines = 3, .uplink_rate = 50000);
    paper_harm_cable(paper, paper_cable(paper, "leaf0", "spine0", 0), SLOW(0.7, .way = PAPER_DOWN));
    RUN(paper, PLANTED_SLURM, .blocking = "1:1");
    assert_int_equal(trial.status, STATUS_INCOMPLETE);
    RUN(paper, PLANTED_ROUTES, .blocking = "1:1");
    assert_int_equal(trial.status, STATUS_FAILED);
    paper_free(paper);
}

TEST(uplinks_that_are_all_slow_alike_fail_against_their_ports)
{
    for (int speed = 1; speed <= 2; speed++) {
        struct paper *paper =
            DESIGN(LEAVES(8, 8, 8, 8), .spines = 8 / speed, .uplink_rate = speed * 12500);
        for (int leaf = 0; leaf < 4; leaf++)
            paper_harm_leaf(paper, leaf, SLOW(0.25));
        for (int screen = 0; screen < 2; screen++) {
            RUN(paper, PLANTED_ROUTES, .screen = screen);
            FAILS("fabric", "");
        }
        char *cabling = cabling_of(paper);
        RUN(paper, .topology = cabling);
        FAILS("fabric", "");
        free(cabling);
        paper_free(paper);
    }
}

TEST(a_sound_fabric_does_not_fail_wherever_its_run_is_cut_off)
{
    struct paper *paper = DESIGN(LEAVES(16, 16, 16, 16), .spines = 8);
    for (uint32_t rounds = 1; rounds < 70; rounds += 3) {
        RUN(paper, PLANTED_ROUTES, .most_rounds = rounds);
        assert_int_equal(trial.status, STATUS_INCOMPLETE);
    }
    paper_free(paper);
}

/* The cable is as fast as the hosts' ports, but they reach only 80% of theirs. */
TEST(a_cable_is_filled_if_it_is_faster_than_what_hosts_reach)
{
    struct paper *paper = DESIGN(LEAVES(6, 6, 6), .spines = 3);
    for (int host = 0; host < 18; host++)
        paper_harm_host(paper, host, SLOW(0.2));
    paper_harm_cable(paper, paper_cable(paper, "leaf1", "spine1", 0), SLOW(0.25));
    RUN(paper, PLANTED_ROUTES, .screen = true);
    FAILS("cable leaf1 port 8 to spine1 port 2", "");
    paper_free(paper);
}

TEST(probes_that_are_missing_leave_the_verdict_incomplete)
{
    struct paper *paper = DESIGN(LEAVES(8, 8, 8), .spines = 4, .uplink_rate = 25000);
    RUN(paper, PLANTED_SLURM);
    PASSES("");
    struct readings *readings = &trial.acceptance.readings;
    while (readings->flows[--readings->flow_count].row.phase != PHASE_PROBE)
        continue;
    readings->flow_count -= 50;
    struct judgement judgement;
    assert_true(acceptance_judge(&trial.acceptance, true, NULL, &judgement, &(struct problem){0}));
    assert_int_equal(verdict_status(&judgement.verdict), STATUS_INCOMPLETE);
    judgement_free(&judgement);
    paper_free(paper);
}

TEST(a_line_rate_that_a_lone_host_cannot_show_is_no_pass)
{
    struct paper *paper = DESIGN(LEAVES(1, 4, 4), .uplink_rate = 6250);
    RUN(paper, PLANTED_SLURM);
    assert_int_equal(trial.status, STATUS_DONE);
    RUN(paper, PLANTED_SLURM, .line_rates = {"100Gb/s"});
    assert_int_equal(trial.status, STATUS_INCOMPLETE);
    paper_free(paper);
}

TEST(hosts_that_are_all_slow_are_the_fabric_s_fault)
{
    struct paper *paper = DESIGN(LEAVES(4, 4), .spines = 4, .host_rate = 10000);
    RUN(paper, 0);
    PASSES("");
    RUN(paper, .line_rates = {"100Gb/s"});
    FAILS("fabric", "");
    paper_free(paper);
}

TEST(what_is_no_tree_has_only_its_hosts_judged)
{
    for (enum paper_shape shape = PAPER_DRAGONFLY; shape <= PAPER_TORUS; shape++) {
        struct paper *paper = DESIGN(LEAVES(3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3), .shape = shape);
        RUN(paper, 0);
        PASSES("fabric");
        assert_false(trial.acceptance.rails[0].survey.fits);
        paper_harm_host(paper, 7, SLOW(0.15));
        RUN(paper, 0);
        FAILS("host n7", "fabric");
        paper_free(paper);
    }
}

TEST(leaves_show_behind_twenty_times_their_latency)
{
    struct paper *paper = DESIGN(LEAVES(6, 6, 6), .spines = 6, .host_us = 10, .uplink_us = 0.5);
    RUN(paper, 0);
    PASSES("");
    assert_int_equal(tree_count(&trial.acceptance.rails[0].survey.tree, LEVEL_LEAF), 3);
    paper_free(paper);
}

TEST(uneven_load_is_no_pass_where_no_leaves_show)
{
    struct paper *paper =
        DESIGN(LEAVES(8, 8, 8, 8), .spines = 1, .uplink_rate = 100000, .uplink_us = 1e-6);
    RUN(paper, 0);
    PASSES("");
    paper_harm_leaf(paper, 1, SLOW(0.5));
    RUN(paper, 0);
    EXPECT(STATUS_INCOMPLETE, "", "fabric");
    RUN(paper, PLANTED_SLURM);
    FAILS("group leaf1", "");
    paper_free(paper);
}

TEST(a_coarse_or_wrong_topology_only_warns)
{
    static const char *const cases[][2] = {
        {"SwitchName=a Nodes=n[0-4]\nSwitchName=b Nodes=n[5-7]\nSwitchName=c Nodes=n[8-11]\n",
         "host n4"},
        {"SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=c Nodes=n[8-9]\n",
         "group n10 n11"},
        {"SwitchName=a Nodes=n[0-4]\nSwitchName=b Nodes=n[4-7]\nSwitchName=c Nodes=n[8-11]\n", ""},
        {"SwitchName=a Nodes=n[0-7]\nSwitchName=c Nodes=n[8-11]\n",
         "group n0 n1 n2 n3 n4 n5 n6 n7"},
    };
    struct paper *paper = DESIGN(LEAVES(4, 4, 4), .spines = 4);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        RUN(paper, .topology = cases[i][0]);
        PASSES(cases[i][1]);
        RUN(paper, .topology = cases[i][0], .screen = true);
        assert_int_equal(trial.status, STATUS_DONE);
    }
    paper_free(paper);
    paper = DESIGN(LEAVES(4, 4, 4, 4), .leaves_per_pod = 2, .spines = 4, .cores = 8);
    RUN(paper, PLANTED_COARSE);
    PASSES("fabric");
    paper_free(paper);
}

TEST(one_host_is_judged_by_a_few_and_no_leaves_are_claimed)
{
    struct paper *paper = DESIGN(LEAVES(16, 16, 16, 16), .spines = 4);
    paper_harm_host(paper, 20, SLOW(0.15));
    paper_harm_host(paper, 40, (struct paper_fault){.late_us = 0.5});
    RUN(paper, .host = "n20");
    FAILS("host n20", "");
    RUN(paper, .host = "n40");
    FAILS("host n40", "");
    RUN(paper, .host = "n21");
    PASSES("host n20");
    const struct acceptance *acceptance = &trial.acceptance;
    struct digest digest;
    digest_create(&digest, &(struct report){acceptance});
    assert_contains(notes_get(&digest.facts, "coverage"), "64 hosts, ");
    assert_string_equal(digest.tally, "1 of 64 hosts sound, 63 not judged");
    digest_free(&digest);
    paper_free(paper);
}

TEST(noise_alone_fails_nothing_however_long_the_run)
{
    static const int shapes[][4] = {{8}, {4, 4, 4}};
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
        struct paper *paper = DESIGN(shapes[shape], .spines = 4, .dips = 0.02);
        RUN(paper, .duration_s = 300, .hiccups = 0.03, .line_rates = {"100Gb/s"});
        assert_int_equal(trial.status, STATUS_DONE);
        assert_true(trial.acceptance.verdict.passes > 200);
        paper_free(paper);
    }
}

TEST(a_soak_test_tells_when_a_host_or_all_of_them_were_slow)
{
    for (int slow_hosts = 1; slow_hosts <= 8; slow_hosts += 7) {
        struct paper *paper = DESIGN(LEAVES(8));
        for (int host = 0; host < slow_hosts; host++)
            paper_harm_host(paper, host, SLOW(0.2, .from_s = 4, .until_s = 6));
        RUN(paper, .duration_s = 10);
        FAILS(slow_hosts == 1 ? "host n0" : "fabric", "");
        assert_near(trial.acceptance.verdict.findings.items->first_s, 4, 0.4);
        assert_near(trial.acceptance.verdict.findings.items->last_s, 6, 0.4);
        paper_free(paper);
    }
}

TEST(a_failure_outranks_an_interruption_once_it_is_proven)
{
    struct paper *paper = DESIGN(LEAVES(4, 4, 4), .spines = 4);
    paper_harm_host(paper, 5, SLOW(0.5));
    RUN(paper, .most_rounds = 12);
    assert_int_equal(trial.status, STATUS_INCOMPLETE);
    assert_false(trial.failure_noted);
    RUN(paper, 0);
    RUN(paper, .most_rounds = readings_last(&trial.acceptance.readings)->round - 1);
    assert_false(trial.acceptance.run.finished);
    assert_int_equal(trial.status, STATUS_FAILED);
    assert_true(trial.failure_noted);
    paper_free(paper);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_fabrics_fail_nothing_sound_and_hide_no_slow_host_or_cable),
        cmocka_unit_test(a_slow_cable_is_one_finding_and_drains_nobody),
        cmocka_unit_test(routes_name_the_cable_or_the_switch),
        cmocka_unit_test(a_cable_that_is_faster_than_a_host_is_filled_with_several_flows),
        cmocka_unit_test(without_routes_flows_that_collide_show_a_fast_cable_that_is_slow),
        cmocka_unit_test(a_leaf_whose_fast_cables_are_all_slow_is_one_finding),
        cmocka_unit_test(a_dragonfly_s_two_kinds_of_cable_are_no_fault),
        cmocka_unit_test(a_host_without_a_fast_mate_is_tried_with_the_nearest_fast_host),
        cmocka_unit_test(a_spine_is_not_blamed_for_one_of_its_two_cables),
        cmocka_unit_test(a_screen_takes_no_small_leaf_for_late_hosts),
        cmocka_unit_test(a_screen_with_routes_crosses_every_cable_in_few_rounds),
        cmocka_unit_test(a_short_leaf_or_pod_is_found_by_its_peers),
        cmocka_unit_test(oversubscription_takes_the_design_or_a_baseline),
        cmocka_unit_test(a_small_leaf_with_uplinks_in_proportion_only_warns),
        cmocka_unit_test(a_host_with_a_warning_does_not_spare_its_leaf_the_load),
        cmocka_unit_test(generations_are_held_to_their_own_line_rates_and_peers),
        cmocka_unit_test(new_hosts_on_the_old_generation_s_uplinks_fail_nothing),
        cmocka_unit_test(sixty_metres_of_cable_are_no_fault_but_three_hundred_are),
        cmocka_unit_test(a_cut_that_is_short_one_way_fails_where_flows_choose_their_cables),
        cmocka_unit_test(routes_that_crowd_one_way_only_warn),
        cmocka_unit_test(a_miss_of_the_design_that_nothing_explains_is_no_pass),
        cmocka_unit_test(a_sound_fabric_does_not_fail_wherever_its_run_is_cut_off),
        cmocka_unit_test(a_cable_is_filled_if_it_is_faster_than_what_hosts_reach),
        cmocka_unit_test(probes_that_are_missing_leave_the_verdict_incomplete),
        cmocka_unit_test(uplinks_that_are_all_slow_alike_fail_against_their_ports),
        cmocka_unit_test(a_line_rate_that_a_lone_host_cannot_show_is_no_pass),
        cmocka_unit_test(hosts_that_are_all_slow_are_the_fabric_s_fault),
        cmocka_unit_test(what_is_no_tree_has_only_its_hosts_judged),
        cmocka_unit_test(leaves_show_behind_twenty_times_their_latency),
        cmocka_unit_test(uneven_load_is_no_pass_where_no_leaves_show),
        cmocka_unit_test(a_coarse_or_wrong_topology_only_warns),
        cmocka_unit_test(one_host_is_judged_by_a_few_and_no_leaves_are_claimed),
        cmocka_unit_test(noise_alone_fails_nothing_however_long_the_run),
        cmocka_unit_test(a_soak_test_tells_when_a_host_or_all_of_them_were_slow),
        cmocka_unit_test(a_failure_outranks_an_interruption_once_it_is_proven),
    };
    return cmocka_run_group_tests(tests, NULL, forget_trial);
}
