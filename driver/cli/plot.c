/* pipesweep plot: pictures of result files. */
#include "plot/plot.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/inputs.h"

#define PANELS "latency|throughput|messages"

struct plot_settings {
    const char *output;
    const char *title;
    const char *show;
    struct names labels;
    struct names only;
    bool linear;
};

#define FIELD(name) .offset = offsetof(struct plot_settings, name)

static const struct option_spec options[] = {
    {"output", OPTION_PATH, FIELD(output), "FILE",
     "the picture: .png, .svg, .pdf or .txt. Without it: text on the terminal", .letter = 'o'},
    {"show", OPTION_TEXT, FIELD(show), PANELS, "the panels, as a list", "latency,throughput"},
    {"only", OPTION_LIST, FIELD(only), "WORDS",
     .help = "draw only the curves that have all these words, as in mpi:send or 'stream ranks=4'; "
             "may be given several times"},
    {"linear", OPTION_FLAG, FIELD(linear), .help = "put rates on a linear axis"},
    {"title", OPTION_TEXT, FIELD(title), "TEXT",
     .help = "the heading. Without it: what the curves have in common"},
    {"label", OPTION_LIST, FIELD(labels), "TEXT",
     .help = "a file's name in the legend; give it once for each file. Without it: the sweep's "
             "--label, or the file's name"},
    {0},
};

static bool choose_panels(const char *list, struct names *panels, struct problem *problem)
{
    struct names known = names_split(PANELS, "|");
    *panels = names_split(list, ",");
    bool chosen = panels->count <= known.count || REFUSE(problem, "too many panels");
    for (size_t i = 0; i < panels->count && chosen; i++)
        chosen = names_choose(&known, "panel", panels->items[i], &(int){0}, problem);
    if (!chosen)
        problem_prefix(problem, "--show");
    names_free(&known);
    return chosen;
}

static const char *short_name(const struct result *result, const char *path)
{
    const char *label = notes_get(&result->notes, "label");
    return label && *label ? label : basename(path);
}

/* A file goes by its label or its name; by its whole path if another goes by the same. */
static struct names name_files(const struct result *results, const struct names *paths)
{
    struct names names = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const char *name = short_name(&results[i], path);
        bool shared = false;
        for (size_t j = 0; j < paths->count; j++)
            shared |= j != i && strcmp(short_name(&results[j], paths->items[j]), name) == 0;
        *APPEND(names.items, names.count) = !shared ? text_copy(name)
                                            : name == basename(path)
                                                ? text_copy(path)
                                                : text_format("%s (%s)", name, path);
    }
    return names;
}

static void plot_files(const struct plot_settings *settings, const struct names *paths,
                       struct plot_request *request, struct problem *problem)
{
    struct result *results = inputs_read(paths, problem);
    if (!results)
        return;
    for (size_t i = 0; i < settings->labels.count; i++)
        notes_set(&results[i].notes, "label", "%s", settings->labels.items[i]);
    struct names names = name_files(results, paths);
    request->results = results;
    request->names = (const char *const *)names.items;
    request->result_count = paths->count;
    plot_results(request, problem);
    names_free(&names);
    inputs_free(results, paths->count);
}

static void run(const void *given, const struct invocation *invocation, struct problem *problem)
{
    const struct plot_settings *settings = given;
    const struct names *paths = &invocation->operands;
    struct plot_request request = {.only = &settings->only,
                                   .heading = settings->title,
                                   .linear = settings->linear,
                                   .path = settings->output};
    if (paths->count == 0)
        problem_set(problem, STATUS_USAGE, "name a result file, as in: pipesweep plot mpi.csv");
    else if (settings->labels.count > 0 && settings->labels.count != paths->count)
        problem_set(problem, STATUS_USAGE, "--label: give one for each file (%zu), not %zu",
                    paths->count, settings->labels.count);
    else if (choose_panels(settings->show, &request.panels, problem) &&
             inputs_allow_output(paths, settings->output, problem))
        plot_files(settings, paths, &request, problem);
    names_free(&request.panels);
}

const struct command plot_command = {
    .name = "plot",
    .summary = "draw latency and throughput against size",
    .operands = "FILE...",
    .description =
        "Draws the curves of all the files over each other, on logarithmic axes, with a band for "
        "each median's 95% interval. Points that are not timings are left out, and a run that did "
        "not finish is marked. The output of NetPIPE, OSU and IMB is taken as it is. Needs "
        "gnuplot, and no launcher.",
    .examples = "pipesweep plot mpi.csv\n"
                "pipesweep plot before.csv after.csv -o curves.png\n"
                "# throughput alone, as NetPIPE's plots show it\n"
                "pipesweep plot mpi.csv --show throughput --linear -o rate.pdf",
    .options = options,
    .settings_bytes = sizeof(struct plot_settings),
    .run = run,
};
