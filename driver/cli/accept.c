/* pipesweep accept: pass the cluster, or name the culprit. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "accept/crew.h"
#include "accept/roll/roll.h"
#include "accept/session.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/criteria.h"
#include "cli/sweep.h"
#include "cluster/memory/devices.h"
#include "cluster/watchdog.h"

#define MODULE_NAME "mpi"
/* What reading and judging a long soak test's links may take, beyond the timeout. */
#define READING_S_A_BYTE 1e-6

#define FIELD(name) .offset = offsetof(struct request, name)

static const struct option_spec options[] = {
    {"output", OPTION_PATH, FIELD(folder), "DIR",
     "the folder for the results, which must be new or empty. Without it: accept-DATE-TIME",
     .letter = 'o', .heading = "Output"},
    {"resume", OPTION_FLAG, FIELD(resume),
     .help = "continue the run in the folder, with its settings; a dead host can be left out of "
             "the launch"},
    {"quiet", OPTION_FLAG, FIELD(quiet), .help = "show no progress", .letter = 'q'},

    {"screen", OPTION_FLAG, FIELD(screen),
     .help = "only look for bad hosts, in at most 8 rounds plus retests; with --routes also for "
             "bad cables, in a few more",
     .heading = "What is measured"},
    {"host", OPTION_TEXT, FIELD(host), "NAME", .help = "only this host, against a few others"},
    {"duration", OPTION_SECONDS, FIELD(duration_s), "TIME",
     .help = "repeat for this long, such as 30m, and report what was bad at any time"},
    {"adapter", OPTION_TEXT, FIELD(adapters), "NAME[,NAME]",
     .help = "the adapters to use and judge, with a rank on each host for each. Without it: all of "
             "a host's fastest kind"},
    {"memory", OPTION_TEXT, FIELD(memory), "KIND",
     "where the buffers are: host, cuda, or one for senders and one for receivers, as in "
     "host-to-cuda and cuda-to-host",
     .fallback = "host"},
    {"per-rank", OPTION_FLAG, FIELD(per_rank),
     .help = "make every rank an endpoint, not one rank of each host"},
    {"sizes", OPTION_TEXT, FIELD(sizes), "LIST",
     .help = "latency is measured up to 8 B and bandwidth above. Without it: 8,1M,4M, and every "
             "size in --limits"},
    {"repeats", OPTION_COUNT, FIELD(repeats), "N",
     "operations in a sample. Without it: chosen by time", .letter = 'n', .minimum = 1,
     .maximum = 1000000000},
    {"samples", OPTION_COUNT, FIELD(samples), "N",
     "a reading is the median of this many samples. Without it: 3, but 1 for a bandwidth beside "
     "other pairs",
     .minimum = 1, .maximum = 1000000},

    {"timeout", OPTION_SECONDS, FIELD(timeout_s), "SECONDS",
     "end the run after this long without progress", "60", .heading = "Safety"},
    {"oversubscribe", OPTION_FLAG, FIELD(oversubscribe),
     .help = "run even if ranks have to share GPUs or, with --per-rank, cores"},
    {0},
};

static void more_options(struct option_table *table)
{
    criteria_options_append(table, offsetof(struct request, criteria));
}

/* The lists of hosts and bindings would each be a cell too long for a spreadsheet. */
static void record_setup(struct session *session, const struct notes *notes)
{
    struct notes *setup = &session->acceptance.run.setup;
    bool unmeasured = session->acceptance.run.rows == 0;
    if (session->resumed) {
        const char *before = notes_get(setup, "resumed");
        notes_set(setup, "resumed", "%.4000s%s%s on %s ranks", before ? before : "",
                  before ? " | " : "", notes_get(notes, "date"), notes_get(notes, "ranks"));
    }
    for (const struct note *note = notes->items; note < notes->items + notes->count; note++)
        if (strcmp(note->key, "hosts") != 0 && strlen(note->value) < 8000 &&
            (!session->resumed || (unmeasured && !notes_get(setup, note->key))))
            notes_set(setup, note->key, "%s", note->value);
}

static void measure(const struct members *members, struct session *session,
                    const struct workload *workload, struct problem *problem)
{
    struct crew crew;
    bool ready = crew_open(&crew, members, workload, problem);
    if (ready && members->job->control.rank != 0) {
        crew_serve(&crew);
    } else if (ready) {
        if (journal_open(session, &crew, problem)) {
            session_lead(session, problem);
            journal_close(session, problem);
        }
        crew_dismiss(&crew);
    }
    crew_close(&crew);
}

