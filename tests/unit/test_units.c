#include "unit.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/units.h"
#include "modules/support/random.h"

static uint64_t size_of(const char *text)
{
    uint64_t bytes = 0;
    assert_true(parse_size(text, &bytes, &(struct problem){0}));
    return bytes;
}

TEST(sizes_are_binary_and_64_bit)
{
    assert_int_equal(size_of("1M"), 1048576);
    assert_int_equal(size_of("4k"), 4096);
    assert_int_equal(size_of("1.5KiB"), 1536);
    assert_int_equal(size_of("4G"), 4294967296);
    assert_int_equal(size_of("4294967299"), 4294967299);
}

TEST(what_is_no_size_is_refused)
{
    static const char *const texts[] = {"",
                                        "4Q",
                                        "-1",
                                        "0x10",
                                        "1.5",
                                        "nan",
                                        "inf",
                                        "4KK",
                                        "1e99",
                                        " 4",
                                        "K",
                                        "+4",
                                        "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct problem problem = {0};
        assert_false(parse_size(texts[i], &(uint64_t){0}, &problem));
        assert_int_equal(problem.status, STATUS_USAGE);
        assert_contains(problem.text, texts[i]);
    }
}

TEST(printed_sizes_read_back)
{
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        uint64_t bytes = random_below(&random, 1000) << random_below(&random, 31);
        assert_int_equal(size_of(format_size(bytes).text), bytes);
        assert_int_equal(size_of(format_bytes(bytes).text), bytes);
    }
}

TEST(rates_are_decimal_and_tell_bits_from_bytes)
{
    static const char *const same[] = {"100Gb/s", "12.5GB/s", "100Gbit/s", "100000Mbps", "0.1Tb/s"};
    double rate = 0;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(parse_rate(same[i], &rate, &(struct problem){0}));
        assert_near(rate, 12500, 1e-6);
    }
    assert_false(parse_rate("100", &rate, &(struct problem){0}));
    assert_false(parse_rate("100G", &rate, &(struct problem){0}));
}

TEST(a_report_keeps_to_the_unit_that_was_typed)
{
    assert_string_equal(format_rate_in(rate_unit_of("100gbit/s"), 186250).text, "1,490 Gb/s");
    assert_string_equal(format_rate_in(rate_unit_of("12.5GB/s"), 6231).text, "6.23 GB/s");
    assert_string_equal(format_rate_in(rate_unit_of("400Mbps"), 12.499).text, "100 Mb/s");
    assert_string_equal(format_rate_in(rate_unit_of(""), 11.95).text, "0.0956 Gb/s");
    assert_string_equal(format_rate_beside(GBIT_PER_S, 11249, 11250).text, "89.99 Gb/s");
    assert_string_equal(format_number(1234567, 1).text, "1,234,567.0");
}

TEST(rounding_moves_to_the_next_unit)
{
    assert_string_equal(format_time(999.7).text, "1.00 ms");
    assert_string_equal(format_time(0.5912).text, "0.591 us");
    assert_string_equal(format_rate(11432).text, "11.4 GB/s");
    assert_string_equal(format_rate(NAN).text, "-");
}

TEST(only_a_close_name_is_suggested)
{
    struct names names = names_split("sizes samples seed", " ");
    assert_string_equal(names_nearest(&names, "szies"), "sizes");
    assert_string_equal(names_nearest(&names, "SAMPLES"), "samples");
    assert_null(names_nearest(&names, "topology"));
    names_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_binary_and_64_bit),
        cmocka_unit_test(what_is_no_size_is_refused),
        cmocka_unit_test(printed_sizes_read_back),
        cmocka_unit_test(rates_are_decimal_and_tell_bits_from_bytes),
        cmocka_unit_test(a_report_keeps_to_the_unit_that_was_typed),
        cmocka_unit_test(rounding_moves_to_the_next_unit),
        cmocka_unit_test(only_a_close_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
