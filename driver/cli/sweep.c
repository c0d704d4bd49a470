/* pipesweep sweep: time and rate against message size. */
#include "cli/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/output.h"
#include "base/units.h"
#include "cli/command.h"
#include "cluster/adapters/carriers.h"
#include "cluster/contention.h"
#include "cluster/watchdog.h"

/* For each curve. */
#define DEFAULT_BUDGET_S 1.6
#define QUICK_BUDGET_S 0.06

#define FIELD(name) .offset = offsetof(struct sweep_settings, name)

static const struct option_spec options[] = {
    {"output", OPTION_PATH, FIELD(output), "FILE",
     "write the CSV here, or JSON if the name ends in .json; - puts the CSV on standard output in "
     "place of the table",
     .letter = 'o', .heading = "Output"},
    {"format", OPTION_CHOICE, FIELD(format), "csv|netpipe",
     "of the file; netpipe writes NetPIPE 3.7's three columns, to np.out unless -o is given",
     .fallback = "csv"},
    {"label", OPTION_TEXT, FIELD(label), "TEXT", .help = "a name for this run, which plots show"},
    {"quiet", OPTION_FLAG, FIELD(quiet), .help = "show no progress", .letter = 'q'},

    {"sizes", OPTION_TEXT, FIELD(sizes), "LIST",
     "sizes such as 8,4K,1M, or a range of the ladder such as 1:4M; K, M and G are powers of 1024. "
     "Without it: NetPIPE's 124 sizes from 1 B to 8 MiB, or the module's own range",
     .heading = "Sizes"},
    {"quick", OPTION_FLAG, FIELD(quick),
     .help = "powers of two from 1 B to 4 MiB, on a short budget"},
    {"lower", OPTION_SIZE, FIELD(lower), "SIZE", "start the ladder at this size, as NetPIPE does",
     .letter = 'l', .minimum = 1},
    {"upper", OPTION_SIZE, FIELD(upper), "SIZE", "end the ladder at this size", .letter = 'u',
     .minimum = 1},
    {"perturbation", OPTION_SIZE, FIELD(perturbation), "BYTES",
     "also measure this much below and above each rung of the ladder", "3", .letter = 'p',
     .maximum = MIB},

    {"pattern", OPTION_TEXT, FIELD(patterns), PATTERN_CHOICES,
     "what one operation is; a list gives a curve each. Without it: the variant's first",
     .heading = "What is measured"},
    {"buffers", OPTION_TEXT, FIELD(buffers), BUFFERS_CHOICES,
     .help = "send the bytes just received (as NetPIPE does), one unchanged buffer (as OSU and IMB "
             "do), or walk a pool larger than the cache; a list gives a curve each. Without it: "
             "bounce for pingpong, else reuse"},
    {"memory", OPTION_TEXT, FIELD(memory), "KIND",
     "where the buffers are: host, cuda, or one for each end, as in host-to-cuda and cuda-to-host; "
     "a list gives a curve each",
     .fallback = "host"},
    {"ranks", OPTION_TEXT, FIELD(ranks), "N[,N]",
     .help = "a curve for each of these numbers of ranks: the job's first ranks, or its first "
             "pairs. Without it: all"},
    {"adapter", OPTION_TEXT, FIELD(adapters), "NAME[,NAME]",
     .help = "hold every rank to these network adapters, such as mlx5_1, cxi0 or eth1. Without it: "
             "the MPI library chooses"},
    {"window", OPTION_COUNT, FIELD(window), "N", "the most messages in flight in stream and bidir",
     "64", .minimum = 1, .maximum = BURST_MAX},
    {"window-bytes", OPTION_SIZE, FIELD(window_bytes), "SIZE",
     "the most bytes in flight, but at least two messages. Unless it is given, a long delay can "
     "raise it, up to 256M",
     .fallback = "16M"},
    {"offset", OPTION_TEXT, FIELD(offsets), "SEND[,RECEIVE]",
     "move the buffers this many bytes off their alignment", "0", .letter = 'O'},
    {"tail", OPTION_FLAG, FIELD(sampling.tail),
     .help = "also time operations one by one, for the 99th percentile"},
    {"overlap", OPTION_FLAG, FIELD(overlap),
     .help = "also measure how much of a non-blocking operation's time hides behind computation. "
             "For a send, the default is then --pattern stream --window 1"},
    {"verify", OPTION_FLAG, FIELD(sampling.verify),
     .help = "check the delivery of every operation, not only of one per size; the times are then "
             "not timings",
     .letter = 'i'},

    {"precision", OPTION_PERCENT, FIELD(sampling.precision), "PERCENT",
     "stop once every 95% interval is within this much of its median, either way", "5%",
     .heading = "Sampling"},
    {"budget", OPTION_SECONDS, FIELD(sampling.budget_s), "SECONDS",
     .help = "stop after this long, but not before six rounds. Without it: 1.6 for each curve, or "
             "0.06 with --quick"},
    {"samples", OPTION_COUNT, FIELD(sampling.samples), "N",
     "take exactly this many samples of each point", .minimum = 1, .maximum = 1000000000},
    {"repeats", OPTION_COUNT, FIELD(sampling.repeats), "N",
     "operations in a sample. Without it: chosen by time", .letter = 'n', .minimum = 1,
     .maximum = 1000000000000},
    {"seed", OPTION_COUNT, FIELD(sampling.seed), "N",
     "of the order of samples, and of modules that draw lots", .fallback = "1"},

    {"timeout", OPTION_SECONDS, FIELD(timeout_s), "SECONDS",
     "end the run after this long without progress", "60", .heading = "Safety"},
    {"oversubscribe", OPTION_FLAG, FIELD(sampling.oversubscribe),
     .help = "run even if ranks have to share cores or GPUs"},

    {"prepost", OPTION_FLAG, FIELD(netpipe.prepost), .help = "mpi:prepost", .letter = 'a',
     .heading = "NetPIPE's switches, and what they stand for"},
    {"burst", OPTION_FLAG, FIELD(netpipe.burst), .help = "mpi:burst", .letter = 'B'},
    {"ssend", OPTION_FLAG, FIELD(netpipe.ssend), .help = "mpi:ssend", .letter = 'S'},
    {"anysource", OPTION_FLAG, FIELD(netpipe.anysource), .help = "mpi:anysource", .letter = 'z'},
    {"get", OPTION_FLAG, FIELD(netpipe.get), .help = "rma:get-fence", .letter = 'g'},
    {"no-fence", OPTION_FLAG, FIELD(netpipe.no_fence),
     .help = "rma:put-nofence, or with -g rma:get-nofence", .letter = 'f'},
    {"stream", OPTION_FLAG, FIELD(netpipe.stream), .help = "--pattern stream", .letter = 's'},
    {"bidir", OPTION_FLAG, FIELD(netpipe.bidir), .help = "--pattern bidir", .letter = '2'},
    {"cold", OPTION_FLAG, FIELD(netpipe.cold), .help = "--buffers cold", .letter = 'I'},
    {0},
};

