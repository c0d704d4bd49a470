/* From a request, the launch and perhaps an earlier run, to what is to be measured. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "accept/crew.h"
#include "accept/session.h"
#include "base/memory.h"
#include "base/units.h"
#include "measure/ladder.h"

#define DEFAULT_SIZES "8,1M,4M"

/* A host's name, or with --per-rank "host:2" for its third rank. */
static struct names name_members(struct stock *const *stocks, bool per_rank)
{
    struct names names = {0};
    struct roster hosts = {0};
    int *seen = allocate(HOSTS_MAX, sizeof *seen);
    for (; *stocks; stocks++) {
        int host;
        bool numbered =
            per_rank && roster_add(&hosts, (*stocks)->host, &host, &(struct problem){0});
        *APPEND(names.items, names.count) =
            numbered ? text_format("%s:%d", (*stocks)->host, seen[host]++)
                     : text_copy((*stocks)->host);
    }
    free(seen);
    roster_free(&hosts);
    return names;
}

/* What an earlier roll call found still holds for a host that has been left out since. */
static void forget_answered(struct names *entries, const struct names *absent)
{
    struct names kept = {0};
    for (size_t i = 0; i < entries->count; i++) {
        char *host = entry_host(entries->items[i]);
        if (names_find(absent, host) >= 0)
            names_add(&kept, entries->items[i]);
        free(host);
    }
    names_free(entries);
    *entries = kept;
}

/* Hosts are known by name, so a later launch may have them in another order, or lack some. */
static bool enter_hosts(struct session *session, const struct names *members,
                        struct problem *problem)
{
    struct readings *readings = &session->acceptance.readings;
    struct run *run = &session->acceptance.run;
    session->members = (int)members->count;
    session->host_of = allocate(members->count, sizeof *session->host_of);
    session->awaited = allocate(members->count, sizeof *session->awaited);
    for (size_t member = 0; member < members->count; member++)
        if (!roster_add(&readings->hosts, members->items[member], &session->host_of[member],
                        problem))
            return false;

    const struct names *hosts = &readings->hosts.names;
    if (session->acceptance.verdict.passes > 0 && hosts->count > run->hosts.count)
        return REFUSE(
            problem,
            "--resume: \"%s\" has missed the passes so far; leave it out, or start a new folder",
            hosts->items[run->hosts.count]);
    session->absent = allocate(hosts->count, sizeof *session->absent);
    memset(session->absent, true, hosts->count);
    for (size_t member = 0; member < members->count; member++)
        session->absent[session->host_of[member]] = false;
    names_free(&run->hosts);
    names_free(&run->absent);
    for (size_t host = 0; host < hosts->count; host++) {
        names_add(&run->hosts, hosts->items[host]);
        if (session->absent[host])
            names_add(&run->absent, hosts->items[host]);
    }
    forget_answered(&run->unreachable, &run->absent);
    forget_answered(&run->ports_down, &run->absent);
    return true;
}

void session_enter_rail(struct session *session)
{
    const struct acceptance *acceptance = &session->acceptance;
    const struct names *hosts = &acceptance->readings.hosts.names;
    int present = acceptance->readings.rail;
    for (size_t host = 0; host < hosts->count; host++) {
        bool *absent = &session->absent[host];
        *absent = present != RAIL_ALL && session->member_of[host][present] < 0;
        for (int rail = 0; present == RAIL_ALL && rail < RAILS_MAX; rail++)
            *absent |= session->member_of[host][rail] < 0 &&
                       rail_has_host(acceptance, rail, hosts->items[host]);
    }
}

static bool enter_rails(struct session *session, struct stock *const *stocks,
                        struct problem *problem)
{
    struct acceptance *acceptance = &session->acceptance;
    struct run *run = &acceptance->run;
    struct names rails = {0};
    int *rail_of = allocate(session->members, sizeof *rail_of);
    bool ok = stock_enter(acceptance, stocks, &rails, rail_of, problem);
    if (ok && session->resumed && rails.count != run->rails.count)
        ok = REFUSE(
            problem,
            "--resume: the run in \"%s\" judged %zu of each host's adapters, and this launch "
            "has ranks for %zu; launch it alike, or start a new folder",
            session->folder, MAX(run->rails.count, 1), MAX(rails.count, 1));
    if (session->resumed) {
        names_free(&rails);
    } else {
        run->rails = rails;
        run->adapters = session->request->adapters ? text_copy(session->request->adapters) : NULL;
    }
    acceptance->readings.railed = run->rails.count > 0;
    session->member_of = allocate(run->hosts.count, sizeof *session->member_of);
    memset(session->member_of, -1, run->hosts.count * sizeof *session->member_of);
    for (int member = 0; member < session->members; member++)
        if (rail_of[member] != NO_RAIL)
            session->member_of[session->host_of[member]][rail_of[member]] = member;
    free(rail_of);
    session_enter_rail(session);
    return ok;
}

static bool choose_scope(struct session *session, struct problem *problem)
{
    const struct request *request = session->request;
    struct run *run = &session->acceptance.run;
    enum scope scope = request->screen ? SCOPE_SCREEN : request->host ? SCOPE_HOST : SCOPE_ALL;
    const char *focus = request->host ? request->host : run->focus;
    const struct roster *hosts = &session->acceptance.readings.hosts;
    int host = focus ? roster_find(hosts, focus) : -1;
    if (focus && (host < 0 || session->absent[host]))
        return REFUSE(
            problem, "--host: \"%s\" is not among the %zu hosts of this job, such as \"%s\"", focus,
            run->hosts.count - run->absent.count, run->hosts.items[session->host_of[0]]);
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

static bool check_launch(const struct session *session, struct problem *problem)
{
    const struct run *run = &session->acceptance.run;
    if (run->hosts.count - run->absent.count >= 2)
        return true;
    if (run->per_rank)
        return FAIL(problem, STATUS_INCOMPLETE, "no network was tested: there is only one rank");
    return FAIL(problem, STATUS_INCOMPLETE,
                "no network was tested: the job has only the host %s. Start it on several, or "
                "make every rank an endpoint with --per-rank",
                run->hosts.items[session->host_of[0]]);
}

static void note_batch_job(struct notes *setup)
{
    static const char *const batch[][2] = {{"cluster", "SLURM_CLUSTER_NAME"},
                                           {"job", "SLURM_JOB_ID"},
                                           {"job", "PBS_JOBID"},
                                           {"job", "LSB_JOBID"}};
    for (size_t i = 0; i < COUNT_OF(batch); i++)
        if (getenv(batch[i][1]) && !notes_get(setup, batch[i][0]))
            notes_set(setup, batch[i][0], "%.200s", getenv(batch[i][1]));
}

bool session_prepare(struct session *session, struct stock *const *stocks,
                     const struct request *request, struct workload *workload,
                     struct problem *problem)
{
    *session = (struct session){.request = request, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct names members = name_members(stocks, request->per_rank);
    bool ok = check_request(request, problem) && session_open_folder(session, problem) &&
              enter_hosts(session, &members, problem) && choose_scope(session, problem) &&
              choose_workload(session, workload, problem) && check_line_rates(session, problem) &&
              check_launch(session, problem) && enter_rails(session, stocks, problem);
    names_free(&members);
    note_batch_job(&session->acceptance.run.setup);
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
