#include "cluster/memory/devices.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "cluster/adapters/hold.h"
#include "cluster/memory/nearest.h"
#include "cluster/watchdog.h"
#include "modules/support/platform.h"

/* More than any number of shared bridges gives. */
#define KEPT_CLOSENESS 1000
#define RANKS_LISTED 64

/* To `own` or, where that is NULL and MPI chooses, to the nearest adapter that it may take. */
static void find_closeness(struct offer *offer, const struct adapters *adapters,
                           const struct adapter *own)
{
    for (int i = 0; i < offer->count; i++) {
        offer->closeness[i] = 0;
        for (const struct adapter *at = adapters->items; at < adapters->items + adapters->count;
             at++)
            if (own ? at == own : at->wanted && !at->down) {
                int closeness = pci_closeness("", at->address, offer->devices[i].address);
                offer->closeness[i] = MAX(offer->closeness[i], closeness);
            }
    }
}

/* What devices_assign will give this rank, if the host's ranks see the same devices and need one
 * each. With `rank_each`, the first ranks have an adapter each, and further ones need none. */
static int foresee(struct offer own, const struct adapters *adapters, bool rank_each)
{
    struct local_rank local = local_rank_detect();
    struct offer *offers = allocate(local.ranks, sizeof *offers);
    int *chosen = allocate(local.ranks, sizeof *chosen);
    const struct adapter *next = adapters->items;
    const struct adapter *end = next + adapters->count;
    for (int rank = 0; rank < local.ranks; rank++) {
        while (next < end && !next->wanted)
            next++;
        const struct adapter *adapter = rank_each && next < end ? next++ : NULL;
        if (rank_each && rank > 0 && !adapter)
            break;
        offers[rank] = own;
        find_closeness(&offers[rank], adapters,
                       rank_each && adapters->own ? adapter : adapters->own);
    }
    devices_assign(offers, (int)local.ranks, chosen);
    int device = chosen[local.rank];
    free(chosen);
    free(offers);
    return device;
}

void devices_open_early(struct job *job, const struct launch *launch)
{
    for (int index = MEMORY_HOST + 1; index < MEMORY_KINDS; index++) {
        const struct memory_kind *kind = memory_kinds[index];
        struct offer offer = {0};
        struct problem ignored;
        bool listed = platform.real_hosts && launch->memory && strstr(launch->memory, kind->name) &&
                      kind->list(offer.devices, &offer.count, &ignored);
        int device = listed ? foresee(offer, &job->adapters, launch->rank_each) : -1;
        job->devices[index] = device >= 0 && kind->choose(device, &ignored) ? device : -1;
    }
}

/* An MPI that cannot be asked is tried; see pool.h for what happens if it then fails. */
static bool ask_mpi(const struct memory_kind *kind, struct problem *problem)
{
    int (*query)(void);
    void *symbol = dlsym(RTLD_DEFAULT, kind->mpi_query);
    memcpy(&query, &symbol, sizeof query);
    return !query || query() ||
           REFUSE(problem,
                  "%s says that it cannot take such buffers; use an MPI that was built for them, "
                  "with that support turned on",
                  mpi_library().text);
}

static struct offer make_offer(const struct job *job, int index, enum memory_use use,
                               struct problem *problem)
{
    const struct memory_kind *kind = memory_kinds[index];
    struct offer offer = {0};
    if (use == MEMORY_UNUSED)
        return offer;
    if (!platform.real_hosts)
        problem_set(problem, STATUS_USAGE, "a simulation has no GPUs");
    else if (kind->list(offer.devices, &offer.count, problem) && use == MEMORY_SENT)
        ask_mpi(kind, problem);
    find_closeness(&offer, &job->adapters, job->adapters.own);
    /* A rank keeps the one that MPI has seen, unless another needs it more. */
    if (job->devices[index] >= 0 && job->devices[index] < offer.count)
        offer.closeness[job->devices[index]] += KEPT_CLOSENESS;
    return offer;
}

