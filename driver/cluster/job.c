#include "cluster/job.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/adapters/hold.h"
#include "cluster/launcher.h"
#include "cluster/memory/devices.h"
#include "cluster/room.h"
#include "cluster/watchdog.h"
#include "modules/support/platform.h"
#include "modules/support/polling.h"

#define REFUSAL_TIMEOUT_S 60
#define SETTLING_US 50000

struct mpi_library mpi_library(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';

    struct mpi_library library = {0};
    size_t end = 0;
    for (const char *at = version; *at && end + 1 < sizeof library.text; at++)
        if (!isspace((unsigned char)*at))
            library.text[end++] = *at;
        else if (at[1] && !isspace((unsigned char)at[1]))
            library.text[end++] = ' ';
    return library;
}

/* MPI's own handler would exit with an error class, which could read as one of our statuses. */
static void on_mpi_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    for (char *at = strchr(text, '\n'); at; at = strchr(at, '\n'))
        *at = ' ';
    struct problem problem;
    problem_set(&problem, STATUS_INCOMPLETE, "MPI failed: %s", text);
    watchdog_abort(&problem);
}

static void catch_mpi_errors(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_mpi_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
}

static void start_mpi(struct job *job)
{
    /* The watchdog's thread makes no MPI call, except to abort as a last resort. At any higher
     * level Open MPI takes locks, which cost small messages 8% of their rate. */
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &provided);
    catch_mpi_errors();
    /* Modules get duplicates, so the world itself is free for control. */
    job->control = control_create(MPI_COMM_WORLD);
}

/* A simulated host has one link, so several named HOST/ADAPTER stand for one with as many. */
static void simulate_adapter(struct adapters *adapters, char *name)
{
    char *slash = strchr(name, '/');
    if (!slash)
        return;
    struct adapter *own = allocate(1, sizeof *own);
    *own = (struct adapter){.kind = ADAPTER_ETHERNET,
                            .numa_node = -1,
                            .full_counters = 1U << COUNTER_SENT,
                            .wanted = true};
    snprintf(own->name, sizeof own->name, "%s", slash + 1);
    memset(slash, 0, strlen(slash));
    adapters_free(adapters);
    *adapters = (struct adapters){.items = own, .count = 1, .own = own};
}

/* Rank 0 numbers the hosts, so that only it handles a name per rank. */
static void find_hosts(struct job *job, const char *own_name)
{
    const struct control *control = &job->control;
    char(*names)[MPI_MAX_PROCESSOR_NAME] = control_gather(control, own_name, sizeof *names);
    job->host_of = allocate(control->ranks, sizeof *job->host_of);
    for (int rank = 0; names && rank < control->ranks; rank++) {
        bool as_before = rank > 0 && strcmp(names[rank], names[rank - 1]) == 0;
        int host = as_before ? job->host_of[rank - 1] : names_find(&job->hosts, names[rank]);
        job->host_of[rank] = host >= 0 ? host : (int)job->hosts.count;
        if (host < 0)
            names_add(&job->hosts, names[rank]);
    }
    free(names);
    control_broadcast(control, job->host_of, control->ranks * sizeof *job->host_of, 0);

    char *list = names_join(&job->hosts, "\n");
    size_t bytes = strlen(list) + 1;
    control_broadcast(control, &bytes, sizeof bytes, 0);
    if (control->rank != 0) {
        free(list);
        list = allocate(bytes, 1);
    }
    control_broadcast(control, list, bytes, 0);
    if (control->rank != 0)
        job->hosts = names_split(list, "\n");
    free(list);

    MPI_Comm local;
    MPI_Comm_split(control->comm, job->host_of[control->rank], control->rank, &local);
    job->local = control_create(local);
}

static bool wrongly_launched(const struct job *job)
{
    return job->control.ranks == 1 && launcher_detect().ranks > 1;
}

static void check_launch(const struct job *job, const char *command, struct problem *problem)
{
    uint32_t digest = 0;
    for (const char *at = command; *at; at++)
        digest = digest * 31 + (unsigned char)*at;
    double extremes[] = {digest, -(double)digest};
    control_max(&job->control, extremes, COUNT_OF(extremes));
    if (problem->status != STATUS_DONE)
        return;

    if (wrongly_launched(job))
        launcher_refuse(mpi_library().text, problem);
    else if (extremes[0] != -extremes[1])
        problem_set(problem, STATUS_USAGE, "the ranks were started with different arguments");
}

/* Every rank would say the same of a stall here, so rank 0 speaks first. */
static void watch_meeting(const struct job *job)
{
    watchdog_doing("meeting the other ranks; is a host down or cut off?");
    watchdog_waiting(0, job->control.rank != 0);
}

