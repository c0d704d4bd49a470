#include "cluster/memory/devices.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "cluster/memory/nearest.h"
#include "cluster/watchdog.h"
#include "modules/support/platform.h"

/* To the rank's own adapter or, where MPI chooses, to the nearest of those that it may take. */
static int closeness_of(const struct adapters *adapters, const struct device *device)
{
    int closeness = 0;
    for (const struct adapter *at = adapters->items; at < adapters->items + adapters->count; at++)
        if (adapters->own ? at == adapters->own : at->wanted && !at->down) {
            int own = pci_closeness("", at->address, device->address);
            closeness = MAX(closeness, own);
        }
    return closeness;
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

static struct offer make_offer(const struct job *job, const struct memory_kind *kind,
                               enum memory_use use, struct problem *problem)
{
    struct offer offer = {0};
    if (use == MEMORY_UNUSED)
        return offer;
    if (!platform.real_hosts)
        problem_set(problem, STATUS_USAGE, "a simulation has no GPUs");
    else if (kind->list(offer.devices, &offer.count, problem) && use == MEMORY_SENT)
        ask_mpi(kind, problem);
    for (int i = 0; i < offer.count; i++)
        offer.closeness[i] = closeness_of(&job->adapters, &offer.devices[i]);
    return offer;
}

/* Collective. */
static void note_devices(const struct job *job, const struct device *own, struct notes *notes)
{
    struct device *all = control_gather(&job->control, own, sizeof *own);
    struct names lines = {0};
    for (int rank = 0; all && rank < job->control.ranks; rank++)
        if (*all[rank].address)
            *APPEND(lines.items, lines.count) =
                text_format("rank %d %s at %s", rank, all[rank].name, all[rank].address);
    char *text = names_join(&lines, " | ");
    if (lines.count > 0)
        notes_set(notes, "gpus", "%s", text);
    free(text);
    names_free(&lines);
    free(all);
}

/* Collective over the host. */
static struct device take_device(const struct job *job, const struct memory_kind *kind,
                                 enum memory_use use, bool oversubscribe, struct problem *problem)
{
    const struct control *local = &job->local;
    struct offer offer = make_offer(job, kind, use, problem);
    struct offer *offers = control_share(local, &offer, sizeof offer);
    int *chosen = allocate(local->ranks, sizeof *chosen);
    bool shared = devices_assign(offers, local->ranks, chosen);
    int own = chosen[local->rank];
    free(chosen);
    free(offers);
    if (own >= 0 && problem->status == STATUS_DONE) {
        if (shared && !oversubscribe)
            problem_set(problem, STATUS_USAGE,
                        "the ranks cannot have a GPU each. Start fewer, allow them more GPUs, or "
                        "give --oversubscribe");
        else
            kind->choose(own, problem);
    }
    if (problem->status != STATUS_DONE)
        problem_prefix(problem, "--memory %s on %s", kind->name, job_host(job, job->control.rank));
    return own >= 0 ? offer.devices[own] : (struct device){0};
}

bool devices_open(const struct job *job, const enum memory_use uses[MEMORY_KINDS],
                  bool oversubscribe, struct notes *notes, struct problem *problem)
{
    watchdog_doing("opening the GPUs");
    struct device own = {0};
    for (int kind = MEMORY_HOST + 1; kind < MEMORY_KINDS; kind++) {
        struct device taken =
            take_device(job, memory_kinds[kind], uses[kind], oversubscribe, problem);
        own = *taken.address ? taken : own;
        if (!control_agree(&job->control, problem))
            return false;
    }
    note_devices(job, &own, notes);
    return true;
}
