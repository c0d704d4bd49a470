/* pipesweep plot: pictures of result files. */
#include "plot/plot.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "measure/ladder.h"

struct plot_settings {
    const char *output;
    const char *title;
    const char *show;
    const char *sizes;
    int against;
    struct names labels;
    struct names only;
    bool linear;
};

#define FIELD(name) .offset = offsetof(struct plot_settings, name)

static const struct option_spec options[] = {
    {"output", OPTION_PATH, FIELD(output), "FILE",
     "the picture: .png, .svg, .pdf or .txt. Without it: text on the terminal", .letter = 'o'},
    {"against", OPTION_CHOICE, FIELD(against), PLOT_AXES,
     "the horizontal axis. date gives a trend, also of acceptance folders, and time gives "
     "NetPIPE's signature graph",
     "size"},
    {"sizes", OPTION_TEXT, FIELD(sizes), "LIST",
     .help = "against ranks or date: the sizes, a panel each. Without it: those nearest to 8 and "
             "1M"},
    {"show", OPTION_TEXT, FIELD(show), PLOT_MEASURES,
     .help = "the panels, as a list: the time, the two rates, the mean time over ranks, the bus "
             "bandwidth, the overlap. Without it: those that suit the curves"},
    {"only", OPTION_LIST, FIELD(only), "WORDS",
     .help = "draw only the curves that have all these words, as in mpi:send or 'stream ranks=4'; "
             "may be given several times"},
    {"linear", OPTION_FLAG, FIELD(linear), .help = "put rates on a linear axis"},
    {"title", OPTION_TEXT, FIELD(title), "TEXT",
     .help = "the heading. Without it: what the curves have in common"},
    {"label", OPTION_LIST, FIELD(labels), "TEXT",
     .help = "a side's name in the key; give it once for each side. Without it: the sweep's "
             "--label, or the name of the file or folder"},
    {0},
};

static bool choose_measures(const char *list, struct plot_request *request, struct problem *problem)
{
    struct names known = names_split(PLOT_MEASURES, "|");
    struct names wanted = list ? names_split(list, ",") : (struct names){0};
    bool chosen = wanted.count <= known.count || REFUSE(problem, "too many panels");
    for (size_t i = 0; i < wanted.count && chosen; i++) {
        int index = 0;
        chosen = names_choose(&known, "panel", wanted.items[i], &index, problem) &&
                 (request->against != AGAINST_TIME || index != MEASURE_TIME ||
                  REFUSE(problem, "the time cannot be drawn against itself; choose a rate"));
        request->measures[request->measure_count++] = index;
    }
    if (!chosen)
        problem_prefix(problem, "--show");
    names_free(&known);
    names_free(&wanted);
    return chosen;
}

static bool choose_sizes(const struct plot_settings *settings, struct sizes *sizes,
                         struct problem *problem)
{
    if (!settings->sizes)
        return true;
    if (!plot_has_size_panels(settings->against))
        return REFUSE(problem, "--sizes goes with --against ranks or --against date");
    if (sizes_parse(sizes, (struct ladder){.powers_only = true}, settings->sizes, problem))
        return true;
    problem_prefix(problem, "--sizes");
    return false;
}

static struct plot_side side_of(const struct inputs *inputs, const struct input_side *side)
{
    return (struct plot_side){.results = inputs->results + side->first,
                              .paths = inputs->paths.items + side->first,
                              .count = side->count};
}

/* Operands that would each give a single point, such as one night's file, make one line. */
static void join_single_points(struct inputs *inputs, enum plot_axis against)
{
    bool joined = !inputs->divided;
    for (size_t i = 0; i < inputs->side_count && joined; i++) {
        struct plot_side side = side_of(inputs, &inputs->sides[i]);
        joined = !plot_side_spans(&side, against);
    }
    if (joined) {
        inputs->sides[0].count = inputs->paths.count;
        inputs->sides[0].operand_count = inputs->side_count;
        inputs->side_count = 1;
    }
}

static char *name_by_path(const struct input_side *side, bool whole)
{
    const char *path = side->operand;
    const char *name = whole || !*basename(path) ? path : basename(path);
    return side->operand_count > 1 ? text_format("%s and %zu more", name, side->operand_count - 1)
                                   : text_copy(name);
}

