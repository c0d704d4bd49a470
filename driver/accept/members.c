#include "accept/members.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/watchdog.h"

static bool has_further_adapter(const struct job *job)
{
    struct {
        char text[sizeof job->adapters.own->name];
    } own = {""}, *names;
    if (job->adapters.own)
        memcpy(own.text, job->adapters.own->name, sizeof own.text);
    names = control_share(&job->local, &own, sizeof own);
    bool further = *own.text && *names[0].text;
    for (int earlier = 0; earlier < job->local.rank; earlier++)
        further &= strcmp(names[earlier].text, own.text) != 0;
    free(names);
    return further;
}

void members_open(struct members *members, struct job *job, bool per_rank)
{
    watchdog_doing("setting up");
    watchdog_waiting(0, job->control.rank != 0);
    bool further = has_further_adapter(job);
    *members = (struct members){job, per_rank || job->local.rank == 0 || further};
    MPI_Comm comm;
    MPI_Comm_split(job->control.comm, members->member, job->control.rank, &comm);
    members->control = control_create(comm);
    if (!members->member)
        return;
    members->rank_of = control_share(&members->control, &job->control.rank, sizeof(int));
    double most = (double)job->adapters.count;
    control_max(&members->control, &most, 1);
    members->most_adapters = (size_t)most;
}

static size_t stock_bytes(size_t adapters)
{
    return sizeof(struct stock) + adapters * sizeof(struct adapter);
}

/* A host's first rank speaks for all its adapters, and any other only names its own. */
static struct stock *own_stock(struct job *job, bool measured)
{
    struct adapters *adapters = &job->adapters;
    struct stock *stock = allocate(1, stock_bytes(adapters->count));
    stock->first = job->local.rank == 0;
    if (adapters->own)
        memcpy(stock->own, adapters->own->name, sizeof stock->own);
    if (adapters->users_variable)
        snprintf(stock->users_variable, sizeof stock->users_variable, "%s",
                 adapters->users_variable);
    const struct adapter *listed = stock->first ? adapters->items : measured ? NULL : adapters->own;
    stock->count = stock->first ? adapters->count : listed != NULL;
    for (size_t i = 0; i < stock->count; i++)
        stock->adapters[i] = listed[i];
    if (stock->first && measured)
        adapters_refresh(adapters);
    for (size_t i = 0; measured && i < stock->count; i++)
        stock->adapters[i] = adapter_since(&stock->adapters[i], &listed[i]);
    return stock;
}

struct stock **members_take_stock(const struct members *members, bool measured)
{
    const struct control *control = &members->control;
    watchdog_doing("reading the adapters");
    watchdog_waiting(0, control->rank != 0);
    struct stock *own = own_stock(members->job, measured);
    if (control->rank != 0) {
        control_submit(control, own, stock_bytes(own->count));
        free(own);
        return NULL;
    }
    struct stock **stocks = allocate(control->ranks + 1, sizeof(struct stock *));
    stocks[0] = own;
    struct stock *arrived = allocate(1, stock_bytes(members->most_adapters));
    for (int left = control->ranks - 1; left > 0; left--) {
        int member = control_receive(control, arrived, stock_bytes(members->most_adapters));
        stocks[member] = allocate(1, stock_bytes(arrived->count));
        memcpy(stocks[member], arrived, stock_bytes(arrived->count));
        watchdog_pulse();
    }
    free(arrived);
    for (int member = 0; member < control->ranks; member++)
        stocks[member]->host = job_host(members->job, members->rank_of[member]);
    return stocks;
}

void members_close(struct members *members)
{
    free(members->rank_of);
    control_free(&members->control);
}
