/* Keeps the folder true while a run is under way. Nothing here calls the watchdog with the
 * session's lock held, since the watchdog's last call comes with its own. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "accept/crew.h"
#include "accept/session.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cluster/watchdog.h"
#include "report/report.h"

#define SYNC_EVERY_S 2
/* Some drivers update their counters only every second or two. */
#define COUNTER_READS 5
#define COUNTER_PAUSE_S 0.5

double journal_elapsed_s(const struct session *session)
{
    return clock_seconds() - session->started_s;
}

static bool write_run(struct session *session, struct problem *problem)
{
    struct acceptance *acceptance = &session->acceptance;
    acceptance->run.rows = verdict_rows(&acceptance->verdict) + acceptance->readings.count +
                           acceptance->readings.flow_count;
    acceptance->run.ports = inventory_count(&acceptance->inventory);
    return folder_write_run(session->folder, &acceptance->run, problem);
}

/* Writes the verdict if the run ended now, and says if it `failed`. It leaves the acceptance as it
 * is. */
static bool write_so_far(struct session *session, FILE *terminal, bool *failed,
                         struct problem *problem)
{
    if (!write_run(session, problem))
        return false;
    struct preview preview;
    struct report report = {&preview.acceptance};
    bool ok = acceptance_preview(&session->acceptance, &preview, problem) &&
              report_write_files(session->folder, &report, problem);
    if (failed)
        *failed = verdict_status(&preview.acceptance.verdict) == STATUS_FAILED;
    if (ok && terminal)
        report_print(terminal, &report, session->folder);
    preview_free(&preview);
    return ok;
}

static bool write_inventory(const struct session *session, struct problem *problem)
{
    struct output output;
    if (!session->acceptance.run.has_inventory)
        return true;
    if (!folder_open(&output, session->folder, ADAPTERS_FILE, problem))
        return false;
    inventory_write(output.stream, &session->acceptance.inventory);
    return output_commit(&output, problem);
}

static void forget_stall(struct run *run)
{
    free(run->cause);
    run->cause = NULL;
    names_free(&run->stalled);
}

/* Either end of a pair can be what holds up the other. A stalled pair ends the job before rank 0
 * has `given_up` on it, so if that happens, the way to rank 0's own host is suspect too. */
static void note_stall(struct session *session, bool given_up)
{
    struct run *run = &session->acceptance.run;
    const struct round *round = session->round;
    bool *stalled = allocate(2 * run->hosts.count, sizeof *stalled);
    bool *awaited = stalled + run->hosts.count;
    stalled[session->host_of[0]] = round && given_up;
    for (int member = 0; round && member < session->members; member++)
        awaited[session->host_of[member]] |= session->awaited[member];
    for (size_t i = 0; round && i < round->count; i++) {
        struct pair pair = round->pairs[i];
        if (awaited[pair.initiator] || awaited[pair.responder])
            stalled[pair.initiator] = stalled[pair.responder] = true;
    }
    for (size_t host = 0; host < run->hosts.count; host++)
        if (stalled[host])
            names_add(&run->stalled, run->hosts.items[host]);
    free(stalled);

    const char *again = NULL;
    int repeated = 0;
    for (size_t i = 0; i < run->stalled.count; i++)
        if (names_find(&session->stalled, run->stalled.items[i]) >= 0) {
            again = run->stalled.items[i];
            repeated++;
        }
    char *names = names_join(&run->stalled, run->stalled.count == 2 ? " and " : " ");
    if (repeated == 1)
        run->cause =
            text_format("it was waiting for %s, and before for %s with another partner, so "
                        "leave that host out of the launch",
                        names, again);
    else if (run->stalled.count > 0)
        run->cause = text_format("it was waiting for %.200s", names);
    free(names);
}

/* Another rank may end the job without a word to rank 0. So any pause is noted in run.csv, which is
 * all that `judge` and --resume need. Judging takes long, and waits until a stall is likely. */
