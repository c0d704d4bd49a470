/* The files that users bring to a verdict: topology, limits and links. */
#include "unit.h"

#include <unistd.h>

#include "base/memory.h"
#include "folder/limits.h"
#include "verdict/leaves.h"

static char path[] = "/tmp/pipesweep-yardstick-XXXXXX";
static struct problem problem;

static const char *file_of(const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    problem = (struct problem){0};
    return path;
}

static void assert_expands(const char *list, const char *expected)
{
    struct names names = {0};
    problem = (struct problem){0};
    bool expanded = hostlist_expand(list, 100, &names, &problem);
    char *text = names_join(&names, " ");
    if (expanded)
        assert_string_equal(text, expected);
    else
        assert_contains(problem.text, expected);
    free(text);
    names_free(&names);
}

TEST(host_lists_expand_as_in_slurm)
{
    assert_expands("n[08-10,3],login", "n08 n09 n10 n3 login");
    assert_expands("r[1-2]n[0-1]-ib", "r1n0-ib r1n1-ib r2n0-ib r2n1-ib");
    assert_expands("n[9-11]", "n9 n10 n11");
    assert_expands("n[3-1]", "rising ranges");
    assert_expands("n[1-3", "do not match");
    assert_expands("n[]", "rising ranges");
    assert_expands("n[0-999999999999]", "more than");
}

/* The classes of the first host with each, or the refusal. */
static void assert_classes(const char *text, const char *list, const char *expected)
{
    struct topology topology = {0};
    struct names hosts = names_split(list, " ");
    struct leaves leaves = {0};
    char classes[16] = "";
    if (topology_read(file_of(text), &topology, &problem) &&
        leaves_from_topology(&leaves, &topology, &hosts, &problem)) {
        for (size_t host = 0; host < hosts.count; host++)
            classes[host] = (char)('0' + pair_class(&leaves, 0, (int)host));
        assert_string_equal(classes, expected);
    } else {
        assert_contains(problem.text, expected);
    }
    leaves_free(&leaves);
    names_free(&hosts);
    topology_free(&topology);
}

TEST(a_topology_gives_hop_classes)
{
    assert_classes("# racks\nSwitchName=s0 Nodes=n[0-1] LinkSpeed=100\nSwitchName=s1 Nodes=n2\n"
                   "SwitchName=s2 \\\n Nodes=n3 # far\nSwitchName=pod Switches=s[0-1]\n"
                   "SwitchName=pod2 Switches=s2\nSwitchName=top Switches=pod,pod2\n",
                   "n0 n1 n2 n3", "0012");
    assert_classes("SwitchName=a Nodes=n0,n1\nSwitchName=b Nodes=n2", "n0.example.org N1 n2",
                   "001");
}

TEST(a_topology_survives_a_spreadsheet)
{
    assert_classes("\xef\xbb\xbfOur racks;;\r\n\"switchname=a nodes=n[0,1]\";;\r\n;;\r\n"
                   "SwitchName=b;Nodes=n2,n3;\r\nSWITCHNAME=c,NODES=n4,,\r\n",
                   "n0 n1 n2 n3 n4", "00111");
}

TEST(a_faulty_topology_is_refused)
{
    assert_classes("SwitchName=a Nodes=n0\n", "n0 n1", "no switch lists the host \"n1\"");
    assert_classes("SwitchName=a Node=n0\n", "n0", ":1: \"Node\" is out of place");
    assert_classes("SwitchName=a Switches=b\n", "n0", "\"b\", which is not defined");
    assert_classes("SwitchName=a Nodes=n0\nSwitchName=a Nodes=n1\n", "n0", "defined twice");
    assert_classes("\n", "n0", "no line such as");
}

static void assert_bounds(const char *text, double least_us, double most_us)
{
    struct limits limits = {0};
    assert_true(limits_read(file_of(text), &limits, &problem));
    double least;
    double most;
    limits_on_time(&limits, 1024, &least, &most);
    assert_near(least, least_us, 1e-9);
    assert_near(most, most_us, 1e-9);
    limits_free(&limits);
}

TEST(limits_become_bounds_on_time)
{
    assert_bounds("size,metric,minimum,maximum\n1K,time_us,1,2.5\n8,time_us,,1\n", 1, 2.5);
    assert_bounds("Max;Min;Metric;Bytes\r\n2048;102,4;Bandwidth;1024\r\n", 0.5, 10);
    assert_bounds("size,metric,minimum,maximum\n1K,mb_per_s,8.192Gb/s\n1K,latency,,3\n", 0, 1);
}

TEST(faulty_limits_are_refused)
{
    static const char *const cases[][2] = {
        {"size,metric,minimum,maximum\n8,speed,1,\n", ":2: unknown metric"},
        {"size,metric,minimum,maximum\n8,time_us,,\n", "neither"},
        {"size,metric,minimum,maximum\n8,time_us,3,2\n", "no value can lie"},
        {"size,metric,minimum,maximum\n8,time_us,,nan\n", "nan"},
        {"size,metric,minimum,maxmum\n8,time_us,1,2\n", "maxmum"},
        {"size,metric,minimum,maximum\n4M,mb_per_s,11", "cut short"},
        {"size,metric,minimum,maximum\n", "no limits"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct limits limits = {0};
        assert_false(limits_read(file_of(cases[i][0]), &limits, &problem));
        assert_contains(problem.text, cases[i][1]);
        limits_free(&limits);
    }
}

TEST(impossible_times_are_refused)
{
    static const char *const endings[] = {"nan\n", "-3\n", "0\n", "inf\n", "1e300\n", "x\n", "13"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *text = text_format("src,dst,bytes,time_us\na,b,8,137.5\nb,a,8,%s", endings[i]);
        struct readings readings = {0};
        assert_false(readings_read(file_of(text), &readings, NULL, NULL, &problem));
        assert_contains(problem.text, ":3: ");
        readings_free(&readings);
        free(text);
    }
}

TEST(hosts_are_limited)
{
    struct readings readings = {0};
    for (int host = 0; host <= HOSTS_MAX; host++) {
        char name[16];
        int index;
        snprintf(name, sizeof name, "n%d", host);
        assert_int_equal(readings_host(&readings, name, &index, &problem), host < HOSTS_MAX);
    }
    assert_contains(problem.text, "more than 4096 hosts");
    assert_int_equal(readings_find_host(&readings, "n4000"), 4000);
    readings_free(&readings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_lists_expand_as_in_slurm),
        cmocka_unit_test(a_topology_gives_hop_classes),
        cmocka_unit_test(a_topology_survives_a_spreadsheet),
        cmocka_unit_test(a_faulty_topology_is_refused),
        cmocka_unit_test(limits_become_bounds_on_time),
        cmocka_unit_test(faulty_limits_are_refused),
        cmocka_unit_test(impossible_times_are_refused),
        cmocka_unit_test(hosts_are_limited),
    };
    close(mkstemp(path));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
