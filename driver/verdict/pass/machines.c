/* With --per-rank the endpoints are ranks, but it is a machine that gets drained. */
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

/* Format 1 judged the pairs within a machine too. */
int *find_machines(const struct pass *pass)
{
    if (!pass->run->per_rank || pass->as_found)
        return NULL;
    int *machine_of = allocate(pass->hosts, sizeof *machine_of);
    struct roster machines = {0};
    for (int host = 0; host < pass->hosts; host++) {
        char *name = rank_host(pass->names[host]);
        roster_add(&machines, name, &machine_of[host], &(struct problem){0});
        free(name);
    }
    if (machines.names.count < 2) {
        free(machine_of);
        machine_of = NULL;
    }
    roster_free(&machines);
    return machine_of;
}

static void blame_machine(const struct pass *pass, struct finding *finding)
{
    struct names ranks = names_split(finding->subject, " ");
    struct names machines = {0};
    for (size_t i = 0; i < ranks.count; i++) {
        char *name = rank_host(ranks.items[i]);
        sentence_add(&machines, "%s", name);
        free(name);
    }
    if (finding->kind == KIND_HOST || pass->machine_of) {
        char *list = names_brief(&ranks);
        char *detail = text_format("%s%sseen on %s", finding->detail ? finding->detail : "",
                                   finding->detail ? "; " : "", list);
        free(list);
        free(finding->detail);
        free(finding->subject);
        finding->detail = detail;
        finding->subject = names_join(&machines, " ");
        finding->kind = machines.count == 1 ? KIND_HOST : finding->kind;
    }
    names_free(&machines);
    names_free(&ranks);
}

void blame_machines(struct pass *pass)
{
    if (!pass->run->per_rank)
        return;
    struct findings *findings = &pass->verdict->findings;
    for (size_t i = 0; i < findings->count; i++)
        if (*findings->items[i].subject)
            blame_machine(pass, &findings->items[i]);
    sentence_add(&pass->verdict->remarks,
                 "Every rank was an endpoint. Pairs within a host crossed no network%s.",
                 pass->machine_of ? ", and were judged only on their data" : "");
}
