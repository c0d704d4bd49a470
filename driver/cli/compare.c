/* pipesweep compare: did it get slower? */
#include "compare/compare.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "plot/gnuplot.h"

struct compare_settings {
    double tolerance;
    bool common;
    const char *title;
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
    {"title", OPTION_TEXT, FIELD(title), "TEXT",
     .help = "the plot's heading. Without it: what the curves have in common"},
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

static bool find_sides(const struct names *operands, struct inputs *inputs, struct problem *problem)
{
    return inputs_find(operands, false, inputs, problem) &&
           (inputs->side_count == SIDES ||
            REFUSE(problem, "name the two sides, as in `compare before.csv after.csv`, or for "
                            "several launches `compare before*.csv " DIVIDER " after*.csv`"));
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

static bool write_output(const struct comparison *comparison, const char *path, const char *title,
                         struct problem *problem)
{
    if (!is_table(path))
        return comparison_plot(comparison, path, title, problem);
    struct output output;
    if (!output_open(&output, path, problem))
        return false;
    (has_extension(path, ".json") ? comparison_write_json : comparison_write_csv)(output.stream,
                                                                                  comparison);
    return output_commit(&output, problem);
}

static void compare_sides(const struct inputs *inputs, const struct compare_rules *rules,
                          const struct compare_settings *settings, struct problem *problem)
{
    const struct names *outputs = &settings->outputs;
    struct launches sides[SIDES];
    for (int i = 0; i < SIDES; i++) {
        const struct input_side *side = &inputs->sides[i];
        sides[i] = (struct launches){inputs->results + side->first,
                                     inputs->paths.items + side->first, side->count};
    }
    struct comparison comparison;
    if (compare(sides, rules, &comparison, problem)) {
        if (names_find(outputs, "-") < 0)
            comparison_write(stdout, &comparison);
        for (size_t i = 0; i < outputs->count && !problem->status; i++)
            write_output(&comparison, outputs->items[i], settings->title, problem);
        problem->status = status_worse(problem->status, comparison_status(&comparison));
    }
    comparison_free(&comparison);
}

static void run(const void *given, const struct invocation *invocation, struct problem *problem)
{
    const struct compare_settings *settings = given;
    struct compare_rules rules = {.tolerance = settings->tolerance,
                                  .common = settings->common,
                                  .only = &settings->only,
                                  .pairs = &settings->pairs};
    struct inputs inputs = {0};
    if (choose_ignored(&settings->ignored, rules.ignored, problem) &&
        find_sides(&invocation->operands, &inputs, problem) &&
        allow_outputs(&settings->outputs, &inputs.paths, problem) && inputs_read(&inputs, problem))
        compare_sides(&inputs, &rules, settings, problem);
    inputs_free(&inputs);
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
        "A side is a result file, the output of NetPIPE, OSU, IMB, perftest or nccl-tests, several "
        "launches, "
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