static void save(void *context, enum danger danger, const struct problem *cause)
{
    (void)cause;
    struct session *session = context;
    bool ending = danger == DANGER_END;
    pthread_mutex_lock(&session->lock);
    struct run *run = &session->acceptance.run;
    if (ending || session->round) {
        forget_stall(run);
        if (ending && watchdog_interrupted())
            run->cause = text_copy("it was interrupted");
        else
            note_stall(session, ending);
        session->saved = true;
        session->judged |= danger != DANGER_PAUSE;
        /* If the fault lasts, the next write reports it. */
        struct problem ignored = {0};
        if (danger == DANGER_PAUSE)
            write_run(session, &ignored);
        else
            write_so_far(session, ending ? stdout : NULL, NULL, &ignored);
    }
    /* Nothing may be written after the last verdict. */
    if (!ending)
        pthread_mutex_unlock(&session->lock);
}

static void on_waiting(void *context, int member, bool awaited)
{
    struct session *session = context;
    pthread_mutex_lock(&session->lock);
    session->awaited[member] = awaited;
    pthread_mutex_unlock(&session->lock);
}

static bool flush_links(struct session *session, bool to_disk, struct problem *problem)
{
    if (to_disk)
        session->synced_s = clock_seconds();
    return (fflush(session->stream) == 0 && !ferror(session->stream) &&
            (!to_disk || fsync(fileno(session->stream)) == 0)) ||
           FAIL(problem, STATUS_INCOMPLETE, "cannot write " LINKS_FILE " in \"%s\": %s",
                session->folder, strerror(errno));
}

static bool open_links(struct session *session, struct problem *problem)
{
    if (session->resumed)
        return fseeko(session->stream, 0, SEEK_END) == 0;
    char *path = folder_file(session->folder, LINKS_FILE);
    session->stream = fopen(path, "wxe");
    bool opened =
        session->stream || REFUSE(problem, "cannot write \"%s\": %s", path, strerror(errno));
    free(path);
    if (!opened)
        return false;
    /* Not every file system has locks. */
    flock(fileno(session->stream), LOCK_EX | LOCK_NB);
    fputs(readings_header(session->acceptance.readings.railed), session->stream);
    return flush_links(session, true, problem);
}

bool journal_open(struct session *session, struct crew *crew, struct problem *problem)
{
    struct run *run = &session->acceptance.run;
    struct readings *readings = &session->acceptance.readings;
    const struct reading *last = readings_last(readings);
    session->rounds = last ? last->round : 0;
    session->started_s = clock_seconds() - (last ? last->elapsed_s : 0);
    readings->pass = last ? readings->pass : 1;
    readings->scheduled = true;
    for (size_t i = 0; i < run->stalled.count; i++)
        names_add(&session->stalled, run->stalled.items[i]);
    forget_stall(run);
    run->finished = false;
    run->format_1_passes = run->format == 1 ? readings->pass - 1 : run->format_1_passes;
    run->format = FOLDER_FORMAT_VERSION;
    session->crew = crew;
    run->shared_cores |= crew->shared_cores;

    crew_think(crew, "opening the folder");
    bool failed = false;
    if (!folder_create(session->folder, problem) || !open_links(session, problem) ||
        !folder_keep_criteria(session->folder, run, &session->acceptance.criteria,
                              &session->request->criteria, problem) ||
        !write_inventory(session, problem) || !write_so_far(session, NULL, &failed, problem))
        return false;
    if (failed)
        crew_note_failure(crew);
    crew->waiting = on_waiting;
    crew->context = session;
    watchdog_on_danger(save, session);
    return true;
}

void journal_pause(struct session *session, double seconds)
{
    crew_pause(session->crew, seconds);
}

void journal_think(struct session *session, const char *doing)
{
    crew_think(session->crew, doing);
}

void journal_note_failure(struct session *session)
{
    crew_note_failure(session->crew);
}