/* A side goes by its label or its name; by its whole path if another goes by the same. */
static struct names name_sides(const struct inputs *inputs, const struct names *labels,
                               struct plot_side *sides)
{
    struct names brief = {0};
    for (size_t i = 0; i < inputs->side_count; i++) {
        const char *label =
            labels->count ? labels->items[i] : plot_shared_note(&sides[i], 1, "label");
        sides[i].labelled = label && *label;
        *APPEND(brief.items, brief.count) =
            sides[i].labelled ? text_copy(label) : name_by_path(&inputs->sides[i], false);
    }
    struct names names = {0};
    for (size_t i = 0; i < brief.count; i++) {
        bool shared = false;
        for (size_t j = 0; j < brief.count && !shared; j++)
            shared = j != i && strcmp(brief.items[j], brief.items[i]) == 0;
        char *path = name_by_path(&inputs->sides[i], true);
        char *name = shared && sides[i].labelled ? text_format("%s (%s)", brief.items[i], path)
                                                 : text_copy(shared ? path : brief.items[i]);
        sides[i].name = *APPEND(names.items, names.count) = name;
        free(path);
    }
    names_free(&brief);
    return names;
}

static void plot_inputs(struct inputs *inputs, const struct names *labels,
                        struct plot_request request, struct problem *problem)
{
    join_single_points(inputs, request.against);
    if (labels->count > 0 && labels->count != inputs->side_count) {
        problem_set(problem, STATUS_USAGE, "--label: give one for each side (%zu), not %zu",
                    inputs->side_count, labels->count);
        return;
    }
    struct plot_side *sides = allocate(inputs->side_count, sizeof *sides);
    for (size_t i = 0; i < inputs->side_count; i++)
        sides[i] = side_of(inputs, &inputs->sides[i]);
    struct names names = name_sides(inputs, labels, sides);
    request.sides = sides;
    request.side_count = inputs->side_count;
    plot_results(&request, problem);
    names_free(&names);
    free(sides);
}

static void run(const void *given, const struct invocation *invocation, struct problem *problem)
{
    const struct plot_settings *settings = given;
    struct plot_request request = {.against = settings->against,
                                   .only = &settings->only,
                                   .heading = settings->title,
                                   .linear = settings->linear,
                                   .path = settings->output};
    struct sizes sizes = {0};
    struct inputs inputs = {0};
    if (invocation->operands.count == 0) {
        problem_set(problem, STATUS_USAGE, "name a result file, as in: pipesweep plot mpi.csv");
    } else if (choose_measures(settings->show, &request, problem) &&
               choose_sizes(settings, &sizes, problem) &&
               inputs_find(&invocation->operands, request.against == AGAINST_DATE, &inputs,
                           problem) &&
               inputs_allow_output(&inputs.paths, settings->output, problem) &&
               inputs_read(&inputs, problem)) {
        request.sizes = sizes.bytes;
        request.size_count = sizes.count;
        plot_inputs(&inputs, &settings->labels, request, problem);
    }
    inputs_free(&inputs);
    free(sizes.bytes);
}

const struct command plot_command = {
    .name = "plot",
    .summary = "draw times and rates against size, ranks or date",
    .operands = "SIDE... | FILE... " DIVIDER " FILE...",
    .description =
        "Draws the curves of all the sides over each other, on logarithmic axes. A side is a "
        "result file, the output of another tool that import reads, a folder of .csv files, or "
        "the files between two `" DIVIDER "`. Its launches are merged: the line is their median, "
        "and the band their range. The band of a single launch is its 95% interval.\n"
        "Against ranks or date, files that would each give a single point make one side. Points "
        "that are not timings are left out, and a run that did not finish is marked. Needs "
        "gnuplot, and no launcher.",
    .examples = "pipesweep plot mpi.csv\n"
                "pipesweep plot before.csv after.csv -o curves.png\n"
                "# several launches a side\n"
                "pipesweep plot old-*.csv " DIVIDER " new-*.csv -o curves.png\n"
                "# throughput alone, as NetPIPE's plots show it\n"
                "pipesweep plot mpi.csv --show throughput --linear -o rate.pdf\n"
                "# how collectives scale\n"
                "pipesweep plot scaling.csv --against ranks --sizes 8,64K -o scaling.png\n"
                "# a folder of nightly results, or of acceptances\n"
                "pipesweep plot nightly --against date -o trend.png",
    .options = options,
    .settings_bytes = sizeof(struct plot_settings),
    .run = run,
};
