/* The folder of a launch whose roll call has failed. */
#include <stdlib.h>
#include <string.h>

#include "accept/crew.h"
#include "accept/roll/roll.h"
#include "accept/session.h"
#include "accept/stock.h"
#include "base/memory.h"
#include "report/report.h"

/* `card` is NULL if there is none. A stock shows only the rank's own adapter. */
static struct stock *make_stock(const char *host, const struct card *card)
{
    struct stock *stock = allocate(1, sizeof *stock + sizeof(struct adapter));
    stock->host = host;
    if (card && card->rail >= 0) {
        memcpy(stock->own, card->ports[card->rail].name, sizeof stock->own);
        memcpy(stock->adapters[stock->count++].name, stock->own, sizeof stock->own);
    }
    return stock;
}

/* The ranks that would have measured, as far as they are known: enough to name hosts and rails. */
static struct stock **take_stock(const struct tally *tally, bool per_rank, size_t *count)
{
    const struct names *hosts = &tally->hosts.names;
    struct stock **stocks = allocate(tally->ranks + hosts->count + 1, sizeof(struct stock *));
    unsigned *rails = allocate(hosts->count, sizeof *rails);
    for (int rank = 0; rank < tally->ranks; rank++) {
        const struct card *card = &tally->cards[rank];
        int host = tally->host_of[rank];
        unsigned rail = card->rail >= 0 ? 1U << card->rail : ~0U;
        if (host < 0 || (!per_rank && rails[host] & rail))
            continue;
        rails[host] |= rail;
        stocks[(*count)++] = make_stock(hosts->items[host], card);
    }
    for (size_t host = 0; host < hosts->count; host++)
        if (!rails[host])
            stocks[(*count)++] = make_stock(hosts->items[host], NULL);
    free(rails);
    return stocks;
}

static void note_setup(struct notes *setup, const char *command)
{
    struct job alone = {.control = control_create(MPI_COMM_SELF)};
    struct notes notes = {0};
    job_describe(&alone, command, NULL, &notes);
    static const char *const keys[] = {"command", "date", "program", "mpi"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        notes_set(setup, keys[i], "%.8000s", notes_get(&notes, keys[i]));
    notes_free(&notes);
}

static void add_names(struct names *names, const struct names *others)
{
    for (size_t i = 0; i < others->count; i++)
        names_add(names, others->items[i]);
}

static void note_outcome(struct acceptance *acceptance, const struct tally *tally)
{
    struct run *run = &acceptance->run;
    run->finished = false;
    if (run->format == 1 && acceptance->readings.pass > 0)
        run->format_1_passes = acceptance->readings.pass - 1;
    free(run->cause);
    run->cause = text_copy(tally->summary);
    add_names(&run->unreachable, &tally->unreachable);
    add_names(&run->ports_down, &tally->ports_down);
    if (tally_has_fault(tally))
        names_free(&run->stalled);
}

static bool start_links(const char *folder, bool railed, struct problem *problem)
{
    struct output output;
    if (!folder_create(folder, problem) || !folder_open(&output, folder, LINKS_FILE, problem))
        return false;
    fputs(readings_header(railed), output.stream);
    output.only_new = true;
    return output_commit(&output, problem);
}

/* The verdict is that of `judge` on what was written. */
static bool write_folder(struct session *session, struct problem *problem)
{
    const char *folder = session->folder;
    struct acceptance *begun = &session->acceptance;
    struct acceptance written = {0};
    struct report report = {&written};
    /* The adapters are left to a launch that can ask every host for them. */
    begun->run.has_inventory = folder_has(folder, ADAPTERS_FILE);
    bool ok = (session->resumed || start_links(folder, begun->readings.railed, problem)) &&
              folder_keep_criteria(folder, &begun->run, &begun->criteria,
                                   &session->request->criteria, problem) &&
              folder_write_run(folder, &begun->run, problem) &&
              acceptance_read(&written, folder, &(struct criteria_options){0}, problem) &&
              acceptance_conclude(&written, problem) &&
              report_write_files(folder, &report, problem);
    if (ok) {
        report_print(stdout, &report, folder);
        problem->status = verdict_status(&written.verdict);
    }
    acceptance_free(&written);
    return ok;
}

void roll_record(const struct tally *tally, const struct launch *launch, struct problem *problem)
{
    const struct request *request = launch->context;
    size_t members = 0;
    struct stock **stocks = take_stock(tally, request->per_rank, &members);
    struct session session = {0};
    struct workload workload = {0};
    bool several = (request->per_rank ? members : tally->hosts.names.count) > 1;
    bool ok = several && session_prepare(&session, stocks, request, &workload, problem);
    if (ok) {
        if (!session.resumed)
            note_setup(&session.acceptance.run.setup, launch->command);
        note_outcome(&session.acceptance, tally);
        ok = write_folder(&session, problem);
    }
    if (ok || !several)
        problem_set(problem, status_worse(problem->status, STATUS_INCOMPLETE), "%s",
                    tally->summary);
    else
        problem_prefix(problem, "%s, but there is no verdict", tally->summary);
    session_free(&session);
    stocks_free(stocks);
}