bool journal_measure(struct session *session, const struct round *round, struct problem *problem)
{
    struct readings *readings = &session->acceptance.readings;
    pthread_mutex_lock(&session->lock);
    session->round = round;
    pthread_mutex_unlock(&session->lock);
    struct measured measured = session_measure(session, round);

    crew_think(session->crew, "writing a round's results");
    pthread_mutex_lock(&session->lock);
    session->round = NULL;
    size_t first = readings->count;
    size_t first_flow = readings->flow_count;
    for (size_t i = 0; measured.flows && i < measured.count; i++)
        *APPEND(readings->flows, readings->flow_count) = measured.flows[i];
    for (size_t i = 0; measured.rows && i < measured.count; i++) {
        *APPEND(readings->rows, readings->count) = measured.rows[i];
        session->corrupt |= measured.rows[i].corrupt;
    }
    readings_write(session->stream, readings, first, first_flow);
    bool ok = flush_links(session, clock_seconds() > session->synced_s + SYNC_EVERY_S, problem);
    if (ok && session->saved) {
        forget_stall(&session->acceptance.run);
        ok = session->judged ? write_so_far(session, NULL, NULL, problem)
                             : write_run(session, problem);
        session->saved = session->judged = false;
    }
    pthread_mutex_unlock(&session->lock);
    if (session->corrupt)
        crew_note_failure(session->crew);
    free(measured.rows);
    free(measured.flows);
    return ok;
}

bool journal_take_stock(struct session *session, struct problem *problem)
{
    if (!session->acceptance.run.has_inventory)
        return true;
    bool shown = false;
    for (int read = 0; !shown && read < COUNTER_READS; read++) {
        if (read > 0)
            crew_pause(session->crew, COUNTER_PAUSE_S);
        struct stock **stocks = crew_take_stock(session->crew);
        crew_think(session->crew, "writing the adapters' counters");
        pthread_mutex_lock(&session->lock);
        shown = stock_count(&session->acceptance, stocks);
        pthread_mutex_unlock(&session->lock);
        stocks_free(stocks);
    }
    return write_inventory(session, problem);
}

bool journal_next_pass(struct session *session, int rail, struct problem *problem)
{
    struct acceptance *acceptance = &session->acceptance;
    pthread_mutex_lock(&session->lock);
    size_t failures = findings_count(&acceptance->verdict.findings, SEVERITY_FAIL);
    bool ok = acceptance_end_pass(acceptance, true, problem);
    uint32_t pass = acceptance->readings.pass;
    readings_next_pass(&acceptance->readings, pass + (rail == 0), rail);
    session_enter_rail(session);
    /* Whoever watches a soak test need not wait for its end. */
    if (ok && acceptance->run.duration_s > 0 &&
        findings_count(&acceptance->verdict.findings, SEVERITY_FAIL) > failures) {
        notify("pass %u has failed; findings.csv in %s says why", pass, session->folder);
        ok = write_so_far(session, NULL, NULL, problem);
    }
    pthread_mutex_unlock(&session->lock);
    if (verdict_status(&acceptance->verdict) == STATUS_FAILED)
        crew_note_failure(session->crew);
    return ok;
}

void journal_close(struct session *session, struct problem *problem)
{
    watchdog_on_danger(NULL, NULL);
    watchdog_winding_up();
    struct acceptance *acceptance = &session->acceptance;
    acceptance->run.finished =
        problem->status == STATUS_DONE && flush_links(session, true, problem);
    if (!acceptance->run.finished)
        acceptance->run.cause = text_copy(problem->text);

    struct problem writing = {0};
    bool written = write_run(session, &writing);
    if (!acceptance_conclude(acceptance, problem))
        return;
    if (verdict_status(&acceptance->verdict) == STATUS_FAILED)
        crew_note_failure(session->crew);
    struct report report = {acceptance};
    written = written && report_write_files(session->folder, &report, &writing);
    report_print(stdout, &report, written ? session->folder : NULL);
    if (!written && problem->status == STATUS_DONE)
        problem_set(problem, STATUS_INCOMPLETE, "%s", writing.text);
    problem->status = status_worse(problem->status, verdict_status(&acceptance->verdict));
}
