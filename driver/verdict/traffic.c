/* Whether every adapter was judged, and the bytes took the ones that they should have. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/rails.h"

enum lapse {
    UNJUDGED, /* it has several adapters, and some had no rank */
    STRAYED,  /* a rank's bytes took other adapters than its own */
    IDLE,     /* they went round an RDMA port */
    NOWHERE,  /* they took no adapter */
    UNPROVEN, /* it has several adapters, and no counters */
    LAPSES,
};

static bool has_figures(const struct acceptance *acceptance, int rail, const char *name)
{
    int host = roster_find(&acceptance->readings.hosts, name);
    const struct survey *survey = &acceptance->rails[rail].survey;
    return host >= 0 && host < survey->tree.host_count &&
           survey->hosts[host].latency_us + survey->hosts[host].mb_per_s[SENDER] > 0;
}

static bool has_strayed(const struct port *port, double least_bytes)
{
    double bytes = (double)port->rail_bytes + (double)port->stray_bytes;
    double sent = (double)port->adapter.counters[COUNTER_SENT];
    double received = (double)port->adapter.counters[COUNTER_RECEIVED];
    return (double)port->rail_bytes < OWN_PORT_SHARE * bytes || bytes < least_bytes ||
           MIN(sent, received) < ONE_WAY_SHARE * MAX(sent, received);
}

/* As bits. `least_bytes` is what the host has surely moved. */
static unsigned find_lapses(const struct acceptance *acceptance, const char *name,
                            struct host_ports ports, double least_bytes)
{
    const struct run *run = &acceptance->run;
    struct detour detour = least_bytes > 0 ? ports_detour(ports, least_bytes) : (struct detour){0};
    unsigned lapses = (detour.kind == DETOUR_OVER_IP) << IDLE | (detour.kind == DETOUR_NO_ADAPTER)
                                                                    << NOWHERE;
    bool owed = run->finished && names_find(&run->absent, name) < 0;
    bool held = least_bytes > 0 && lapses == 0 && (run->rails.count > 0 || run->adapters);
    for (size_t i = 0; i < ports.count; i++) {
        const struct port *port = &ports.items[i];
        if (!port->adapter.wanted || port->was_down)
            continue;
        if (port->rail == NO_RAIL || !has_figures(acceptance, port->rail, name))
            lapses |= (ports_wanted(ports) > 1 && (port->rail == NO_RAIL || owed)) << UNJUDGED;
        else if (!adapter_counts_bytes(&port->adapter))
            lapses |= held << UNPROVEN;
        else if (has_strayed(port, owed ? least_bytes : 0))
            lapses |= held << STRAYED;
    }
    return lapses;
}

/* With --per-rank, a host's figures are under its ranks' names. */
static double least_bytes_of(const struct acceptance *acceptance, const char *name)
{
    const struct run *run = &acceptance->run;
    int largest = readings_largest_size(&acceptance->readings);
    bool sent = run->per_rank ? run->finished && run->scope != SCOPE_HOST
                              : has_figures(acceptance, 0, name);
    return largest >= 0 && sent ? (double)acceptance->readings.sizes[largest] : 0;
}

bool host_took_its_adapters(const struct acceptance *acceptance, const char *host)
{
    struct host_ports ports = inventory_find(&acceptance->inventory, host);
    unsigned lapses = find_lapses(acceptance, host, ports, least_bytes_of(acceptance, host));
    return (lapses & ~(1U << UNPROVEN)) == 0;
}

static void report_unjudged(struct acceptance *acceptance, const char *hosts, int most)
{
    const struct run *run = &acceptance->run;
    struct names *gaps = &acceptance->verdict.gaps;
    if (run->per_rank)
        sentence_add(gaps,
                     "--per-rank does not judge the adapters of %s one by one; leave it out, or "
                     "choose one with --adapter",
                     hosts);
    else if (run->users_variable)
        sentence_add(gaps,
                     "not every adapter of %s was judged, since %s chose among them; unset it, or "
                     "name those that count with --adapter",
                     hosts, run->users_variable);
    else if ((int)run->rails.count >= most)
        sentence_add(gaps,
                     "not every adapter of %s was judged: each takes a rank, and a partner on its "
                     "rail. Start %d ranks on every host, or name those that count with --adapter",
                     hosts, most);
    else
        sentence_add(
            gaps,
            "not every adapter of %s was judged; start a rank for each, as in \"srun "
            "--ntasks-per-node=%d pipesweep accept ...\" (mpiexec: -ppn %d, or -N %d for Open "
            "MPI), or name those that count with --adapter",
            hosts, most, most, most);
}

static void report(struct acceptance *acceptance, enum lapse lapse, const char *hosts, int most)
{
    struct verdict *verdict = &acceptance->verdict;
    if (lapse == UNJUDGED)
        report_unjudged(acceptance, hosts, most);
    if (lapse == STRAYED)
        sentence_add(&verdict->gaps,
                     "the bytes of %s did not keep to the adapter that was to be judged; "
                     "see adapters.csv, and the MPI's settings",
                     hosts);
    if (lapse == IDLE)
        sentence_add(&verdict->gaps,
                     "the bytes of %s went over Ethernet or IPoIB while an RDMA port "
                     "stood idle; check the MPI's transports, or name the interface with --adapter",
                     hosts);
    if (lapse == NOWHERE)
        sentence_add(&verdict->gaps,
                     "the bytes of %s went over no adapter, so no network was tested; "
                     "the MPI may have used shared memory",
                     hosts);
    if (lapse == UNPROVEN)
        sentence_add(&verdict->remarks,
                     "The adapters of %s count no bytes, so nothing shows that "
                     "each rank kept to its own.",
                     hosts);
}

void judge_traffic(struct acceptance *acceptance)
{
    const struct inventory *inventory = &acceptance->inventory;
    int hosts = (int)inventory->hosts.names.count;
    unsigned *lapses = allocate(hosts, sizeof *lapses);
    int most = 0;
    for (int host = 0; hosts > 1 && host < hosts; host++) {
        const char *name = inventory->hosts.names.items[host];
        if (acceptance->run.per_rank || run_judges(&acceptance->run, name))
            lapses[host] = find_lapses(acceptance, name, inventory->ports[host],
                                       least_bytes_of(acceptance, name));
        most = MAX(most, ports_wanted(inventory->ports[host]));
    }
    int *chosen = allocate(hosts, sizeof *chosen);
    for (enum lapse lapse = 0; lapse < LAPSES; lapse++) {
        int count = 0;
        for (int host = 0; host < hosts; host++)
            if (lapses[host] & 1U << lapse)
                chosen[count++] = host;
        char *names = roster_brief(&inventory->hosts, chosen, count);
        if (count > 0)
            report(acceptance, lapse, names, most);
        free(names);
    }
    if (acceptance->run.adapters)
        sentence_add(&acceptance->verdict.remarks, "Only the adapters of --adapter %s were judged.",
                     acceptance->run.adapters);
    free(chosen);
    free(lapses);
}
