/* The files that users bring to a verdict: limits and links. */
#include "unit.h"

#include <unistd.h>

#include "base/memory.h"
#include "folder/limits.h"
#include "folder/readings.h"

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
    assert_bounds("size,metric,minimum,maximum\n1K,mb_per_s,8.192Gb/s\n1K,latency,,3.5\n", 0, 1);
    assert_bounds("size,metric,min,max,Unit\n1K,latency,500,900,ns\n", 0.5, 0.9);
    assert_bounds("size;metric;min;max;units\n1K;bandwidth;4,0960;;Gbit/s\n", 0, 2);
    assert_bounds("size,metric,min,max\n1K,latency,1 \xC2\xB5s,2e-3ms\n", 1, 2);
    assert_bounds("size,metric,min,max,unit\n1K,msg_per_s,2 M/s,,M/s\n", 0, 0.5);
}

TEST(faulty_limits_are_refused)
{
    static const char *const cases[][2] = {
        {"size,metric,minimum,maximum\n8,speed,1,\n", ":2: unknown metric"},
        {"size,metric,minimum,maximum\n8,time_us,,\n", "neither"},
        {"size,metric,minimum,maximum\n8,time_us,3,2\n", "no value can lie"},
        {"size,metric,minimum,maximum\n8,time_us,,nan\n", "nan"},
        {"size,metric,minimum,maxmum\n8,time_us,1,2\n", "maxmum"},
        {"size,metric,minimum,maximum,scale\n8,time_us,1,2,\n", ":1: unknown column \"scale\""},
        {"size,metric,min,,max\n8,time_us,1,ns,2\n", ":2: \"ns\" is in a column without a name"},
        {"size\tmetric\tmin\n4M\tmb_per_s\t11.525\n", ":2: min: \"11.525\" is ambiguous"},
        {"size;metric;min\n4M;mb_per_s;11,525\n", "write 11525 or 11,5250"},
        {"size,metric,min\n8,latency,0.5\n4M,mb_per_s,11.500MB/s\n", ":3: min: \"11.500\" is amb"},
        {"size,metric,min,unit\n4M,bandwidth,88,ns\n", "\"ns\" is no unit of bandwidth"},
        {"size,metric,min,unit\n4M,bandwidth,88,mb/s\n", "is no unit"},
        {"size,metric,max,unit\n8,latency,2,M/s\n", "is no unit"},
        {"size,metric,min,unit\n4M,bandwidth,88Gb/s,GB/s\n", "but the row's unit is GB/s"},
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
    static const char *const endings[] = {"nan\n", "-3\n", "0\n", "inf\n", "1e300\n", "x\n"};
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
        assert_int_equal(roster_add(&readings.hosts, name, &index, &problem), host < HOSTS_MAX);
    }
    assert_contains(problem.text, "more than 4096 hosts");
    assert_int_equal(roster_find(&readings.hosts, "n4000"), 4000);
    readings_free(&readings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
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