static void muster(const struct job *job, const char *name, const struct launch *launch,
                   const struct problem *problem)
{
    watch_meeting(job);
    if (!launch->roll_call) {
        struct muster muster = {0};
        for (unsigned polls = 0; !control_muster(&job->control, &muster, true);)
            polling_pause(&polls);
        return;
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    launch->roll_call->muster(job, name, problem);
    catch_mpi_errors();
    watch_meeting(job);
}

/* One rank of a host speaks for it, if the job has others. A spare port is often down, so that is
 * only told of a stall. Without a port to use, MPI_Init may abort and leave no time to say why. */
static void hint_at_ports(const struct adapters *adapters, bool chosen)
{
    struct names down = {0};
    bool up = false;
    for (size_t i = 0; i < adapters->count; i++) {
        const struct adapter *port = &adapters->items[i];
        up |= (port->wanted || chosen) && !port->down;
        if (port->wanted && port->down)
            names_add(&down, port->name);
    }
    struct local_rank local = local_rank_detect();
    bool doomed = adapters->users_variable && adapters->own && adapters->own->down;
    if (down.count > 0 && (local.rank == 0 || doomed) && local.ranks < launcher_detect().ranks) {
        char *list = names_join(&down, ", ");
        char *hint = text_format(down.count > 1 ? "ports %s are down" : "port %s is down", list);
        watchdog_hint(hint, !up || doomed);
        free(hint);
        free(list);
    }
    names_free(&down);
}

bool job_start(struct job *job, const struct launch *launch, struct problem *problem)
{
    *job = (struct job){0};
    watchdog_start(launch->timeout_s);
    if (problem->status == STATUS_DONE)
        adapters_open(&job->adapters, launch->adapters, launch->rank_each, problem);
    if (platform.real_hosts)
        hint_at_ports(&job->adapters, launch->adapters);
    devices_open_early(job, launch);
    if (launch->roll_call && platform.real_hosts)
        launch->roll_call->before_mpi(job, launch);
    start_mpi(job);

    char name[MPI_MAX_PROCESSOR_NAME] = {0};
    int length;
    MPI_Get_processor_name(name, &length);
    if (!platform.real_hosts)
        simulate_adapter(&job->adapters, name);
    else if (launcher_node_name())
        snprintf(name, sizeof name, "%s", launcher_node_name());
    for (char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    char *who = text_format("rank %d on %s", job->control.rank, name);
    watchdog_identify(who);
    free(who);

    if (platform.real_hosts)
        muster(job, name, launch, problem);
    find_hosts(job, name);
    check_launch(job, launch->command, problem);
    watchdog_hint("", false);
    return control_agree(&job->control, problem);
}

void job_await_reporter(const struct job *job, struct problem *problem)
{
    watchdog_winding_up();
    watchdog_doing("ending the run");
    if (job->control.rank != 0)
        watchdog_waiting(0, true);
    control_agree(&job->control, problem);
}

void job_finish(struct job *job, struct problem *problem)
{
    job_await_reporter(job, problem);
    bool stray = wrongly_launched(job) && launcher_detect().rank != 0;
    if (job->control.rank == 0 && !stray)
        problem_report(problem);
    problem->text[0] = '\0';
    fflush(stdout);

    control_free(&job->local);
    /* MPICH 4.0 over UCX hangs if one rank disconnects while another is still communicating. */
    if (platform.real_hosts && job->hosts.count > 1)
        usleep(SETTLING_US);
    names_free(&job->hosts);
    free(job->host_of);
    adapters_free(&job->adapters);
    watchdog_finalizing(problem->status);
    MPI_Finalize();
    watchdog_stop();
    /* A launcher ends all processes when one fails, so let the one that reports go first. */
    if (stray)
        sleep(2);
}

void job_refuse(struct problem *problem)
{
    if (platform.real_hosts && launcher_detect().ranks <= 1)
        return;
    struct job job;
    job_start(&job, &(struct launch){"", REFUSAL_TIMEOUT_S}, problem);
    job_finish(&job, problem);
}

bool job_check_memory(const struct job *job, double bytes, double shm_bytes, const char *shrink,
                      struct problem *problem)
{
    const struct control *machine = platform.real_hosts ? &job->local : &job->control;
    double needs[] = {bytes, shm_bytes};
    control_sum(machine, needs, COUNT_OF(needs));
    for (size_t i = 0; machine->rank == 0 && i < COUNT_OF(needs); i++) {
        double room = i == 0 ? room_in_memory("") : room_in_shm();
        if (needs[i] > room && problem->status == STATUS_DONE)
            problem_set(
                problem, STATUS_USAGE, "the ranks on %s need %s of %s, and %s is free; lower %s",
                platform.real_hosts ? job_host(job, job->control.rank) : "the simulating machine",
                format_memory(needs[i]).text, i == 0 ? "memory" : "memory in /dev/shm",
                format_memory(room).text, shrink);
    }
    return control_agree(&job->control, problem);
}

const char *job_host(const struct job *job, int rank)
{
    return job->hosts.items[job->host_of[rank]];
}
