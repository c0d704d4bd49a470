#include "cluster/adapters/carriers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/watchdog.h"
#include "folder/inventory.h"
#include "modules/support/platform.h"

/* Of a host's bytes. What carried less is taken for its other traffic. */
#define NOTED_SHARE 0.05
/* Some drivers fetch their counters from the adapter only every second or two. */
#define LAG_STEPS 20
#define LAG_STEP_US 100000

/* From a host's first rank; empty from the others. */
struct account {
    char carriers[400];
    char detour[160];
};

static struct adapters read_again(const struct adapters *adapters)
{
    struct adapters copy = {allocate(adapters->count, sizeof *copy.items), adapters->count};
    for (size_t i = 0; i < copy.count; i++)
        copy.items[i] = adapters->items[i];
    if (copy.count > 0)
        adapters_refresh(&copy);
    return copy;
}

struct adapters carriers_begin(const struct job *job)
{
    bool counts = platform.real_hosts && job->hosts.count > 1 && job->local.rank == 0;
    return counts ? read_again(&job->adapters) : (struct adapters){0};
}

static struct adapters read_gains(const struct adapters *before, double least_bytes)
{
    for (int step = 0;; step++) {
        struct adapters gains = read_again(before);
        for (size_t i = 0; i < gains.count; i++)
            gains.items[i] = adapter_since(&before->items[i], &gains.items[i]);
        if (step == LAG_STEPS ||
            adapters_detour(gains.items, gains.count, least_bytes).kind != DETOUR_NO_ADAPTER)
            return gains;
        adapters_free(&gains);
        usleep(LAG_STEP_US);
    }
}

static double carried(const struct adapters *gains, size_t index)
{
    return adapter_carried(gains->items, gains->count, &gains->items[index]);
}

static void list_carriers(const struct adapters *gains, struct account *account)
{
    double all_bytes = 0;
    for (size_t i = 0; i < gains->count; i++)
        all_bytes += carried(gains, i);
    struct names parts = {0};
    for (size_t i = 0; i < gains->count; i++) {
        const struct adapter *adapter = &gains->items[i];
        const char *kind = adapter_kind_names[adapter->kind];
        if (adapter->wanted && !adapter_counts_bytes(adapter))
            sentence_add(&parts, "perhaps %s (%s, counts no bytes)", adapter->name, kind);
        else if (carried(gains, i) > NOTED_SHARE * all_bytes)
            sentence_add(&parts, "%s (%s%s%s)", adapter->name, kind,
                         adapter->mb_per_s > 0 ? ", " : "",
                         adapter->mb_per_s > 0 ? format_bit_rate(adapter->mb_per_s).text : "");
    }
    char *list = names_join(&parts, " and ");
    snprintf(account->carriers, sizeof account->carriers, "%s", list);
    free(list);
    names_free(&parts);
}

static struct account give_account(const struct adapters *gains, double least_bytes, bool chosen)
{
    struct account account = {0};
    list_carriers(gains, &account);
    struct detour detour = adapters_detour(gains->items, gains->count, least_bytes);
    const struct adapter *stray = adapters_stray(gains->items, gains->count, least_bytes);
    if (detour.kind == DETOUR_NO_ADAPTER)
        account = (struct account){"none", "over no adapter, so perhaps through shared memory"};
    else if (detour.kind == DETOUR_OVER_IP)
        snprintf(account.detour, sizeof account.detour, "over %s (%s), while %s (%s) %s",
                 detour.carrier->name, adapter_kind_names[detour.carrier->kind], detour.idle->name,
                 adapter_kind_names[detour.idle->kind],
                 detour.idle->down ? "was down" : "stood idle");
    else if (chosen && stray)
        snprintf(account.detour, sizeof account.detour, "over %s, which --adapter does not name",
                 stray->name);
    return account;
}

static void note_accounts(const struct job *job, const struct account *accounts,
                          struct notes *notes)
{
    struct names carriers = {0};
    char *detour = NULL;
    int detours = 0;
    for (int rank = 0; rank < job->control.ranks; rank++) {
        if (*accounts[rank].carriers)
            sentence_add(&carriers, "%s %s", job_host(job, rank), accounts[rank].carriers);
        if (*accounts[rank].detour && detours++ == 0)
            detour =
                text_format("the bytes of %s went %s", job_host(job, rank), accounts[rank].detour);
    }
    char *list = names_join(&carriers, " | ");
    if (carriers.count > 0)
        notes_set(notes, "adapters", "%s", list);
    if (detours == 1)
        notes_set(notes, "detour", "%s", detour);
    else if (detours > 1)
        notes_set(notes, "detour", "%s; %d of %zu hosts took a detour", detour, detours,
                  job->hosts.count);
    if (detours > 0)
        notify("warning: %s", notes_get(notes, "detour"));
    free(list);
    free(detour);
    names_free(&carriers);
}

void carriers_end(const struct job *job, struct adapters *before, double least_bytes, bool chosen,
                  struct notes *notes)
{
    if (job->hosts.count == 1 || !platform.real_hosts)
        return;
    watchdog_doing("reading the adapters' counters");
    watchdog_waiting(LAG_STEPS * LAG_STEP_US * 1e-6, false);
    control_sum(&job->local, &least_bytes, 1);
    struct adapters gains = read_gains(before, least_bytes);
    struct account account = give_account(&gains, least_bytes, chosen);
    struct account *accounts = control_gather(&job->control, &account, sizeof account);
    if (accounts)
        note_accounts(job, accounts, notes);
    free(accounts);
    adapters_free(&gains);
    adapters_free(before);
}
