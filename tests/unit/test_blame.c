/* The verdict on bare tables of links. */
#include "unit.h"

#include "base/memory.h"
#include "trial.h"

#define BIG (4 * MIB)
#define ANY (-1)

static struct acceptance acceptance;
static struct readings *const readings = &acceptance.readings;
static struct paper *paper;
static int host_count;

static void begin(const int *leaf_hosts)
{
    paper = paper_create(&(struct paper_design){leaf_hosts, .variation = 0.02, .seed = 7});
    host_count = paper_hosts(paper);
    acceptance = (struct acceptance){.criteria.tolerances = DEFAULT_TOLERANCES};
    for (int host = 0; host < host_count; host++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", host);
        assert_true(roster_add(&readings->hosts, name, &(int){0}, &(struct problem){0}));
    }
}

static void end(void)
{
    acceptance_free(&acceptance);
    paper_free(paper);
}

static void add_rows(uint64_t bytes)
{
    int size;
    assert_true(readings_size(readings, bytes, &size, &(struct problem){0}));
    for (int src = 0; src < host_count; src++)
        for (int dst = 0; dst < host_count; dst++) {
            if (src == dst)
                continue;
            struct paper_flow flow = {src, dst};
            paper_share(paper, &flow, 1, 0);
            double time_us = paper_latency_us(paper, src, dst, 0) + (double)bytes / flow.mb_per_s;
            *APPEND(readings->rows, readings->count) =
                (struct reading){(float)time_us, .src = src, .dst = dst, .size = size};
        }
}

static void tell_topology(void)
{
    char path[32];
    FILE *file = open_scratch(path);
    paper_write_slurm(paper, file, false);
    fflush(file);
    assert_true(topology_read(path, &acceptance.criteria.topology, &(struct problem){0}));
    fclose(file);
}

static void tell_line_rate(void)
{
    APPEND(acceptance.criteria.line_rates, acceptance.criteria.line_rate_count)->mb_per_s = 12500;
}

#define BARE(...) begin((int[]){__VA_ARGS__, 0})
#define TABLE(...) (BARE(__VA_ARGS__), add_rows(8), add_rows(BIG))

static bool matches(const struct reading *row, int src, int dst, uint64_t bytes)
{
    return (src == ANY || row->src == src) && (dst == ANY || row->dst == dst) &&
           readings->sizes[row->size] == bytes;
}

/* As in a real fabric, delays add up and the narrowest part sets the rate. */
static void harm(struct reading *row, double factor)
{
    double latency_us = paper_latency_us(paper, row->src, row->dst, 0);
    if (readings->sizes[row->size] <= LATENCY_BYTES)
        row->time_us += (float)factor - 1;
    else if (factor < 1)
        row->time_us *= (float)factor;
    else
        row->time_us = fmaxf(row->time_us, (float)(latency_us + factor * BIG / 12375));
}

