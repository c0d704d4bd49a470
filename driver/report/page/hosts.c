/* The table of hosts. In a large cluster, those of a leaf that are alike share a row. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "report/page/page.h"

/* The rows that hosts may have to themselves. The worst hosts get them first. */
#define OWN_ROWS_MOST 160
#define SHARED_ROWS_MOST 256
#define ADAPTER_TEXTS_MOST 3

struct table {
    FILE *stream;
    const struct digest *digest;
    const struct survey *survey; /* whose leaves order the rows */
    bool has_leaves;
    bool names_leaves;
    bool has_adapters;
};

/* Some hosts, on the rails from one to another. */
struct row {
    const int *hosts;
    int count;
    int first_rail;
    int last_rail;
};

static char *describe_port(const struct digest *digest, const struct port *port, bool judged)
{
    const struct adapter *adapter = &port->adapter;
    struct names parts = {0};
    if (adapter->down || !judged)
        names_add(&parts, adapter->down ? "down" : "not judged");
    names_add(&parts, *adapter->model ? adapter->model : adapter_kind_names[adapter->kind]);
    if (adapter->mb_per_s > 0)
        sentence_add(&parts, "%s", format_rate_in(digest->unit, adapter->mb_per_s).text);
    if (adapter->pcie.lanes > 0)
        sentence_add(&parts, "PCIe %g GT/s x%d", adapter->pcie.gt_per_s, adapter->pcie.lanes);
    if (adapter->mtu > 0)
        sentence_add(&parts, "MTU %d", adapter->mtu);
    if (*adapter->firmware)
        sentence_add(&parts, "firmware %s", adapter->firmware);
    char *text = names_join(&parts, ", ");
    names_free(&parts);
    return text;
}

/* Each description once, with the names of the ports that it fits. */
struct adapter_texts {
    struct names texts;
    struct names ports[ADAPTER_TEXTS_MOST + 1];
};

/* A host's first row also has the ports that should have been on a rail. */
static void gather_ports(const struct digest *digest, struct row row, int endpoint,
                         struct adapter_texts *all)
{
    const char *host = digest->states.hosts.names.items[digest->states.host_of[endpoint]];
    struct host_ports ports = inventory_find(&digest->acceptance->inventory, host);
    for (const struct port *port = ports.items; port < ports.items + ports.count; port++) {
        int rail = port->rail;
        bool spare = rail == NO_RAIL && port->adapter.wanted && row.first_rail == 0;
        if (!spare && (rail < row.first_rail || rail > row.last_rail))
            continue;
        char *text = describe_port(digest, port, !spare || ports_wanted(ports) == 1);
        if (all->texts.count <= ADAPTER_TEXTS_MOST)
            sentence_add(&all->texts, "%s", text);
        int at = names_find(&all->texts, text);
        if (at >= 0)
            sentence_add(&all->ports[at], "%s", port->adapter.name);
        free(text);
    }
}

static void write_adapters(const struct table *table, struct row row)
{
    struct adapter_texts all = {0};
    for (int i = 0; i < row.count; i++)
        gather_ports(table->digest, row, row.hosts[i], &all);
    const char *rail = rail_name(&table->digest->acceptance->run, row.first_rail);
    write_element(table->stream, "<td>",
                  row.first_rail == RAIL_ALL                                        ? "all together"
                  : all.texts.count == 0 && rail && row.first_rail == row.last_rail ? rail
                                                                                    : "",
                  "");
    for (size_t i = 0; i < all.texts.count; i++) {
        names_sort(&all.ports[i]);
        fputs(i ? "<br>" : "", table->stream);
        if (i < ADAPTER_TEXTS_MOST) {
            write_and_free(table->stream, "<b>", names_brief(&all.ports[i]), "</b> ");
            write_element(table->stream, "", all.texts.items[i], "");
        } else {
            fputs("and others; see adapters.csv", table->stream);
        }
        names_free(&all.ports[i]);
    }
    fputs("</td>", table->stream);
    names_free(&all.texts);
}

static void write_figures(const struct table *table, struct row row)
{
    struct range rates[2] = {{0}};
    struct range shares = {0};
    struct range latencies = {0};
    for (int rail = row.first_rail; rail <= row.last_rail; rail++) {
        for (int i = 0; i < row.count; i++) {
            struct host_figures own = figures_on(table->digest->acceptance, rail, row.hosts[i]);
            range_include(&latencies, own.latency_us);
            for (enum end end = SENDER; end <= RECEIVER; end++) {
                range_include(&rates[end], own.mb_per_s[end]);
                range_include(&shares,
                              own.line_mb_per_s > 0 ? own.mb_per_s[end] / own.line_mb_per_s : 0);
            }
        }
    }
    for (enum end end = SENDER; end <= RECEIVER; end++)
        write_element(table->stream, "<td>",
                      format_range(rates[end], table->digest->unit.mb_per_s).text, "</td>");
    fputs("<td>", table->stream);
    if (shares.least > 0)
        fprintf(table->stream, "%d%%", percent_of(shares.least, 1));
    write_element(table->stream, "</td><td>", format_range(latencies, 1).text, "</td></tr>\n");
}

static void write_state(const struct table *table, const int *hosts, int count, int rows)
{
    const struct digest *digest = table->digest;
    enum host_state state = state_of(digest, hosts[0]);
    fprintf(table->stream, "<td rowspan=\"%d\" class=\"%s\">%s ", rows, state_classes[state],
            host_state_names[state]);
    int badges = 0;
    for (size_t at = 0; at < digest->count && badges < BADGES_MOST; at++) {
        const struct digest_entry *entry = &digest->entries[at];
        bool concerned = false;
        for (int i = 0; entry->finding->kind == KIND_HOST && i < count; i++)
            concerned |= entry->concerns[hosts[i]];
        if (concerned)
            write_badge(table->stream, digest, entry);
        badges += concerned;
    }
    fputs("</td>", table->stream);
}

