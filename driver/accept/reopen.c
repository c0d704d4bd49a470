/* Opens a session's folder: a new one, or that of a run which --resume may continue. */
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "accept/session.h"
#include "base/memory.h"
#include "cluster/job.h"
#include "report/report.h"

static bool is_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    bool empty = true;
    for (struct dirent *entry; listing && empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    if (listing)
        closedir(listing);
    return empty;
}

static bool has_header(FILE *stream, const char *header)
{
    char found[128];
    ssize_t length = pread(fileno(stream), found, strlen(header), 0);
    return length >= 0 && memcmp(found, header, length) == 0;
}

/* A run that was killed, or met a full disk, may have left half a line. */
static bool drop_half_line(FILE *stream, const char *header)
{
    fseeko(stream, 0, SEEK_END);
    off_t end = ftello(stream);
    off_t whole = end;
    for (char last = 0; whole > 0 && pread(fileno(stream), &last, 1, whole - 1) == 1 &&
                        last != '\n' && last != '\r';)
        whole--;
    if (whole == 0)
        return pwrite(fileno(stream), header, strlen(header), 0) == (ssize_t)strlen(header);
    return whole == end || ftruncate(fileno(stream), whole) == 0;
}

/* Keeps out a second run, and makes links.csv fit to be continued. */
static bool take_over(struct session *session, const char *header, struct problem *problem)
{
    char *path = folder_file(session->folder, LINKS_FILE);
    FILE *stream = session->stream = fopen(path, "r+e");
    bool ok = stream || REFUSE(problem, "cannot write \"%s\": %s", path, strerror(errno));
    if (ok && flock(fileno(stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        ok = REFUSE(problem, "another run is writing to \"%s\"", session->folder);
    if (ok && !has_header(stream, header))
        ok = REFUSE(problem,
                    "--resume: another program has rewritten " LINKS_FILE " in \"%s\", so "
                    "it can be judged but not continued",
                    session->folder);
    ok = ok && (drop_half_line(stream, header) ||
                REFUSE(problem, "cannot write \"%s\": %s", path, strerror(errno)));
    free(path);
    return ok;
}

/* A run that came to its end is open only for what a missing host left unmeasured. */
static bool check_unfinished(const struct session *session, struct problem *problem)
{
    const struct acceptance *acceptance = &session->acceptance;
    if (!acceptance_is_finished(acceptance))
        return true;
    struct judgement last;
    bool judged = acceptance_judge(acceptance, true, NULL, &last, problem);
    const struct retest_plan *plan = &last.plan;
    bool open = last.verdict.gaps.count > 0 &&
                (last.survey.covered_count < last.survey.pair_count ||
                 plan->retest_count + plan->cut_count + plan->hop_count + plan->load_count > 0);
    judgement_free(&last);
    const char *date = notes_get(&acceptance->run.setup, "date");
    return judged &&
           (open || REFUSE(problem,
                           "--resume: the run of %s in \"%s\" is finished; measure again into "
                           "a new folder, or see its verdict with pipesweep judge",
                           date ? date : "an unknown date", session->folder));
}

static bool refuse_change(const struct session *session, const char *had, struct problem *problem)
{
    return REFUSE(
        problem,
        "--resume: the run in \"%s\" has %s; leave out what differs, or start a new folder",
        session->folder, had);
}

/* Both halves of a run must be measured and judged alike. */
static bool check_unchanged(const struct session *session, struct problem *problem)
{
    const struct request *request = session->request;
    const struct run *run = &session->acceptance.run;
    const char *mpi = notes_get(&run->setup, "mpi");
    if (mpi && strcmp(mpi, mpi_library().text) != 0)
        return REFUSE(problem,
                      "--resume: the run in \"%s\" was measured with \"%s\", and this is \"%s\"; "
                      "use that MPI, or start a new folder",
                      session->folder, mpi, mpi_library().text);
    if (request->repeats && request->repeats != run->repeats)
        return refuse_change(session, "another --repeats", problem);
    if (request->samples && request->samples != run->samples)
        return refuse_change(session, "another --samples", problem);
    if (strcmp(request->adapters ? request->adapters : "", run->adapters ? run->adapters : "") != 0)
        return REFUSE(problem,
                      "--resume: the run in \"%s\" has %s--adapter %s; launch it alike, or start a "
                      "new folder",
                      session->folder, run->adapters ? "" : "no ",
                      run->adapters ? run->adapters : "option");
    if (strcmp(request->memory, run_memory(run)) != 0)
        return REFUSE(
            problem,
            "--resume: the run in \"%s\" has --memory %s; give that, or start a new folder",
            session->folder, run_memory(run));
    if (request->duration_s > 0 && fabs(run->duration_s / request->duration_s - 1) > ROUNDING)
        return refuse_change(session, "another --duration", problem);
    char *had =
        folder_other_criteria(session->folder, &session->acceptance.criteria, &request->criteria);
    bool same = !had || refuse_change(session, had, problem);
    free(had);
    return same;
}

bool session_open_folder(struct session *session, struct problem *problem)
{
    const struct request *request = session->request;
    char name[64];
    struct tm now;
    strftime(name, sizeof name, "accept-%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *folder = session->folder = text_copy(request->folder ? request->folder : name);
    if (strcmp(folder, "-") == 0 || (access(folder, F_OK) == 0 && !is_folder(folder)))
        return REFUSE(problem, "-o: \"%s\" is not a folder", folder);
    if (is_empty(folder)) {
        struct run *run = &session->acceptance.run;
        if (strcmp(request->memory, run_memory(run)) != 0)
            notes_set(&run->setup, NOTE_MEMORY, "%s", request->memory);
        return acceptance_read(&session->acceptance, NULL, &request->criteria, problem);
    }

    if (!request->resume)
        return REFUSE(problem,
                      "the folder \"%s\" is not empty; choose another, or continue the run in it "
                      "with --resume",
                      folder);
    session->resumed = true;
    if (!folder_has(folder, RUN_FILE) || !folder_has(folder, LINKS_FILE))
        return REFUSE(problem, "--resume: \"%s\" holds no run of accept", folder);
    struct run run = {0};
    bool ok = folder_read_run(folder, &run, problem) &&
              (run.scope != SCOPE_TABLE ||
               REFUSE(problem, "--resume: \"%s\" holds no run of accept", folder));
    const char *header = readings_header(run.rails.count > 0);
    run_free(&run);
    return ok && report_may_write(folder, problem) && take_over(session, header, problem) &&
           acceptance_read(&session->acceptance, folder, &request->criteria, problem) &&
           check_unfinished(session, problem) && check_unchanged(session, problem);
}