/* `path` is a folder, a bare table or NULL. */
static double reading_s(const char *path)
{
    if (!path)
        return 0;
    char *links = is_folder(path) ? folder_file(path, LINKS_FILE) : text_copy(path);
    struct stat file;
    double bytes = stat(links, &file) == 0 ? (double)file.st_size : 0;
    free(links);
    return READING_S_A_BYTE * bytes;
}

static void allow_for_reading(const struct job *job, const struct request *request)
{
    bool reader = job->control.rank == 0;
    watchdog_doing("reading the criteria and the folder");
    watchdog_waiting(0, !reader);
    double expected_s =
        reader ? reading_s(request->folder) + reading_s(request->criteria.baseline) : 0;
    control_broadcast(&job->control, &expected_s, sizeof expected_s, 0);
    watchdog_waiting(expected_s, !reader);
}

static bool open_devices(const struct members *members, const struct request *request,
                         struct residence memory, struct notes *notes, struct problem *problem)
{
    enum memory_use uses[MEMORY_KINDS] = {0};
    uses[memory.kinds[0]] = uses[memory.kinds[1]] = members->member ? MEMORY_SENT : MEMORY_UNUSED;
    return residence_is_host(memory) ||
           devices_open(members->job, uses, request->oversubscribe, notes, problem);
}

static void accept_cluster(const struct members *members, const char *command,
                           const struct request *request, struct residence memory,
                           struct problem *problem)
{
    const struct job *job = members->job;
    struct stock **stocks = members->member ? members_take_stock(members, false) : NULL;
    struct notes notes = {0};
    job_describe(job, command, NULL, &notes);
    struct workload workload = {find_module(MODULE_NAME, problem), memory,
                                .timeout_s = request->timeout_s};
    struct session session = {0};
    bool opened = open_devices(members, request, memory, &notes, problem);
    allow_for_reading(job, request);
    if (opened && job->control.rank == 0 &&
        session_prepare(&session, stocks, request, &workload, problem))
        record_setup(&session, &notes);
    notes_free(&notes);
    stocks_free(stocks);
    if (control_agree(&job->control, problem))
        measure(members, &session, &workload, problem);
    session_free(&session);
}

static void run(const void *untyped, const struct invocation *invocation, struct problem *problem)
{
    const struct request *request = untyped;
    struct residence memory = {0};
    if (invocation->operands.count > 0)
        problem_set(problem, STATUS_USAGE, "accept takes no \"%s\"; name the folder with -o",
                    invocation->operands.items[0]);
    else if (residence_parse(request->memory, &memory, problem))
        criteria_options_check(&request->criteria, invocation, problem);
    char *command = invocation_text(invocation);
    struct job job;
    struct launch launch = {command,
                            request->timeout_s,
                            request->memory,
                            request->adapters,
                            !request->per_rank,
                            roll_call,
                            request};
    if (job_start(&job, &launch, problem)) {
        struct members members;
        members_open(&members, &job, request->per_rank);
        /* A host's adapters must be judged even if it has fewer cores. */
        bool may_share = request->oversubscribe || !request->per_rank;
        if (job_place(&job, members.member, may_share, problem)) {
            members.control.crowded = job.control.crowded;
            accept_cluster(&members, command, request, memory, problem);
        }
        members_close(&members);
    }
    job_finish(&job, problem);
    free(command);
}

const struct command accept_command = {
    .name = "accept",
    .summary = "measure every pair of hosts, and pass the cluster or name the culprit",
    .operands = "",
    .description =
        "Measures latency, and bandwidth in each direction, between every pair of hosts in "
        "parallel rounds, with one rank for each adapter of a host. It retests suspects on a quiet "
        "fabric, loads "
        "the uplinks of each leaf and pod, and names the smallest explanation: a host, a link, a "
        "cable, a switch, the group of hosts behind one, or the fabric.\n"
        "The folder gets links.csv round by round, and then findings.csv, drain.txt, verdict.json "
        "and "
        "report.html. Exits with 0 for a pass, 1 for a failure, and 3 if something was not "
        "measured.",
    .examples =
        "# inside a Slurm job, with a task for each adapter of a node\n"
        "export SLURM_MPI_TYPE=\"$(pipesweep --srun-mpi)\"\n"
        "srun pipesweep accept --line-rate 100Gb/s -o accept-01\n"
        "# on InfiniBand, down to the cable\n"
        "srun pipesweep accept --topology ibnetdiscover.txt --routes fts.txt\n"
        "# after an upgrade\n"
        "srun pipesweep accept --baseline accept-01 -o accept-02\n"
        "# a node that is back from repair\n"
        "srun -N 8 -w 'n[040-047]' pipesweep accept --host n042 --baseline accept-01 -o n042",
    .launched = true,
    .options = options,
    .more_options = more_options,
    .settings_bytes = sizeof(struct request),
    .run = run,
};