static int rows_of_a_host(const struct acceptance *acceptance)
{
    int rails = (int)acceptance->run.rails.count;
    return rails > 0 ? rails + (acceptance->rails[RAIL_ALL].passes > 0) : 1;
}

/* Hosts in one state. With `by_rail` they get a row for each rail, and else one for the single
 * rails; either way, all rails together have their own. */
static void write_rows(const struct table *table, const int *hosts, int count, bool by_rail)
{
    const struct acceptance *acceptance = table->digest->acceptance;
    bool together = acceptance->rails[RAIL_ALL].passes > 0;
    int rows = by_rail ? rows_of_a_host(acceptance) : 1 + together;
    char *cell = text_format("<td rowspan=\"%d\">", rows);
    fputs("<tbody><tr>", table->stream);
    const struct node *leaf =
        table->names_leaves ? tree_node(&table->survey->tree, LEVEL_LEAF, hosts[0]) : NULL;
    if (leaf)
        write_element(table->stream, cell, leaf->name ? leaf->name : "", "</td>");
    write_and_free(table->stream, cell, roster_brief(&acceptance->readings.hosts, hosts, count),
                   "</td>");
    free(cell);
    write_state(table, hosts, count, rows);
    for (int at = 0; at < rows; at++) {
        int rail = together && at == rows - 1 ? RAIL_ALL : at;
        struct row row = {hosts, count, rail, by_rail || rail == RAIL_ALL ? rail : RAILS_MAX - 1};
        fputs(at ? "<tr>" : "", table->stream);
        if (table->has_adapters)
            write_adapters(table, row);
        write_figures(table, row);
    }
    fputs("</tbody>", table->stream);
}

/* Takes the rows that it gives to single hosts off `room`. */
static void write_hosts_in(const struct table *table, enum host_state state, int *room)
{
    const struct tree *tree = &table->survey->tree;
    int endpoints = (int)table->digest->acceptance->readings.hosts.names.count;
    int *chosen = allocate(endpoints, sizeof *chosen);
    int count = 0;
    for (int at = 0; at < endpoints; at++) {
        int host = table->has_leaves ? tree->order[at] : at;
        if (state_of(table->digest, host) == state)
            chosen[count++] = host;
    }
    int needed = count * rows_of_a_host(table->digest->acceptance);
    bool singly = needed <= *room;
    *room -= singly ? needed : 0;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (!singly && end < count &&
               (!table->has_leaves || tree_level(tree, chosen[first], chosen[end]) == LEVEL_LEAF))
            end++;
        write_rows(table, chosen + first, end - first, singly);
    }
    free(chosen);
}

/* Those that the run knows only by name, such as a host that never answered. */
static void write_unmeasured(const struct table *table, enum host_state state)
{
    const struct host_states *states = &table->digest->states;
    int first = 0;
    for (size_t i = 0; i < table->digest->acceptance->readings.hosts.names.count; i++)
        first += states->host_of[i] == first;
    int *chosen = allocate(states->hosts.names.count, sizeof *chosen);
    int count = 0;
    for (int host = first; host < (int)states->hosts.names.count; host++)
        if (states->states[host] == state)
            chosen[count++] = host;
    if (count > 0) {
        write_and_free(table->stream, table->names_leaves ? "<tr><td></td><td>" : "<tr><td>",
                       roster_brief(&states->hosts, chosen, count), "</td>");
        fprintf(
            table->stream, "<td class=\"%s\">%s</td>%s<td></td><td></td><td></td><td></td></tr>\n",
            state_classes[state], host_state_names[state], table->has_adapters ? "<td></td>" : "");
    }
    free(chosen);
}

void write_hosts(FILE *stream, const struct digest *digest)
{
    const struct acceptance *acceptance = digest->acceptance;
    const struct survey *survey = &acceptance->rails[0].survey;
    if (digest->states.hosts.names.count == 0)
        return;
    struct table table = {
        stream, digest, survey,
        .has_leaves = shows_leaves(survey) &&
                      survey->tree.host_count == (int)acceptance->readings.hosts.names.count &&
                      tree_count(&survey->tree, LEVEL_LEAF) <= SHARED_ROWS_MOST,
        .has_adapters = acceptance->inventory.hosts.names.count + acceptance->run.rails.count > 0};
    table.names_leaves = table.has_leaves && survey->source == TREE_LISTED;
    fprintf(stream,
            "<h2>Hosts</h2>\n<p class=\"aside\">Each host's best readings, the worst hosts first. "
            "Latency is within the leaf.</p>\n<div class=\"wide\"><table class=\"hosts\">\n"
            "<thead><tr>%s<th>host</th><th>state</th>%s<th>sends, %s</th><th>receives, %s</th>"
            "<th>of line rate</th><th>latency, us</th></tr></thead>\n",
            table.names_leaves ? "<th>switch</th>" : "",
            table.has_adapters ? "<th>adapter</th>" : "", digest->unit.name, digest->unit.name);
    int room = OWN_ROWS_MOST;
    for (int state = HOST_FAILED; state >= HOST_SOUND; state--) {
        write_unmeasured(&table, state);
        write_hosts_in(&table, state, &room);
    }
    fputs("</table></div>\n", stream);
}
