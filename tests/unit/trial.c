/* Stands in for driver/accept/journal.c, which is the planner's only way to the ranks. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "modules/support/random.h"
#include "report/report.h"

#define LOAD_BYTES (256 * KIB)
/* What one direction of a load takes on real hosts. */
#define LOAD_S 0.105
#define BRIEF_LOAD_S 0.015

struct crew {
    struct paper *paper;
    const struct trial_options *options;
    struct trial *trial;
    double now_s;
    uint64_t random;
};

static void require(bool ok, const struct problem *problem)
{
    if (!ok) {
        problem_report(problem);
        abort();
    }
}

static double chance(struct crew *crew)
{
    return (double)random_below(&crew->random, 1 << 30) / (1 << 30);
}

static float disturbed(struct crew *crew, double time_us)
{
    double hiccup = chance(crew) < crew->options->hiccups ? 0.6 * chance(crew) : 0;
    return (float)(time_us * (1 + 0.01 * chance(crew) + hiccup));
}

static struct paper_flow *share(struct crew *crew, const struct round *round, int turn,
                                bool streams)
{
    struct paper_flow *flows = allocate(round->count, sizeof *flows);
    for (size_t i = 0; i < round->count; i++) {
        struct pair pair = round->pairs[i];
        flows[i] = turn ? (struct paper_flow){pair.responder, pair.initiator}
                        : (struct paper_flow){pair.initiator, pair.responder};
    }
    if (streams)
        paper_share(crew->paper, flows, round->count, crew->now_s);
    return flows;
}

/* A window of two messages or 4 MiB, or as many as keep two round trips to 5% of its time. A step
 * has a warm-up, one sample beside other pairs or three alone, and a check. */
static void measure_step(struct session *session, const struct round *round, struct reading row)
{
    struct crew *crew = session->crew;
    struct readings *readings = &session->acceptance.readings;
    double bytes = (double)readings->sizes[row.size];
    struct paper_flow *flows = share(crew, round, row.turn, bytes > LATENCY_BYTES);
    double step_us = 0;
    for (const struct paper_flow *flow = flows; flow < flows + round->count; flow++) {
        double trip_us = paper_latency_us(crew->paper, flow->src, flow->dst, crew->now_s) +
                         paper_latency_us(crew->paper, flow->dst, flow->src, crew->now_s);
        double time_us = trip_us / 2;
        double operation_us = 100;
        if (bytes > LATENCY_BYTES) {
            double message_us = bytes / flow->mb_per_s;
            double messages = fmax(fmax(2, 4 * MIB / bytes), ceil(40 * trip_us / message_us));
            time_us = message_us + 2 * trip_us / messages;
            operation_us = time_us * messages;
        }
        step_us = fmax(step_us, operation_us * (round->count > 1 ? 3 : 5));
        row.src = flow->src;
        row.dst = flow->dst;
        row.time_us = disturbed(crew, time_us);
        *APPEND(readings->rows, readings->count) = row;
    }
    crew->now_s += step_us * 1e-6;
    free(flows);
}

static void load_step(struct session *session, const struct round *round, struct reading row)
{
    struct crew *crew = session->crew;
    struct readings *readings = &session->acceptance.readings;
    struct paper_flow *flows = share(crew, round, row.turn, true);
    for (const struct paper_flow *flow = flows; flow < flows + round->count; flow++) {
        row.src = flow->src;
        row.dst = flow->dst;
        row.time_us = disturbed(crew, LOAD_BYTES / flow->mb_per_s);
        *APPEND(readings->flows, readings->flow_count) = (struct flow_reading){row, LOAD_BYTES};
    }
    crew->now_s += round->phase == PHASE_LOAD ? LOAD_S : BRIEF_LOAD_S;
    free(flows);
}

bool journal_measure(struct session *session, const struct round *round, struct problem *problem)
{
    struct crew *crew = session->crew;
    if (crew->options->most_rounds > 0 && session->rounds == crew->options->most_rounds)
        return FAIL(problem, STATUS_INCOMPLETE, "interrupted");
    crew->trial->planned_rounds +=
        round->phase == PHASE_PAIRS || round->phase == PHASE_SAMPLE || round->phase == PHASE_FILL;
    struct reading row = {
        .elapsed_s = (float)crew->now_s, .round = ++session->rounds, .phase = round->phase};
    int sizes = round->phase >= PHASE_LOAD ? 1 : session->acceptance.readings.size_count;
    for (row.size = 0; row.size < sizes; row.size++)
        for (row.turn = 0; row.turn < phase_turns(round->phase); row.turn++)
            (round->phase >= PHASE_LOAD ? load_step : measure_step)(session, round, row);
    return true;
}

void journal_pause(struct session *session, double seconds)
{
    session->crew->now_s += seconds;
}

void journal_think(struct session *session, const char *doing)
{
    (void)session, (void)doing;
}

void journal_note_failure(struct session *session)
{
    session->crew->trial->failure_noted = true;
}