static void more_options(struct option_table *table)
{
    module_options_append(table, offsetof(struct sweep_settings, module_options));
}

static struct sampling choose_sampling(const struct sweep_settings *settings,
                                       const struct plan *plan)
{
    struct sampling sampling = settings->sampling;
    if (sampling.budget_s == 0)
        sampling.budget_s =
            (settings->quick ? QUICK_BUDGET_S : DEFAULT_BUDGET_S) * (double)plan->count;
    return sampling;
}

/* A smaller group may lie within one host, and so measure no network. */
static void describe_groups(const struct job *job, const struct plan *plan, struct notes *notes)
{
    struct names groups = {0};
    for (const struct series *series = plan->series; series < plan->series + plan->count;
         series++) {
        if (!method_pattern(&series->method)->all_ranks)
            continue;
        int hosts = 1;
        for (int rank = 0; rank < series->ranks; rank++)
            hosts = MAX(hosts, job->host_of[rank] + 1);
        char *group = text_format("%d rank%s on %d host%s", series->ranks,
                                  series->ranks > 1 ? "s" : "", hosts, hosts > 1 ? "s" : "");
        if (names_find(&groups, group) < 0)
            names_add(&groups, group);
        free(group);
    }
    char *text = names_join(&groups, " | ");
    if (groups.count)
        notes_set(notes, "groups", "%s", text);
    free(text);
    names_free(&groups);
}

