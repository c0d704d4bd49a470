#include "base/memory.h"
#include "table/table.h"
#include "unit.h"

enum {
    HOST,
    BYTES,
    TIME_US,
    REMARK
};
static const char *const columns[] = {"host", "bytes", "time_us", "remark"};
static const struct table_spec spec = {columns, 4, 3};

/* The rows and then the notes as one line, or the error. It holds until the next call. */
static const char *digest(const char *text)
{
    static struct problem problem;
    problem = (struct problem){0};
    struct lines lines;
    lines_begin(&lines, fmemopen((void *)text, strlen(text), "r"), "t.csv", GIB);
    struct table *table = table_begin(&lines, &spec, &problem);
    if (!table)
        return problem.text;
    struct text_builder seen;
    FILE *stream = text_begin(&seen);
    uint64_t bytes;
    double time_us;
    while (table_next(table, &problem) && table_size(table, BYTES, &bytes, &problem) &&
           table_number(table, TIME_US, &time_us, &problem))
        fprintf(stream, "%s %zu %.9g|", table_text(table, HOST), (size_t)bytes, time_us);
    const struct notes *notes = table_notes(table);
    for (size_t i = 0; i < notes->count; i++)
        fprintf(stream, "%s=%s|", notes->items[i].key, notes->items[i].value);
    text_end(&seen);
    if (!problem.status)
        problem_set(&problem, STATUS_DONE, "%s", seen.text);
    free(seen.text);
    table_close(table);
    return problem.text;
}

TEST(saved_forms_read_alike)
{
    static const char *const forms[] = {
        "# hosts: a, b\nhost,bytes,time_us\na,8,1.234\n'=b,4096,1500.5\n",
        "\xEF\xBB\xBF# hosts: a, b\r\nhost,bytes,time_us\r\na,8,1.234\r\n'=b,4096,1500.5",
        "# hosts: a, b\rhost,bytes,time_us\ra,8,1.234\r'=b,4K,1.5005E+03\r",
        "# hosts: a, b;;\nhost;bytes;time_us\na;8;1,234\n;;\n\n'=b;4.096;1.500,5\n",
        "# hosts: a; b;\nhost;bytes;time_us\na;8;1,234\n'=b;4096;1.5005e+03\n",
        "# hosts: a, b\nhost;bytes;time_us\na;8,0;1.234\n'=b;4096;1500.5\n",
        "Title\n\n# Hosts: a, b\t\t\nTime "
        "(us)\tHOST\tx\tBytes\n1.234\ta\t\t8\n1500.5\t=b\t\t4096\n",
        "\"# hosts: a, b\",,\n\"host\",\"bytes\",\"time_us\"\na,8,\"1.234\"\n=b,\"4,096\",1500.5\n",
        "\"# hosts: a\",\" b\",,\n host , bytes , time_us,\n a , 8 , "
        "1.234,\n=b,4096,\"1,500.5\",\n",
        "host,bytes,time_us,remark\na,8,1.234,\"two\nlines\"\n# hosts: a, b\n"
        "host,bytes,time_us,remark\n=b,4096,1500.5,\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(digest(forms[i]), "a 8 1.234|=b 4096 1500.5|hosts=a, b|");
}

TEST(faults_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"a,8,nan\n", "t.csv:2: time_us: \"nan\" is not a number"},
        {"a,8,inf\n", "is not a number"},
        {"a,8,1e999\n", "is not a number"},
        {"a,8,0x10\n", "is not a number"},
        {"a,8,1\na,8,-1.5\n", "t.csv:3: time_us: \"-1.5\" is negative"},
        {"a,8,\n", "time_us is empty"},
        {"a,8.5,1\n", "is not a whole number"},
        {"a,1.05E+06,1\n", "has been rounded"},
        {"a,8.000,1\n", "is ambiguous"},
        {"a,8,\"1,234\"\n", "t.csv:2: time_us: \"1,234\" is ambiguous"},
        {"a,8,1.234\na,8,\"2,5\"\n", "t.csv:2: time_us: \"1.234\" is ambiguous"},
        {"a,8,1,5\n", "has 4 cells, but the header has 3"},
        {"a,8,1\na,8", "t.csv:3: the row has only 2 of the header's 3 cells: the file is cut"},
        {"a,8,\"1\na,8,1\n", "t.csv:2: a quote is never closed"},
        {"#N/A,#N/A,#N/A\n", "t.csv:2: bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = text_format("host,bytes,time_us\n%s", cases[i][0]);
        assert_contains(digest(text), cases[i][1]);
        free(text);
    }
    assert_contains(digest("host;bytes;time_us\na;8;1.234\n"), "is ambiguous");
    assert_contains(digest("x\nhost,bytes,time_ms\n"), "t.csv:2: the header row lacks the column");
    assert_contains(digest("host,bytes,time_us,Bytes\n"), "two columns are called bytes");
    assert_contains(digest("hello\n"), "found no header row");
}

TEST(lines_are_long_but_limited)
{
    char *text = text_format("host,bytes,time_us\r\n#%*s\r\na,8,x\n", (int)MIB, "");
    assert_contains(digest(text), "t.csv:3: time_us");
    free(text);
    text = text_format("host,bytes,time_us\n#%*s\n", (int)LINE_LIMIT_BYTES, "");
    assert_contains(digest(text), "t.csv:2: the line is longer than the limit of 16 MiB");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_alike),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(lines_are_long_but_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