double journal_elapsed_s(const struct session *session)
{
    return session->crew->now_s;
}

bool journal_take_stock(struct session *session, struct problem *problem)
{
    (void)session, (void)problem;
    return true;
}

bool journal_next_pass(struct session *session, int rail, struct problem *problem)
{
    struct readings *readings = &session->acceptance.readings;
    bool ok = acceptance_end_pass(&session->acceptance, true, problem);
    readings_next_pass(readings, readings->pass + 1, rail);
    return ok;
}

FILE *open_scratch(char path[32])
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    snprintf(path, 32, "/proc/self/fd/%d", descriptor);
    return fdopen(descriptor, "w");
}

static void read_criteria(struct acceptance *acceptance, const struct paper *paper,
                          const struct trial_options *options)
{
    char paths[2][32];
    FILE *topology = open_scratch(paths[0]);
    FILE *routes = open_scratch(paths[1]);
    if (options->topology)
        fputs(options->topology, topology);
    else if (options->file == PLANTED_ROUTES)
        paper_write_ibnetdiscover(paper, topology);
    else if (options->file != PLANTED_NO_FILE)
        paper_write_slurm(paper, topology, options->file == PLANTED_COARSE);
    if (options->file == PLANTED_ROUTES)
        paper_write_routes(paper, routes);
    fflush(NULL);
    struct criteria_options given = {
        .blocking = options->blocking && *options->blocking ? options->blocking : NULL,
        .topology = ftell(topology) > 0 ? paths[0] : NULL,
        .routes = ftell(routes) > 0 ? paths[1] : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(options->line_rates); i++)
        if (options->line_rates[i] && *options->line_rates[i])
            names_add(&given.line_rates, options->line_rates[i]);
    struct problem problem = {0};
    require(acceptance_read(acceptance, NULL, &given, &problem), &problem);
    if (options->baseline)
        baseline_copy(&acceptance->criteria.baselines[0], options->baseline);
    names_free(&given.line_rates);
    fclose(topology);
    fclose(routes);
}

void trial_run(struct trial *trial, struct paper *paper, const struct trial_options *options)
{
    *trial = (struct trial){0};
    struct crew crew = {paper, options, trial, .random = options->seed};
    struct session session = {.request = &(struct request){.quiet = true},
                              .absent = allocate(paper_hosts(paper), sizeof(bool)),
                              .crew = &crew};
    struct acceptance *acceptance = &session.acceptance;
    struct run *run = &acceptance->run;
    read_criteria(acceptance, paper, options);
    run->format = FOLDER_FORMAT_VERSION;
    run->scope = options->screen ? SCOPE_SCREEN : options->host ? SCOPE_HOST : SCOPE_ALL;
    run->focus = options->host ? text_copy(options->host) : NULL;
    run->duration_s = options->duration_s;
    run->sizes = text_copy(options->all_sizes ? "8 1M 4M" : "8 4M");
    for (int host = 0; host < paper_hosts(paper); host++)
        *APPEND(run->hosts.items, run->hosts.count) = text_format("n%d", host);
    acceptance->readings.scheduled = true;
    acceptance->readings.pass = 1;

    struct problem problem = {0};
    require(acceptance_enter_plan(acceptance, &problem), &problem);
    run->finished = session_lead(&session, &problem);
    require(acceptance_conclude(acceptance, &problem), &problem);
    trial->acceptance = *acceptance;
    trial->status = verdict_status(&acceptance->verdict);
    free(session.absent);
}

void trial_free(struct trial *trial)
{
    acceptance_free(&trial->acceptance);
}

char *findings_text(const struct verdict *verdict, enum severity severity)
{
    struct names parts = {0};
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        const char *name =
            finding->element && finding->kind != KIND_HOST ? finding->element : finding->subject;
        if (finding->severity == severity)
            *APPEND(parts.items, parts.count) =
                text_format("%s%s%s", kind_names[finding->kind], *name ? " " : "", name);
    }
    names_sort(&parts);
    char *text = names_join(&parts, ", ");
    names_free(&parts);
    return text;
}

unsigned trial_planted(struct trial *trial, const struct planted *planted, bool screen,
                       uint64_t seed, char why[400])
{
    struct trial_options options = {planted->file,
                                    .line_rates = {planted->line_rates[0], planted->line_rates[1]},
                                    .blocking = screen ? NULL : planted->blocking,
                                    .screen = screen,
                                    .hiccups = seed % 3 == 0 ? 0.005 : 0,
                                    .seed = seed};
    trial_run(trial, planted->paper, &options);
    const struct findings *findings = &trial->acceptance.verdict.findings;
    size_t count = findings_count(findings, SEVERITY_FAIL);
    struct planted_finding *failures = allocate(count, sizeof *failures);
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &findings->items[i];
        failures[i] = (struct planted_finding){kind_names[finding->kind], finding->subject,
                                               finding->element ? finding->element : ""};
    }
    unsigned errors = planted_check(planted, trial->status, failures, count, why);
    free(failures);
    return errors;
}
