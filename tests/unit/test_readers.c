/* Replays tests/fuzz/cases, which holds the fuzzer's seeds and what it has found. */
#include <glob.h>
#include <stdio.h>

#include "../fuzz/readers.h"
#include "unit.h"

#define CUTS 16

TEST(every_case_is_read_or_refused_also_when_cut_short)
{
    glob_t cases;
    assert_int_equal(glob(FUZZ_CASES "/*", 0, NULL, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        static uint8_t bytes[1 << 16];
        FILE *file = fopen(cases.gl_pathv[i], "r");
        assert_non_null(file);
        size_t length = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        for (size_t cut = 0; cut <= CUTS; cut++)
            assert_int_equal(LLVMFuzzerTestOneInput(bytes, length * cut / CUTS), 0);
    }
    globfree(&cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_is_read_or_refused_also_when_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
