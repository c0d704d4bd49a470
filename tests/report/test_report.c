/* What the terminal and the page say of fabrics on paper. */
#include "../unit/trial.h"
#include "../unit/unit.h"
#include "base/memory.h"
#include "report/report.h"

#define DESIGN(...) paper_create(&(struct paper_design){__VA_ARGS__, .variation = 0.01})
#define OPTIONS(...) (&(struct trial_options){__VA_ARGS__})
#define FAULT(...) ((struct paper_fault){__VA_ARGS__})

struct said {
    struct trial trial;
    char *text;
    char *page;
};

static void write_again(struct said *said)
{
    struct report report = {&said->trial.acceptance};
    struct text_builder builder;
    free(said->text);
    free(said->page);
    report_print(text_begin(&builder), &report, NULL);
    said->text = text_end(&builder);
    report_write_page(text_begin(&builder), &report);
    said->page = text_end(&builder);
}

/* Frees the paper. */
static struct said say(struct paper *paper, const struct trial_options *options)
{
    struct said said = {0};
    trial_run(&said.trial, paper, options);
    paper_free(paper);
    write_again(&said);
    return said;
}

static void said_free(struct said *said)
{
    trial_free(&said->trial);
    free(said->text);
    free(said->page);
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_criterion(const struct said *said, const char *name, const char *figure,
                             const char *result)
{
    char *heading = text_format("<tr><th>%s</th>", name);
    assert_contains(said->page, heading);
    const char *start = strstr(said->page, heading);
    char *row = text_format("%.*s", (int)strcspn(start, "\n"), start);
    assert_contains(row, figure);
    assert_contains(row, result);
    free(row);
    free(heading);
}

TEST(a_sound_cluster_meets_every_criterion)
{
    struct said said = say(DESIGN(LEAVES(4, 4, 4), .spines = 4),
                           OPTIONS(PLANTED_SLURM, .line_rates = {"100Gb/s"}, .blocking = "1:1"));
    assert_contains(said.text, "PASS\n12 of 12 hosts sound\n");
    assert_int_equal(occurrences(said.page, "\">met <"), 6);
    assert_criterion(&said, "Line rate", "at least 90% of a line rate of 100 Gb/s", "met");
    assert_int_equal(occurrences(said.page, "<i></i>"), 12);
    assert_int_equal(occurrences(said.page, "&uarr; 39"), 3);
    assert_null(strstr(said.page, "class=\"mark\""));
    said_free(&said);
}

TEST(a_slow_host_misses_each_criterion_that_it_falls_short_of)
{
    struct paper *paper = DESIGN(LEAVES(8));
    paper_harm_host(paper, 3, FAULT(.slow = 0.25, .way = PAPER_UP));
    struct said said = say(paper, OPTIONS(.line_rates = {"n[0-7]=12.5GB/s"}));
    assert_contains(said.text,
                    "7 of 8 hosts sound, 1 failed\n  fail  host n3: at 4 MiB it sends 9.");
    assert_contains(said.text, "GB/s (74% of the line rate)");
    assert_contains(said.text, "Drain it. Check the adapter's PCIe width");
    assert_null(strstr(said.text, "Gb/s"));
    assert_null(strstr(said.page, "Gb/s"));
    assert_criterion(&said, "Line rate", "on n3", "missed");
    assert_criterion(&said, "Bandwidth", "on n3", "missed");
    assert_criterion(&said, "Latency", "typical 1.0", "met");
    /* The fourth of eight rows, and no column. */
    assert_int_equal(occurrences(said.page, "<rect class=\"mark\""), 1);
    assert_contains(said.page, "<rect class=\"mark\" x=\"122.5\" y=\"260.0\" width=\"425.0\"");
    assert_contains(said.page, ">1: host n3</text>");
    said_free(&said);
}

TEST(a_switch_comes_before_its_hosts_and_leaves_them_sound)
{
    struct paper *paper = DESIGN(LEAVES(8, 8, 8, 8), .spines = 8);
    paper_harm_leaf(paper, 2, FAULT(.slow = 0.45));
    struct said said = say(paper, OPTIONS(PLANTED_SLURM, .blocking = "1:1"));
    assert_contains(said.text, "FAIL: 1 switch\n32 of 32 hosts sound; the network between them "
                               "fails\n  fail  switch leaf2 (n[16-23]): ");
    assert_contains(said.page, "<div class=\"box fail\"><strong>leaf2<");
    assert_criterion(&said, "Pairs", "worst finding 5", "missed");
    assert_criterion(&said, "Uplinks", "carried 43", "not shown");
    said_free(&said);
}

TEST(no_host_is_sound_if_all_are_slow_alike)
{
    struct said said = say(DESIGN(LEAVES(8)), OPTIONS(.line_rates = {"200Gb/s"}));
    assert_contains(said.text, "0 of 8 hosts sound, 8 not judged");
    assert_criterion(&said, "Line rate", "(49%)", "missed");
    assert_true(said.trial.acceptance.rails[0].survey.maps[1].high > 0.9 * 25000);
    said_free(&said);
}

TEST(a_host_that_awaits_its_retest_or_is_absent_is_not_sound)
{
    struct paper *paper = DESIGN(LEAVES(8));
    paper_harm_host(paper, 3, FAULT(.slow = 0.3));
    struct said said = say(paper, OPTIONS(.line_rates = {"100Gb/s"}, .most_rounds = 4));
    assert_contains(said.text, "INCOMPLETE\n7 of 8 hosts sound, 1 not judged\n");
    assert_criterion(&said, "Line rate", "on n3", "not shown");
    assert_null(strstr(said.page, "\">met <"));
    names_add(&said.trial.acceptance.run.absent, "n8");
    write_again(&said);
    assert_contains(said.text, "7 of 9 hosts sound, 2 not judged\n");
    assert_contains(said.page, "<td>n8</td><td class=\"open\">not judged");
    said_free(&said);
}

TEST(hosts_are_counted_once_and_share_a_line_if_the_same_is_said_of_them)
{
    struct said said = say(DESIGN(LEAVES(8)), OPTIONS(0));
    struct findings *findings = &said.trial.acceptance.verdict.findings;
    for (int port = 0; port < 6; port++)
        findings_add(findings,
                     (struct finding){SEVERITY_FAIL, KIND_HOST, text_format("n%d", port / 2),
                                      text_format("mlx5_%d", port % 2), .metric = METRIC_PORT,
                                      .detail = text_copy("the port is down")});
    findings_settle(findings);
    write_again(&said);
    assert_contains(said.text, "FAIL: 3 hosts to drain\n5 of 8 hosts sound, 3 failed\n");
    assert_contains(said.text, "hosts n[0-2] (mlx5_1): the port is down.\n");
    assert_int_equal(occurrences(said.text, "Drain them."), 1);
    assert_criterion(&said, "Adapters", "see the findings", "missed");
    said_free(&said);
}

TEST(the_page_of_a_large_cluster_stays_small)
{
    int leaves[33] = {0};
    for (int leaf = 0; leaf < 32; leaf++)
        leaves[leaf] = 32;
    struct paper *paper = DESIGN(leaves, .spines = 16, .routing = PAPER_BY_HASH);
    paper_harm_host(paper, 700, FAULT(.slow = 0.3));
    struct said said = say(paper, OPTIONS(PLANTED_SLURM, .screen = true));
    assert_contains(said.page, "1023 of 1024 hosts sound");
    assert_contains(said.page, ">n700</td>");
    assert_contains(said.page, ">n[672-699,701-703]</td>");
    assert_in_range(strlen(said.page), 1, 200000);
    said_free(&said);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_cluster_meets_every_criterion),
        cmocka_unit_test(a_slow_host_misses_each_criterion_that_it_falls_short_of),
        cmocka_unit_test(a_switch_comes_before_its_hosts_and_leaves_them_sound),
        cmocka_unit_test(no_host_is_sound_if_all_are_slow_alike),
        cmocka_unit_test(a_host_that_awaits_its_retest_or_is_absent_is_not_sound),
        cmocka_unit_test(hosts_are_counted_once_and_share_a_line_if_the_same_is_said_of_them),
        cmocka_unit_test(the_page_of_a_large_cluster_stays_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