static void describe(const struct job *job, const char *command, const struct matching *matching,
                     const struct plan *plan, struct sweep_output *output)
{
    const struct sweep_settings *settings = output->settings;
    struct matching used = {matching->pairs, 0};
    bool windowed = false;
    for (size_t i = 0; i < plan->count; i++) {
        const struct method *method = &plan->series[i].method;
        if (method_is_paired(method))
            used.count = MAX(used.count, (size_t)plan->series[i].copies);
        windowed |= method_pattern(method)->windowed;
    }
    if (settings->label)
        notes_set(&output->notes, "label", "%s", settings->label);
    job_describe(job, command, used.count ? &used : NULL, &output->notes);
    if (settings->ranks)
        describe_groups(job, plan, &output->notes);
    notes_set(&output->notes, "precision", "%g%%", 100 * settings->sampling.precision);
    notes_set(&output->notes, "seed", "%" PRIu64, settings->sampling.seed);
    if (windowed)
        notes_set(&output->notes, "window-bytes", "%s", format_size(settings->window_bytes).text);
}

static void describe_modules(const struct sweep *sweep, struct notes *notes)
{
    struct names lines = {0};
    for (size_t i = 0; i < sweep->track_count; i++) {
        const struct lane *lane = &sweep->tracks[i].lane;
        if (!sweep->tracks[i].playing || !lane->module->Describe)
            continue;
        char *line = text_format("%s %s", lane->module->name, lane->module->Describe(lane->state));
        if (names_find(&lines, line) < 0)
            names_add(&lines, line);
        free(line);
    }
    char *text = names_join(&lines, " | ");
    if (lines.count)
        notes_set(notes, "transport", "%s", text);
    free(text);
    names_free(&lines);
}

/* What this rank's samples have exchanged with another host. A group's share is not known. */
static double least_bytes_abroad(const struct sweep *sweep)
{
    const int *host_of = sweep->job->host_of;
    double bytes = 0;
    for (size_t i = 0; i < sweep->trial_count; i++) {
        const struct trial *trial = &sweep->trials[i];
        int peer = trial->track->lane.config.peer;
        if (trial->track->playing && peer != MPI_PROC_NULL &&
            host_of[peer] != host_of[sweep->job->control.rank])
            bytes += (double)trial->bytes * (double)trial_window(trial) * (double)trial->repeats *
                     (double)trial->sample_count;
    }
    return bytes;
}

static void measure_and_count(struct sweep *sweep, struct sweep_output *output,
                              struct problem *problem)
{
    struct adapters before = carriers_begin(sweep->job);
    struct contention contention = contention_read();
    sweep_measure(sweep, problem);
    struct notes notes = {0};
    bool working = false;
    for (size_t i = 0; i < sweep->track_count; i++)
        working |= sweep->tracks[i].playing;
    contention_note(sweep->job, contention, working, &notes);
    carriers_end(sweep->job, &before, least_bytes_abroad(sweep), output->settings->adapters,
                 &notes);
    /* Until now, the watchdog may have been reading the output's notes. */
    watchdog_on_danger(NULL, NULL);
    notes_set_all(&output->notes, &notes);
    notes_free(&notes);
}

static void measure(const struct job *job, const char *command, const struct matching *matching,
                    const struct plan *plan, const struct sweep_settings *settings,
                    struct problem *problem)
{
    bool reporter = job->control.rank == 0;
    struct sweep_output output = {.settings = settings};
    describe(job, command, matching, plan, &output);

    struct sweep sweep;
    if (sweep_open(&sweep, job, matching, plan->series, plan->count,
                   choose_sampling(settings, plan), problem)) {
        for (size_t i = 0; reporter && i < plan->skipped.count; i++)
            notify("skipping %s", plan->skipped.items[i]);
        for (size_t i = 0; reporter && i < plan->remarks.count; i++)
            notify("%s", plan->remarks.items[i]);
        describe_modules(&sweep, &output.notes);
        notes_set_all(&output.notes, &sweep.devices);
        sweep.progress.shown = reporter && !settings->quiet;
        if (reporter)
            sweep_output_attach(&output, &sweep);
        measure_and_count(&sweep, &output, problem);
        if (reporter)
            sweep_output_finish(&output, problem);
        job_await_reporter(job, problem);
    }
    sweep_close(&sweep);
    notes_free(&output.notes);
}