static void slow(int src, int dst, uint64_t bytes, double factor)
{
    for (struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (matches(row, src, dst, bytes))
            harm(row, factor);
}

static void slow_host(int host, uint64_t bytes, double factor)
{
    slow(host, ANY, bytes, factor);
    slow(ANY, host, bytes, factor);
}

static void slow_group(int first, int last, uint64_t bytes, double factor)
{
    for (struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (readings->sizes[row->size] == bytes &&
            (row->src >= first && row->src <= last) != (row->dst >= first && row->dst <= last))
            harm(row, factor);
}

static void drop(int src, int dst, uint64_t bytes)
{
    size_t kept = 0;
    for (size_t i = 0; i < readings->count; i++)
        if (!matches(&readings->rows[i], src, dst, bytes))
            readings->rows[kept++] = readings->rows[i];
    readings->count = kept;
}

static void keep_triangle(uint64_t bytes)
{
    for (int src = 0; src < host_count; src++)
        for (int dst = 0; dst < src; dst++)
            drop(src, dst, bytes);
}

static const struct verdict *judge(void)
{
    assert_true(acceptance_conclude(&acceptance, &(struct problem){0}));
    return &acceptance.verdict;
}

#define EXPECT(status, failures)                                                                   \
    do {                                                                                           \
        const struct verdict *verdict = acceptance.verdict.passes ? &acceptance.verdict : judge(); \
        char *found = findings_text(verdict, SEVERITY_FAIL);                                       \
        assert_string_equal(found, failures);                                                      \
        assert_int_equal(verdict_status(verdict), status);                                         \
        free(found);                                                                               \
        end();                                                                                     \
    } while (0)
#define FAILS(failures) EXPECT(STATUS_FAILED, failures)
#define PASSES() EXPECT(STATUS_DONE, "")
#define IS_INCOMPLETE() EXPECT(STATUS_INCOMPLETE, "")

TEST(sound_tables_have_no_findings)
{
    TABLE(5, 2, 9);
    assert_int_equal(judge()->findings.count, 0);
    assert_int_equal(tree_count(&acceptance.rails[0].survey.tree, LEVEL_LEAF), 3);
    PASSES();
    TABLE(3);
    PASSES();
}

TEST(a_host_is_named_with_its_direction)
{
    for (int hosts = 3; hosts < 9; hosts++)
        for (unsigned ways = WAY_SEND; ways <= WAY_BOTH; ways++) {
            TABLE(hosts);
            slow(1, ANY, BIG, ways & WAY_SEND ? 1.16 : 1);
            slow(ANY, 1, BIG, ways & WAY_RECEIVE ? 1.16 : 1);
            assert_int_equal(judge()->findings.count, 1);
            assert_int_equal(acceptance.verdict.findings.items[0].ways, ways);
            FAILS("host n1");
        }
}

TEST(a_link_drains_neither_end)
{
    for (int hosts = 3; hosts < 9; hosts++) {
        TABLE(hosts);
        slow(0, 2, BIG, 1.16);
        slow(2, 0, BIG, 1.16);
        FAILS("link n0 n2");
    }
    TABLE(2, 6);
    slow(0, 1, 8, 1.3);
    slow(1, 0, 8, 1.3);
    tell_topology();
    FAILS("link n0 n1");
}

TEST(a_little_less_is_a_warning)
{
    TABLE(12);
    slow_host(4, BIG, 1.075);
    slow(4, 7, BIG, 2);
    assert_int_equal(judge()->findings.count, 2);
    assert_string_equal(acceptance.verdict.findings.items[1].subject, "n4");
    FAILS("link n4 n7");
}

TEST(several_faults_are_told_apart)
{
    TABLE(6, 6, 6, 6);
    slow_host(1, BIG, 1.3);
    slow(8, ANY, BIG, 2);
    slow_host(9, 8, 1.5);
    slow(2, 13, BIG, 1.2);
    slow_group(18, 23, BIG, 1.25);
    FAILS("group n18 n19 n20 n21 n22 n23, host n1, host n8, host n9, link n2 n13");
}

TEST(a_mild_fault_hides_no_grave_one)
{
    TABLE(6, 6, 6, 6);
    slow_group(18, 23, BIG, 1.25);
    slow(2, 20, BIG, 100);
    FAILS("group n18 n19 n20 n21 n22 n23, link n2 n20");
}

TEST(a_group_needs_no_latency)
{
    BARE(12);
    add_rows(BIG);
    slow_group(4, 7, BIG, 2);
    FAILS("group n4 n5 n6 n7");
    TABLE(10, 3, 3);
    slow_group(0, 9, BIG, 2);
    FAILS("group n0 n1 n2 n3 n4 n5 n6 n7 n8 n9");
    TABLE(8, 2);
    slow_group(8, 9, BIG, 2);
    FAILS("fabric");
}

TEST(a_whole_leaf_of_slow_hosts_is_its_switch)
{
    TABLE(4, 8, 8);
    for (int host = 0; host < 4; host++)
        slow_host(host, BIG, 1.3);
    FAILS("group n0 n1 n2 n3");
}

TEST(a_host_alone_on_its_leaf_is_told_from_a_late_one)
{
    TABLE(4, 4, 1);
    PASSES();
    TABLE(4, 1);
    FAILS("host n4");
    TABLE(4, 4, 1);
    tell_topology();
    PASSES();
    TABLE(4, 1);
    tell_topology();
    slow_host(4, BIG, 1.2);
    FAILS("host n4");
}

TEST(a_late_host_spares_its_only_neighbour)
{
    TABLE(3, 2);
    slow_host(4, 8, 1.5);
    FAILS("host n4");
    TABLE(2, 2, 2, 2, 2);
    slow_host(3, 8, 1.5);
    slow_host(6, 8, 1.5);
    FAILS("host n3, host n6");
}

TEST(a_remote_leaf_warns_unless_it_is_beyond_any_switch)
{
    TABLE(3, 3, 3, 3);
    slow_group(0, 2, 8, 1.5);
    assert_int_equal(judge()->findings.count, 1);
    PASSES();
    TABLE(3, 3, 3, 3);
    slow_group(0, 2, 8, 1.5);
    tell_topology();
    PASSES();
    TABLE(3, 3, 3, 3);
    slow_group(0, 2, 8, 5);
    FAILS("group n0 n1 n2");
}

TEST(what_is_missing_is_no_pass)
{
    TABLE(6);
    drop(2, 3, BIG);
    IS_INCOMPLETE();
    TABLE(6);
    keep_triangle(8);
    PASSES();
    TABLE(6);
    drop(2, 3, BIG);
    slow_host(5, BIG, 1.2);
    FAILS("host n5");
}

TEST(half_a_table_still_names_the_culprit)
{
    for (int host = 0; host < 6; host++) {
        char expected[16];
        snprintf(expected, sizeof expected, "host n%d", host);
        TABLE(6);
        keep_triangle(BIG);
        slow_host(host, BIG, 1.2);
        FAILS(expected);
    }
    BARE(10);
    add_rows(BIG);
    keep_triangle(BIG);
    slow_group(3, 5, BIG, 2);
    FAILS("group n3 n4 n5");
}

TEST(two_hosts_need_another_yardstick)
{
    TABLE(2);
    IS_INCOMPLETE();
    TABLE(2);
    tell_line_rate();
    PASSES();
    TABLE(2);
    tell_line_rate();
    slow(1, 0, BIG, 2);
    FAILS("link n0 n1");
}

TEST(a_uniformly_slow_fabric_drains_nobody)
{
    TABLE(4, 4);
    slow(ANY, ANY, BIG, 2);
    PASSES();
    TABLE(4, 4);
    slow(ANY, ANY, BIG, 2);
    slow_host(3, BIG, 2.6);
    tell_line_rate();
    FAILS("fabric, host n3");
}

static void take_baseline(struct baseline *baseline)
{
    judge();
    *baseline = acceptance.rails[0].estimates;
    acceptance.rails[0].estimates = (struct baseline){0};
    end();
}

TEST(history_sees_what_peers_cannot)
{
    struct baseline baseline;
    TABLE(4, 4);
    take_baseline(&baseline);
    TABLE(4, 4);
    acceptance.criteria.baselines[0] = baseline;
    slow(ANY, ANY, BIG, 1.15);
    FAILS("fabric");

    TABLE(4, 4);
    slow_host(2, BIG, 0.92);
    take_baseline(&baseline);
    TABLE(4, 4);
    acceptance.criteria.baselines[0] = baseline;
    slow_host(2, BIG, 1.05);
    FAILS("host n2");
}

TEST(repeated_rows_count_by_their_median)
{
    TABLE(5);
    slow(0, 1, BIG, 3);
    add_rows(BIG);
    add_rows(BIG);
    PASSES();
    TABLE(5);
    add_rows(BIG);
    slow(0, 1, BIG, 3);
    add_rows(BIG);
    FAILS("link n0 n1");
}

TEST(corrupt_data_fails_at_any_speed)
{
    TABLE(5);
    for (struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        row->corrupt = matches(row, ANY, 3, BIG) || matches(row, 0, 1, 8);
    FAILS("host n3, link n0 n1");
    TABLE(2);
    for (struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        row->corrupt = true;
    FAILS("link n0 n1");
    TABLE(3, 3);
    for (struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        row->corrupt = true;
    FAILS("fabric");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_tables_have_no_findings),
        cmocka_unit_test(a_host_is_named_with_its_direction),
        cmocka_unit_test(a_link_drains_neither_end),
        cmocka_unit_test(a_little_less_is_a_warning),
        cmocka_unit_test(several_faults_are_told_apart),
        cmocka_unit_test(a_mild_fault_hides_no_grave_one),
        cmocka_unit_test(a_group_needs_no_latency),
        cmocka_unit_test(a_whole_leaf_of_slow_hosts_is_its_switch),
        cmocka_unit_test(a_host_alone_on_its_leaf_is_told_from_a_late_one),
        cmocka_unit_test(a_late_host_spares_its_only_neighbour),
        cmocka_unit_test(a_remote_leaf_warns_unless_it_is_beyond_any_switch),
        cmocka_unit_test(what_is_missing_is_no_pass),
        cmocka_unit_test(half_a_table_still_names_the_culprit),
        cmocka_unit_test(two_hosts_need_another_yardstick),
        cmocka_unit_test(a_uniformly_slow_fabric_drains_nobody),
        cmocka_unit_test(history_sees_what_peers_cannot),
        cmocka_unit_test(repeated_rows_count_by_their_median),
        cmocka_unit_test(corrupt_data_fails_at_any_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
