#include "cluster/adapters/hold.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"
#include "cluster/adapters/variables.h"

static bool want_named(struct adapters *adapters, const char *chosen, struct problem *problem)
{
    if (adapters->count == 0)
        return REFUSE(problem, "this host shows no adapter");
    struct names known = {0};
    for (size_t i = 0; i < adapters->count; i++) {
        names_add(&known, adapters->items[i].name);
        adapters->items[i].wanted = false;
    }
    struct names typed = names_split(chosen, ",");
    bool valid = true;
    for (size_t i = 0; valid && i < typed.count; i++) {
        int index;
        valid = names_choose(&known, "adapter", typed.items[i], &index, problem);
        if (!valid)
            break;
        struct adapter *adapter = &adapters->items[index];
        adapter->wanted = true;
        if (!adapter_is_rdma(adapter) && !*adapter->interface && !adapter->down)
            valid = REFUSE(problem, "%s has no IP address", adapter->name);
    }
    names_free(&typed);
    names_free(&known);
    return valid;
}

/* A port that is down would stop MPI_Init, and with it the run that is to name that port. */
static const struct adapter *stand_in(const struct adapters *adapters, const struct adapter *down)
{
    const struct adapter *best = NULL;
    for (size_t step = 1; step < adapters->count; step++) {
        size_t index = ((size_t)(down - adapters->items) + step) % adapters->count;
        const struct adapter *other = &adapters->items[index];
        bool usable = !other->down && (adapter_is_rdma(other) || *other->interface);
        if (usable && other->kind == down->kind && (!best || (other->wanted && !best->wanted)))
            best = other;
    }
    return best;
}

/* To those of them that are up. Changes the list. */
static void hold_to(const struct adapters *adapters, const struct adapter **list, size_t count)
{
    size_t up = 0;
    for (size_t i = 0; i < count; i++)
        if (!list[i]->down)
            list[up++] = list[i];
    if (up == 0 && (list[0] = stand_in(adapters, list[0])))
        up = 1;
    variables_set(list, up);
}

bool adapters_hold(struct adapters *adapters, const char *chosen, bool rank_each,
                   struct local_rank local, struct problem *problem)
{
    if (chosen && !want_named(adapters, chosen, problem))
        return false;
    const struct adapter **wanted = NULL;
    size_t count = 0;
    for (size_t i = 0; i < adapters->count; i++)
        if (adapters->items[i].wanted)
            *APPEND(wanted, count) = &adapters->items[i];
    if (count > 1 || (chosen && count > 0)) {
        adapters->users_variable = variables_of_user(adapters, &adapters->own);
        size_t rank = (size_t)local.rank;
        bool each = rank_each && (size_t)local.ranks >= count && count <= RAILS_MAX;
        if (!adapters->users_variable && each) {
            adapters->own = rank < count ? wanted[rank] : NULL;
            hold_to(adapters, &wanted[rank % count], 1);
        } else if (!adapters->users_variable && chosen) {
            adapters->own = count == 1 ? wanted[0] : NULL;
            hold_to(adapters, wanted, count);
        }
    }
    free(wanted);
    return true;
}