static bool check_output(const struct job *job, const struct sweep_settings *settings,
                         const struct plan *plan, struct problem *problem)
{
    if (settings->sampling.tail && settings->sampling.verify)
        return REFUSE(problem, "--tail needs timings, and --verify takes none");
    if (settings->overlap && settings->sampling.verify)
        return REFUSE(problem, "--overlap needs timings, and --verify takes none");
    if (settings->format == FORMAT_NETPIPE && settings->sampling.verify)
        return REFUSE(problem, "--format netpipe cannot mark the times of --verify as not timings");
    if (settings->format == FORMAT_NETPIPE && plan->count > 1)
        return REFUSE(problem, "--format netpipe holds one curve, and this run has %zu",
                      plan->count);
    return job->control.rank != 0 || !settings->output || output_probe(settings->output, problem);
}

/* Refuses to measure another adapter than was asked for. */
static bool check_adapters(const struct job *job, struct sweep_settings *settings,
                           struct problem *problem)
{
    const struct adapters *adapters = &job->adapters;
    if (!settings->adapters)
        return true;
    const char *host = job_host(job, job->control.rank);
    for (const struct adapter *at = adapters->items; at < adapters->items + adapters->count; at++) {
        if (at->wanted && at->down)
            return FAIL(problem, STATUS_INCOMPLETE, "--adapter: %s on %s is down", at->name, host);
        if (at->wanted && adapters->users_variable && at != adapters->own)
            return REFUSE(problem,
                          "--adapter: %s is set on %s, and does not name just %s; unset it, or "
                          "leave --adapter out",
                          adapters->users_variable, host, at->name);
    }
    if (adapters->own && *adapters->own->interface)
        settings->interface = adapters->own->interface;
    return true;
}

static void run(const void *untyped, const struct invocation *invocation, struct problem *problem)
{
    struct sweep_settings settings = *(const struct sweep_settings *)untyped;
    char *command = invocation_text(invocation);
    struct job job;
    struct plan plan = {0};
    struct names operands = {0};
    netpipe_translate(&settings, &invocation->operands, &operands, problem);
    if (job_start(&job,
                  &(struct launch){command, settings.timeout_s, settings.memory, settings.adapters},
                  problem)) {
        struct matching matching = pairs_match(job.host_of, job.control.ranks);
        if (check_adapters(&job, &settings, problem) &&
            plan_create(&plan, &settings, &operands, invocation, job.control.ranks,
                        (int)matching.count, problem))
            check_output(&job, &settings, &plan, problem);
        if (control_agree(&job.control, problem) &&
            job_place(&job, true, settings.sampling.oversubscribe, problem))
            measure(&job, command, &matching, &plan, &settings, problem);
        free(matching.pairs);
    }
    job_finish(&job, problem);
    plan_free(&plan);
    names_free(&operands);
    free(command);
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "measure time and rate across message sizes",
    .operands = "[all | MODULE[:VARIANT]...]",
    .description =
        "Measures each MODULE across message sizes, and prints a table and a summary. MODULE runs "
        "its first variant, MODULE:VARIANT one, and MODULE:all each; the default is mpi. `all` is "
        "every module's first variant and the main collectives. Curves "
        "of one run take turns, so they see the same conditions.\n"
        "With more than two ranks, all pairs run at once, across hosts where there are several. "
        "`pipesweep modules` lists the modules. A list of values for a module's option gives a "
        "curve each.",
    .examples =
        "mpiexec -n 2 pipesweep sweep mpi -o mpi.csv\n"
        "# what OSU's osu_latency and osu_bw measure\n"
        "mpiexec -n 2 pipesweep sweep mpi --quick --buffers reuse --pattern pingpong,stream\n"
        "# every variant at three sizes, with tails\n"
        "mpiexec -n 2 pipesweep sweep mpi:all --sizes 8,4K,1M --tail\n"
        "# how allreduce scales\n"
        "mpiexec -n 8 pipesweep sweep collective:allreduce --ranks 2,4,8 --quick",
    .launched = true,
    .options = options,
    .more_options = more_options,
    .settings_bytes = sizeof(struct sweep_settings),
    .run = run,
};
