/* pipesweep import: another tool's output as one of our result files. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "import/result_read.h"
#include "measure/method.h"

struct import_settings {
    const char *output;
    const char *label;
    const char *module;
    const char *options;
    int pattern;
    int buffers;
    uint64_t window;
    uint64_t ranks;
};

#define FIELD(name) .offset = offsetof(struct import_settings, name)

static const struct option_spec options[] = {
    {"output", OPTION_PATH, FIELD(output), "FILE",
     "write the CSV here, or JSON if the name ends in .json", "-", .letter = 'o'},
    {"label", OPTION_TEXT, FIELD(label), "TEXT", .help = "a name for this run, which plots show"},
    {"module", OPTION_TEXT, FIELD(module), "MODULE[:VARIANT]",
     "what moved the bytes, such as mpi:send or tcp", .heading = "What the file does not say"},
    {"options", OPTION_TEXT, FIELD(options), "TEXT",
     .help = "the module's settings, as name=value"},
    {"pattern", OPTION_CHOICE, FIELD(pattern), PATTERN_CHOICES,
     .help = "stream for NetPIPE's -s, and bidir for its -2"},
    {"buffers", OPTION_CHOICE, FIELD(buffers), BUFFERS_CHOICES, .help = "cold for NetPIPE's -I"},
    {"window", OPTION_COUNT, FIELD(window), "N", "the messages in flight", .minimum = 1},
    {"ranks", OPTION_COUNT, FIELD(ranks), "N", "the ranks that took part", .minimum = 1},
    {0},
};

static char *choice_text(const char *choices, int index)
{
    struct names names = names_split(choices, "|");
    char *text = index < 0 ? NULL : text_copy(names.items[index]);
    names_free(&names);
    return text;
}

/* NULL for what the user did not give. The caller frees the texts. */
static void given_keys(const struct import_settings *settings, char *keys[KEY_COUNT])
{
    const char *module = settings->module;
    const char *colon = module ? strchr(module, ':') : NULL;
    keys[KEY_MODULE] = module ? text_format("%.*s", (int)strcspn(module, ":"), module) : NULL;
    keys[KEY_VARIANT] = colon ? text_copy(colon + 1) : NULL;
    keys[KEY_OPTIONS] = settings->options ? text_copy(settings->options) : NULL;
    keys[KEY_PATTERN] = choice_text(PATTERN_CHOICES, settings->pattern);
    keys[KEY_BUFFERS] = choice_text(BUFFERS_CHOICES, settings->buffers);
    keys[KEY_WINDOW] = settings->window ? text_format("%" PRIu64, settings->window) : NULL;
    keys[KEY_RANKS] = settings->ranks ? text_format("%" PRIu64, settings->ranks) : NULL;
}

static void import_file(const struct import_settings *settings, const char *path,
                        struct problem *problem)
{
    char *keys[KEY_COUNT];
    given_keys(settings, keys);
    struct result result = {0};
    struct output output;
    if (result_import(path, (const char *const *)keys, &result, problem) &&
        output_open(&output, settings->output, problem)) {
        char *shortfall = result_shortfall(&result);
        if (shortfall)
            notify("%s %s", path, shortfall);
        free(shortfall);
        if (settings->label)
            notes_set(&result.notes, "label", "%s", settings->label);
        result_writer_for(settings->output)(output.stream, &result);
        output_commit(&output, problem);
    }
    result_free(&result);
    for (int key = 0; key < KEY_COUNT; key++)
        free(keys[key]);
}

static void run(const void *given, const struct invocation *invocation, struct problem *problem)
{
    const struct import_settings *settings = given;
    const struct names *paths = &invocation->operands;
    if (paths->count != 1)
        problem_set(problem, STATUS_USAGE,
                    "name one file, as in: pipesweep import np.out -o old.csv (for several: "
                    "cat FILE... | pipesweep import -)");
    else if (inputs_allow_output(paths, settings->output, problem))
        import_file(settings, paths->items[0], problem);
}

const struct command import_command = {
    .name = "import",
    .summary = "turn NetPIPE, OSU, IMB, perftest or nccl-tests output into a result file",
    .operands = "FILE",
    .description =
        "Reads the output of NetPIPE 3.7 or 5, the OSU micro-benchmarks, the Intel MPI "
        "Benchmarks, perftest or nccl-tests, also from the middle of a job's log, and writes it in "
        "our units. Tables that have no counterpart here are named and passed over. - reads "
        "standard input.\n"
        "plot, compare and judge take such files directly; import is for keeping them, and for "
        "adding what a file does not say.",
    .examples = "pipesweep import np.out --module mpi:send -o old.csv\n"
                "# from NPtcp -s\n"
                "pipesweep import np.out --module tcp --pattern stream -o old.csv\n"
                "pipesweep import slurm-4711.out -o old.csv\n"
                "# OSU does not print the number of ranks\n"
                "pipesweep import osu_allreduce.txt --ranks 64 -o old.csv\n"
                "# one of our own results as JSON\n"
                "pipesweep import mpi.csv -o mpi.json",
    .options = options,
    .settings_bytes = sizeof(struct import_settings),
    .run = run,
};
