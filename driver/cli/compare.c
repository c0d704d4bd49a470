/* pipesweep compare: did it get slower? */
#include "compare/compare.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "plot/gnuplot.h"

#define DIVIDER "vs"

struct compare_settings {
    double tolerance;
    bool common;
    struct names outputs;
    struct names ignored;
    struct names only;
    struct names pairs;
};

#define FIELD(name) .offset = offsetof(struct compare_settings, name)

static const struct option_spec options[] = {
    {"tolerance", OPTION_PERCENT, FIELD(tolerance), "PERCENT",
     "how much longer a time may get before it is a regression", "10%"},
    {"output", OPTION_LIST, FIELD(outputs), "FILE",
     "also write the ratios, as a plot (.png, .svg, .pdf, .txt) or as .csv or .json; may be "
     "given several times. - puts the CSV on standard output in place of the table",
     .letter = 'o'},
    {"only", OPTION_LIST, FIELD(only), "WORDS",
     "compare only the curves that have all these words, as in mpi:send or 'stream ranks=4'; may "
     "be given several times",
     .heading = "Which curves"},
    {"common", OPTION_FLAG, FIELD(common),
     .help = "judge the curves and sizes that both sides have, and accept that the rest is not "
             "compared"},
    {"ignore", OPTION_LIST, FIELD(ignored), "COLUMNS",
     .help = "also pair curves that differ in these: a list from module, variant, options, "
             "pattern, buffers, window and ranks, or all"},
    {"pair", OPTION_LIST, FIELD(pairs), "WORDS/WORDS",
     .help = "compare just this curve before with that one after, as in mpi:send/tcp; may be given "
             "several times"},
    {0},
};

static bool choose_ignored(const struct names *lists, bool ignored[KEY_COUNT],
                           struct problem *problem)
{
    struct names known = {0};
    for (int key = 0; key <= KEY_COUNT; key++)
        names_add(&known, key < KEY_COUNT ? curve_key_names[key] : "all");
    char *joined = names_join(lists, ",");
    struct names columns = lists->count ? names_split(joined, ",") : (struct names){0};
    bool chosen = true;
    for (size_t i = 0; i < columns.count && chosen; i++) {
        int index;
        chosen = names_choose(&known, "column", columns.items[i], &index, problem);
        for (int key = 0; key < KEY_COUNT; key++)
            ignored[key] |= index == key || index == KEY_COUNT;
    }
    if (!chosen)
        problem_prefix(problem, "--ignore");
    names_free(&known);
    names_free(&columns);
    free(joined);
    return chosen;
}

static int is_launch(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && has_extension(entry->d_name, ".csv");
}

/* A folder stands for the CSV files in it. */
static bool add_launches(struct names *paths, const char *path, struct problem *problem)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_launch, versionsort);
    if (count < 0) {
        names_add(paths, path);
        return true;
    }
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        *APPEND(paths->items, paths->count) =
            text_format("%s%s%s", path, slash, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return count > 0 || REFUSE(problem, "the folder \"%s\" holds no .csv file", path);
}

/* Lists the files before and then those after. */
static bool find_launches(const struct names *operands, struct names *paths, size_t *before_count,
                          struct problem *problem)
{
    int divider = names_find(operands, DIVIDER);
    if (divider < 0 ? operands->count != 2 : divider == 0 || (size_t)divider + 1 == operands->count)
        return REFUSE(problem, "name the two sides, as in `compare before.csv after.csv`, or for "
                               "several launches `compare before*.csv " DIVIDER " after*.csv`");
    for (int i = 0; i < (int)operands->count; i++) {
        if (i == (divider < 0 ? 1 : divider))
            *before_count = paths->count;
        if (i != divider && !add_launches(paths, operands->items[i], problem))
            return false;
    }
    return true;
}

static bool is_table(const char *path)
{
    return has_extension(path, ".csv") || has_extension(path, ".json") || strcmp(path, "-") == 0;
}

static bool allow_outputs(const struct names *outputs, const struct names *paths,
                          struct problem *problem)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const char *output = outputs->items[i];
        if (!is_table(output) && !picture_format_of(output, &(enum picture_format){0}, problem))
            return REFUSE(problem, "\"%s\" must end in .json, .csv, .png, .svg, .pdf or .txt",
                          output);
        if (!inputs_allow_output(paths, output, problem))
            return false;
    }
    return true;
}

static bool write_output(const struct comparison *comparison, const char *path,
                         struct problem *problem)
{
    if (!is_table(path))
        return comparison_plot(comparison, path, problem);
    struct output output;
    if (!output_open(&output, path, problem))
        return false;
    (has_extension(path, ".json") ? comparison_write_json : comparison_write_csv)(output.stream,
                                                                                  comparison);
    return output_commit(&output, problem);
}

static void compare_files(const struct names *paths, size_t before_count,
                          const struct compare_rules *rules, const struct names *outputs,
                          struct problem *problem)
{
    struct result *results = inputs_read(paths, problem);
    if (!results)
        return;
    const struct launches sides[SIDES] = {
        {results, paths->items, before_count},
        {results + before_count, paths->items + before_count, paths->count - before_count},
    };
    struct comparison comparison;
    if (compare(sides, rules, &comparison, problem)) {
        if (names_find(outputs, "-") < 0)
            comparison_write(stdout, &comparison);
        for (size_t i = 0; i < outputs->count && !problem->status; i++)
            write_output(&comparison, outputs->items[i], problem);
        problem->status = status_worse(problem->status, comparison_status(&comparison));
    }
    comparison_free(&comparison);
    inputs_free(results, paths->count);
}

static void run(const void *given, const struct invocation *invocation, struct problem *problem)
{
    const struct compare_settings *settings = given;
    struct compare_rules rules = {.tolerance = settings->tolerance,
                                  .common = settings->common,
                                  .only = &settings->only,
                                  .pairs = &settings->pairs};
    struct names paths = {0};
    size_t before_count = 0;
    if (choose_ignored(&settings->ignored, rules.ignored, problem) &&
        find_launches(&invocation->operands, &paths, &before_count, problem) &&
        allow_outputs(&settings->outputs, &paths, problem))
        compare_files(&paths, before_count, &rules, &settings->outputs, problem);
    names_free(&paths);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "tell whether a sweep got slower",
    .operands = "BEFORE AFTER | BEFORE... " DIVIDER " AFTER...",
    .description =
        "Gives the ratio of the times at each size, sums it up as ranges of sizes, and lists what "
        "differs in the recorded set-ups. A size is slower if the change exceeds both the "
        "tolerance and the noise; then the exit status is 1. It is 0 only if nothing is slower, "
        "and 3 if the noise leaves that open, if something was not compared, or if a run is not "
        "whole.\n"
        "A side is a result file, the output of NetPIPE, OSU, IMB or perftest, several launches, "
        "or a folder "
        "of .csv files. With several launches the noise is the spread between them, which a single "
        "launch cannot show, and one odd launch is left out.",
    .examples = "pipesweep compare before.csv after.csv\n"
                "# several launches a side, and a picture\n"
                "pipesweep compare old-*.csv " DIVIDER " new-*.csv -o ratio.png\n"
                "# two variants from one run\n"
                "pipesweep compare all.csv all.csv --pair mpi:send/mpi:ssend",
    .options = options,
    .settings_bytes = sizeof(struct compare_settings),
    .run = run,
};
