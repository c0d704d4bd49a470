/* Routes from the real subnet manager, which runs on a simulated InfiniBand fabric. */
#include "wiring.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/problem.h"

/* Takes the engine, the roots, one fixed LID and the cabling. Prints ibnetdiscover's output, then
 * dump_fts's. */
static const char SCRIPT[] =
    "folder=$(mktemp -d) && cd \"$folder\" || exit\n"
    "trap 'kill $simulator; wait; rm -r \"$folder\"' EXIT\n"
    "export IBSIM_SOCKNAME=\"paper-${folder##*/}\" OSM_TMP_DIR=. OSM_CACHE_DIR=.\n"
    "PATH=$PATH:/usr/sbin\n"
    "engine=%s\n"
    "printf '0x%%x\\n' $(seq %u %u) >roots\n"
    "printf '0x%%016x %%s %%s\\n' %u %#x %#x >guid2lid\n"
    "cat >cabling <<'END'\n%sEND\n"
    "exec 3>&2 2>log\n"
    "timeout 100 ibsim -s -n cabling >&2 &\n"
    "simulator=$!\n"
    "until grep -q 'simulator ready' log; do\n"
    "    kill -0 $simulator || { tail -n 5 log >&3; exit 1; }\n"
    "    sleep 0.01\n"
    "done\n"
    "run() { timeout 30 ibsim-run \"$@\" || { tail -n 5 log >&3; exit 1; }; }\n"
    "run opensm -o -R $engine -a roots -f opensm.log >&2\n"
    "run ibnetdiscover\n"
    "run dump_fts\n";

static const char TABLE_START[] = "Unicast lids";

static void write_description(const struct paper *paper, int node, FILE *file)
{
    fprintf(file, "\"%s%s\"", paper->nodes[node].name, node < paper->hosts ? " mlx5_0" : "");
}

/* In ibsim's format. The caller frees the text. */
static char *cabling_of(const struct paper *paper)
{
    struct text_builder builder;
    FILE *file = text_begin(&builder);
    /* The subnet manager runs on the first node, which is a leaf. */
    for (int i = 0; i < paper->node_count; i++) {
        int number = (paper->hosts + i) % paper->node_count;
        const struct paper_node *node = &paper->nodes[number];
        bool host = number < paper->hosts;
        fprintf(file, "%sguid=0x%x\n%s %zu ", host ? "ca" : "switch", paper_guid(paper, number),
                host ? "Hca" : "Switch", node->ports);
        write_description(paper, number, file);
        for (size_t port = 0; port < node->ports; port++) {
            int link = node->links[port];
            if (!paper_is_plugged(paper, link))
                continue;
            fprintf(file, "\n[%zu] ", port + 1);
            write_description(paper, paper_far_node(paper, link), file);
            fprintf(file, "[%d] %s", paper_far_port(paper, link),
                    paper_speed(paper->cables[link / 2].rate)->for_ibsim);
        }
        fputs("\n\n", file);
    }
    return text_end(&builder);
}

/* The caller frees the text. */
static char *run_tools(const struct paper *paper)
{
    char *cabling = cabling_of(paper);
    /* Left to guess the top switches, updn can leave a part-filled pod without routes. */
    int last = paper->node_count - 1;
    int roots = paper->pods ? paper->design.cores : paper->spines ? paper->spines : 1;
    /* dump_fts leaves out the highest LID if that is a multiple of 64, so make it odd. */
    unsigned top_lid = paper->node_count | 1;
    char *script =
        text_format(SCRIPT, paper->design.engine, paper_guid(paper, last + 1 - roots),
                    paper_guid(paper, last), paper_guid(paper, last), top_lid, top_lid, cabling);
    FILE *tools = popen(script, "r");
    struct text_builder builder;
    FILE *copy = text_begin(&builder);
    for (int byte; tools && (byte = getc(tools)) != EOF;)
        putc(byte, copy);
    char *output = text_end(&builder);
    if (!tools || pclose(tools) != 0 || !strstr(output, TABLE_START)) {
        notify("OpenSM did not route the fabric of %d hosts (it needs the packages ibsim-utils, "
               "opensm and infiniband-diags)",
               paper->hosts);
        exit(STATUS_INCOMPLETE);
    }
    free(script);
    free(cabling);
    return output;
}

static void read_tables(struct paper *paper, char *tables)
{
    size_t entries = (paper->node_count - paper->hosts) * paper->hosts;
    paper->forwarding = allocate(entries, sizeof(int));
    memset(paper->forwarding, -1, entries * sizeof(int));
    int node = -1;
    for (const char *line; (line = strsep(&tables, "\n"));) {
        char name[20];
        int port;
        int host;
        if (sscanf(line, "Unicast lids %*[^(](%19[^)]", name) == 1)
            node = paper_find_switch(paper, name);
        else if (sscanf(line, "%*x %d : (Channel Adapter portguid %*x: 'n%d", &port, &host) == 2)
            paper->forwarding[(node - paper->hosts) * paper->hosts + host] =
                paper->nodes[node].links[port - 1];
    }
}

void paper_route_by_opensm(struct paper *paper)
{
    free(paper->discovered);
    free(paper->dumped);
    free(paper->forwarding);
    paper->discovered = run_tools(paper);
    char *tables = strstr(paper->discovered, TABLE_START);
    paper->dumped = text_copy(tables);
    read_tables(paper, tables);
    *tables = '\0';
}
