/* From a request, the launch and perhaps an earlier run, to what is to be measured. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "accept/crew.h"
#include "accept/session.h"
#include "base/memory.h"
#include "base/units.h"
#include "measure/ladder.h"

#define DEFAULT_SIZES "8,1M,4M"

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

static bool has_own_header(FILE *stream)
{
    char found[sizeof LINKS_HEADER - 1];
    ssize_t length = pread(fileno(stream), found, sizeof found, 0);
    return length >= 0 && memcmp(found, LINKS_HEADER, length) == 0;
}

/* A run that was killed, or met a full disk, may have left half a line. */
static bool drop_half_line(FILE *stream)
{
    fseeko(stream, 0, SEEK_END);
    off_t end = ftello(stream);
    off_t whole = end;
    for (char last = 0; whole > 0 && pread(fileno(stream), &last, 1, whole - 1) == 1 &&
                        last != '\n' && last != '\r';)
        whole--;
    if (whole == 0)
        return pwrite(fileno(stream), LINKS_HEADER, strlen(LINKS_HEADER), 0) ==
               strlen(LINKS_HEADER);
    return whole == end || ftruncate(fileno(stream), whole) == 0;
}

/* Keeps out a second run, and makes links.csv fit to be continued. */
static bool take_over(struct session *session, struct problem *problem)
{
    char *path = folder_file(session->folder, LINKS_FILE);
    FILE *stream = session->stream = fopen(path, "r+e");
    bool ok = stream || REFUSE(problem, "cannot write \"%s\": %s", path, strerror(errno));
    if (ok && flock(fileno(stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        ok = REFUSE(problem, "another run is writing to \"%s\"", session->folder);
    if (ok && !has_own_header(stream))
        ok = REFUSE(problem,
                    "--resume: another program has rewritten " LINKS_FILE " in \"%s\", so "
                    "it can be judged but not continued",
                    session->folder);
    ok = ok && (drop_half_line(stream) ||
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
    if (request->duration_s > 0 && fabs(run->duration_s / request->duration_s - 1) > ROUNDING)
        return refuse_change(session, "another --duration", problem);
    char *had =
        folder_other_criteria(session->folder, &session->acceptance.criteria, &request->criteria);
    bool same = !had || refuse_change(session, had, problem);
    free(had);
    return same;
}

static bool open_folder(struct session *session, struct problem *problem)
{
    const struct request *request = session->request;
    char name[64];
    struct tm now;
    strftime(name, sizeof name, "accept-%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *folder = session->folder = text_copy(request->folder ? request->folder : name);
    if (strcmp(folder, "-") == 0 || (access(folder, F_OK) == 0 && !is_folder(folder)))
        return REFUSE(problem, "-o: \"%s\" is not a folder", folder);
    if (is_empty(folder))
        return acceptance_read(&session->acceptance, NULL, &request->criteria, problem);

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
    run_free(&run);
    return ok && take_over(session, problem) &&
           acceptance_read(&session->acceptance, folder, &request->criteria, problem) &&
           check_unfinished(session, problem) && check_unchanged(session, problem);
}

/* A host's name, or with --per-rank "host:2" for its third rank. */
static struct names name_members(const struct job *job, bool per_rank)
{
    struct names names = {allocate(job->control.ranks, sizeof(char *)), 0};
    int *seen = allocate(job->hosts.count, sizeof *seen);
    for (int rank = 0; rank < job->control.ranks; rank++) {
        int seat = seen[job->host_of[rank]]++;
        if (per_rank || seat == 0)
            names.items[names.count++] = per_rank ? text_format("%s:%d", job_host(job, rank), seat)
                                                  : text_copy(job_host(job, rank));
    }
    free(seen);
    return names;
}

/* Hosts are known by name, so a later launch may have them in another order, or lack some. */
static bool enter_hosts(struct session *session, const struct names *members,
                        struct problem *problem)
{
    struct readings *readings = &session->acceptance.readings;
    session->host_of = allocate(members->count, sizeof *session->host_of);
    for (size_t member = 0; member < members->count; member++)
        if (!roster_add(&readings->hosts, members->items[member], &session->host_of[member],
                        problem))
            return false;

    struct names *hosts = &session->acceptance.run.hosts;
    if (session->acceptance.verdict.passes > 0 && readings->hosts.names.count > hosts->count)
        return REFUSE(
            problem,
            "--resume: \"%s\" has missed the passes so far; leave it out, or start a new folder",
            readings->hosts.names.items[hosts->count]);
    names_free(hosts);
    session->member_of = allocate(readings->hosts.names.count, sizeof *session->member_of);
    session->absent = allocate(readings->hosts.names.count, sizeof *session->absent);
    session->awaited = allocate(readings->hosts.names.count, sizeof *session->awaited);
    for (size_t host = 0; host < readings->hosts.names.count; host++) {
        names_add(hosts, readings->hosts.names.items[host]);
        session->member_of[host] = -1;
        session->absent[host] = true;
    }
    for (size_t member = 0; member < members->count; member++) {
        session->member_of[session->host_of[member]] = (int)member;
        session->absent[session->host_of[member]] = false;
    }
    return true;
}

static bool choose_scope(struct session *session, const struct names *members,
                         struct problem *problem)
{
    const struct request *request = session->request;
    struct run *run = &session->acceptance.run;
    enum scope scope = request->screen ? SCOPE_SCREEN : request->host ? SCOPE_HOST : SCOPE_ALL;
    const char *focus = request->host ? request->host : run->focus;
    const struct roster *hosts = &session->acceptance.readings.hosts;
    int host = focus ? roster_find(hosts, focus) : -1;
    if (focus && (host < 0 || session->absent[host]))
        return REFUSE(problem,
                      "--host: \"%s\" is not among the %zu hosts of this job, such as \"%s\"",
                      focus, members->count, members->items[0]);
    if (session->resumed)
        return ((scope == SCOPE_ALL || scope == run->scope) && request->per_rank == run->per_rank &&
                (!focus || (run->focus && strcmp(hosts->names.items[host], run->focus) == 0))) ||
               REFUSE(problem,
                      "--resume: the run in \"%s\" was started with another choice of "
                      "--screen, --host or --per-rank",
                      session->folder);
    run->scope = scope;
    run->per_rank = request->per_rank;
    run->focus = focus ? text_copy(hosts->names.items[host]) : NULL;
    return true;
}

/* Left to itself, it also measures every size that has a limit. */
static char *list_sizes(const struct session *session, struct problem *problem)
{
    const char *given = session->request->sizes;
    const struct limits *limits = &session->acceptance.criteria.limits;
    struct ladder ladder = {.powers_only = true};
    struct sizes sizes = {0};
    bool ok = sizes_parse(&sizes, ladder, given ? given : DEFAULT_SIZES, problem);
    for (size_t i = 0; ok && !given && i < limits->count; i++)
        ok = sizes_parse(&sizes, ladder, format_size(limits->items[i].bytes).text, problem);
    struct text_builder list;
    text_begin(&list);
    for (size_t i = 0; i < sizes.count; i++)
        fprintf(list.stream, "%s%" PRIu64, i ? " " : "", sizes.bytes[i]);
    free(sizes.bytes);
    if (!ok)
        problem_prefix(problem, "--sizes");
    return text_end(&list);
}

static bool choose_workload(struct session *session, struct workload *workload,
                            struct problem *problem)
{
    const struct request *request = session->request;
    struct run *run = &session->acceptance.run;
    struct readings *readings = &session->acceptance.readings;
    char *sizes = list_sizes(session, problem);
    if (problem->status == STATUS_DONE && session->resumed && request->sizes &&
        strcmp(sizes, run->sizes) != 0)
        problem_set(problem, STATUS_USAGE, "--resume: the run in \"%s\" has the sizes %s",
                    session->folder, run->sizes);
    if (session->resumed)
        free(sizes);
    else
        run->sizes = sizes;
    if (problem->status != STATUS_DONE || !acceptance_enter_plan(&session->acceptance, problem))
        return false;
    if (readings->hosts.names.count * readings->hosts.names.count * readings->size_count >
            PASS_ROWS_MAX / 2 &&
        run->scope == SCOPE_ALL)
        return REFUSE(problem, "%zu hosts at %d sizes are too many rows; lower --sizes",
                      readings->hosts.names.count, readings->size_count);

    run->repeats = request->repeats ? request->repeats : run->repeats;
    run->samples = request->samples ? request->samples : run->samples;
    run->duration_s = request->duration_s > 0 ? request->duration_s : run->duration_s;
    const struct criteria *criteria = &session->acceptance.criteria;
    for (size_t i = 0; i < criteria->line_rate_count; i++)
        workload->line_mb_per_s = MAX(workload->line_mb_per_s, criteria->line_rates[i].mb_per_s);
    workload->repeats = run->repeats;
    workload->samples = run->samples;
    workload->size_count = readings->size_count;
    memcpy(workload->sizes, readings->sizes, sizeof workload->sizes);
    return true;
}

static bool check_line_rates(const struct session *session, struct problem *problem)
{
    int *rate_of;
    bool ok = criteria_assign_rates(&session->acceptance.criteria,
                                    &session->acceptance.readings.hosts, &rate_of, problem);
    free(rate_of);
    return ok;
}

static bool check_request(const struct request *request, struct problem *problem)
{
    if (request->screen && request->host)
        return REFUSE(problem, "--screen tries every host and --host one; give only one of them");
    if (request->per_rank && request->criteria.topology)
        return REFUSE(problem, "--topology places hosts, and with --per-rank there are only ranks");
    if (request->resume && !request->folder)
        return REFUSE(problem, "--resume needs the folder: give it with -o");
    const struct criteria_options *files = &request->criteria;
    return (!files->routes || require_file(files->routes, problem)) &&
           (!files->limits || require_file(files->limits, problem));
}

static bool check_launch(const struct request *request, const struct names *members,
                         struct problem *problem)
{
    if (members->count >= 2)
        return true;
    if (request->per_rank)
        return FAIL(problem, STATUS_INCOMPLETE, "no network was tested: there is only one rank");
    return FAIL(problem, STATUS_INCOMPLETE,
                "no network was tested: the job has only the host %s. Start it on several, or "
                "make every rank an endpoint with --per-rank",
                members->items[0]);
}

bool session_prepare(struct session *session, const struct job *job, const struct request *request,
                     struct workload *workload, struct problem *problem)
{
    *session = (struct session){.request = request, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct names members = name_members(job, request->per_rank);
    bool ok = check_request(request, problem) && open_folder(session, problem) &&
              enter_hosts(session, &members, problem) && choose_scope(session, &members, problem) &&
              choose_workload(session, workload, problem) && check_line_rates(session, problem) &&
              check_launch(request, &members, problem);
    names_free(&members);
    return ok;
}

void session_free(struct session *session)
{
    if (session->stream)
        fclose(session->stream);
    acceptance_free(&session->acceptance);
    names_free(&session->stalled);
    free(session->folder);
    free(session->member_of);
    free(session->host_of);
    free(session->absent);
    free(session->awaited);
}
