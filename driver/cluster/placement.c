/* Binding ranks to cores. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/job.h"
#include "cluster/watchdog.h"
#include "modules/support/platform.h"

/* Only the measuring thread is bound, so that the watchdog's can run beside it. */
#define BIND_FLAGS HWLOC_CPUBIND_THREAD

struct machine {
    hwloc_topology_t topology;
    hwloc_cpuset_t binding;
    int depth;
    int cores;
};

static bool machine_load(struct machine *machine, struct problem *problem)
{
    machine->binding = hwloc_bitmap_alloc();
    /* The whole system, so that ranks in different control groups number the cores alike. */
    if (hwloc_topology_init(&machine->topology) != 0 ||
        hwloc_topology_set_flags(machine->topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) != 0 ||
        hwloc_topology_load(machine->topology) != 0 ||
        hwloc_get_cpubind(machine->topology, machine->binding, BIND_FLAGS) != 0)
        return REFUSE(problem, "hwloc cannot read this host's cores: %s", strerror(errno));
    machine->depth = cores_depth(machine->topology);
    machine->cores = (int)hwloc_get_nbobjs_by_depth(machine->topology, machine->depth);
    return true;
}

static hwloc_const_cpuset_t core_cpus(const struct machine *machine, int core)
{
    return hwloc_get_obj_by_depth(machine->topology, machine->depth, core)->cpuset;
}

/* Collective over `workers`. This rank's core among `cpus`, or -1; false if any are shared. */
static bool deal_cores(const struct machine *machine, const struct control *workers,
                       hwloc_const_cpuset_t cpus, int *own_core)
{
    double most_cores = machine->cores;
    control_max(workers, &most_cores, 1);
    int cores = (int)most_cores;
    bool *own = allocate(cores, sizeof *own);
    for (int core = 0; core < machine->cores; core++)
        own[core] = hwloc_bitmap_intersects(cpus, core_cpus(machine, core));
    bool *allowed = control_share(workers, own, cores * sizeof *own);
    int *core_of = allocate(workers->ranks, sizeof *core_of);
    bool distinct = cores_assign(allowed, workers->ranks, cores, core_of);
    *own_core = core_of[workers->rank];
    free(core_of);
    free(allowed);
    free(own);
    return distinct;
}

/* Collective over `workers`, the working ranks of this host. False if they share cores. A core
 * to itself matters more to a rank than one near its adapter, which may be NULL. */
static bool bind_apart(struct machine *machine, const struct control *workers,
                       const struct adapter *adapter)
{
    hwloc_cpuset_t near = hwloc_bitmap_dup(machine->binding);
    cpus_near_node(machine->topology, adapter ? adapter->numa_node : -1, near);
    int core;
    bool distinct = deal_cores(machine, workers, near, &core) ||
                    deal_cores(machine, workers, machine->binding, &core);
    hwloc_bitmap_free(near);
    if (core >= 0) {
        hwloc_bitmap_and(machine->binding, machine->binding, core_cpus(machine, core));
        /* A failure shows in what is read back. */
        hwloc_set_cpubind(machine->topology, machine->binding, BIND_FLAGS);
        hwloc_get_cpubind(machine->topology, machine->binding, BIND_FLAGS);
    }
    return distinct;
}

static void read_seat(struct job *job, const struct machine *machine)
{
    job->seat = seat_of(machine->topology, machine->binding);
    hwloc_obj_t package = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(job->cpu, sizeof job->cpu, "%s, %d cores", model ? model : "unknown model",
             machine->cores);
}

static void place(struct job *job, struct machine *machine, bool working, bool oversubscribe,
                  struct problem *problem)
{
    MPI_Comm comm;
    MPI_Comm_split(job->local.comm, working, job->local.rank, &comm);
    struct control workers = control_create(comm);
    bool crowded = working && !bind_apart(machine, &workers, job->adapters.own);
    read_seat(job, machine);
    if (crowded && !oversubscribe)
        problem_set(problem, STATUS_USAGE,
                    "the %d ranks on %s cannot have a core each, and ranks that share a core "
                    "measure the scheduler. Start fewer, allow them more cores, or give "
                    "--oversubscribe",
                    workers.ranks, job_host(job, job->control.rank));

    /* Ranks that only wait have no core set aside, so they have to yield too. */
    double most[] = {crowded || !working, (double)job->seat.last_cache_bytes, crowded};
    control_max(&job->control, most, COUNT_OF(most));
    job->control.crowded = job->local.crowded = most[0] > 0;
    job->last_cache_bytes = (uint64_t)most[1];
    job->oversubscribed = most[2] > 0;
    control_free(&workers);
}

bool job_place(struct job *job, bool working, bool oversubscribe, struct problem *problem)
{
    if (!platform.real_hosts) {
        job->seat = (struct seat){.core = -1};
        snprintf(job->cpu, sizeof job->cpu, "simulated");
        /* There is no cache to defeat, so any size will do. */
        job->last_cache_bytes = 1;
        return true;
    }
    watchdog_doing("binding ranks to cores");
    struct machine machine = {0};
    bool loaded = machine_load(&machine, problem);
    if (control_agree(&job->control, problem) && loaded)
        place(job, &machine, working, oversubscribe, problem);
    if (machine.topology)
        hwloc_topology_destroy(machine.topology);
    hwloc_bitmap_free(machine.binding);
    return control_agree(&job->control, problem);
}