struct holding {
    struct device device; /* all zero for none */
    bool shared;          /* some of its host's are */
};

static bool is_alike(const struct holding *first, const struct holding *second)
{
    return strcmp(first->device.address, second->device.address) == 0 &&
           strcmp(first->device.name, second->device.name) == 0;
}

/* Collective. In a large job, ranks with the same model at the same address are counted. */
static void note_devices(const struct job *job, const struct holding *own, struct notes *notes)
{
    int ranks = job->control.ranks;
    struct holding *all = control_gather(&job->control, own, sizeof *own);
    struct names lines = {0};
    for (int rank = 0; all && rank < ranks; rank++) {
        const struct device *device = &all[rank].device;
        if (!*device->address)
            continue;
        if (all[rank].shared)
            notes_set(notes, NOTE_SHARED_GPUS,
                      "ranks share a GPU, as on %s, so times include its switching between them",
                      job_host(job, rank));
        if (ranks <= RANKS_LISTED) {
            sentence_add(&lines, "rank %d on %s: %s at %s", rank, job_host(job, rank), device->name,
                         device->address);
            continue;
        }
        int alike = 1;
        for (int other = rank + 1; other < ranks; other++)
            if (is_alike(&all[other], &all[rank])) {
                all[other].device = (struct device){0};
                alike++;
            }
        sentence_add(&lines, "%d like rank %d on %s: %s at %s", alike, rank, job_host(job, rank),
                     device->name, device->address);
    }
    char *text = names_join(&lines, " | ");
    if (lines.count > 0)
        notes_set(notes, "gpus", "%s", text);
    free(text);
    names_free(&lines);
    free(all);
}

/* Collective over the host. Sets `holding` if this rank needs one of the kind. */
static void take_device(const struct job *job, int index, enum memory_use use, bool oversubscribe,
                        struct holding *holding, struct problem *problem)
{
    const struct control *local = &job->local;
    struct offer offer = make_offer(job, index, use, problem);
    struct offer *offers = control_share(local, &offer, sizeof offer);
    int *chosen = allocate(local->ranks, sizeof *chosen);
    bool shared = devices_assign(offers, local->ranks, chosen);
    int own = chosen[local->rank];
    free(chosen);
    free(offers);
    if (own >= 0 && problem->status == STATUS_DONE) {
        *holding = (struct holding){offer.devices[own], shared};
        if (shared && !oversubscribe)
            problem_set(problem, STATUS_USAGE,
                        "the ranks cannot have a GPU each. Start fewer, allow them more GPUs, or "
                        "give --oversubscribe");
        else
            memory_kinds[index]->choose(own, problem);
    }
    if (problem->status != STATUS_DONE)
        problem_prefix(problem, "--memory %s on %s", memory_kinds[index]->name,
                       job_host(job, job->control.rank));
}

bool devices_open(const struct job *job, const enum memory_use uses[MEMORY_KINDS],
                  bool oversubscribe, struct notes *notes, struct problem *problem)
{
    watchdog_doing("opening the GPUs");
    struct holding holding = {0};
    for (int index = MEMORY_HOST + 1; index < MEMORY_KINDS; index++) {
        take_device(job, index, uses[index], oversubscribe, &holding, problem);
        if (!control_agree(&job->control, problem))
            return false;
    }
    note_devices(job, &holding, notes);
    return true;
}

void devices_try_mpi(const struct control *control, char *buffer)
{
    char host[128];
    memset(host, 0x5a, sizeof host);
    buffer = buffer ? buffer : host;
    watchdog_doing("trying whether MPI takes the GPU's memory");
    MPI_Comm comm;
    MPI_Comm_dup(control->comm, &comm);
    MPI_Request request;
    MPI_Irecv(buffer + 64, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Send(buffer, 8, MPI_BYTE, (control->rank + 1) % control->ranks, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}
