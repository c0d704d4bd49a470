/* A fabric as Slurm and the InfiniBand tools describe it. */
#include "wiring.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const struct paper_speed *paper_speed(double rate)
{
    static const struct paper_speed speeds[] = {
        {1000, "4xSDR", "w=2 s=1"},      {2000, "4xDDR", "w=2 s=2"},
        {4000, "4xQDR", "w=2 s=4"},      {6250, "2xEDR", "w=16 s=4 e=2"},
        {12500, "4xEDR", "w=2 s=4 e=2"}, {25000, "4xHDR", "w=2 s=4 e=4"},
        {50000, "4xNDR", "w=2 s=4 e=8"},
    };
    const struct paper_speed *speed = speeds;
    while (speed->rate < rate && speed + 1 < speeds + COUNT_OF(speeds))
        speed++;
    return speed;
}

/* The nodes one level below a switch, as in "n[0-3,7]". */
static void write_below(const struct paper *paper, int node, FILE *file)
{
    bool *below = allocate(paper->node_count + 1, sizeof *below);
    for (size_t cable = 0; cable < paper->cable_count; cable++)
        below[paper->cables[cable].node[0]] |= paper->cables[cable].node[1] == node;
    bool first = true;
    for (int i = 0; i < paper->node_count; i++) {
        const char *name = paper->nodes[i].name;
        int letters = strcspn(name, "0123456789");
        if (below[i] && first)
            fprintf(file, "%.*s[%s", letters, name, name + letters);
        else if (below[i] && !(below[i - 1] && below[i + 1]))
            fprintf(file, "%c%s", below[i - 1] ? '-' : ',', name + letters);
        first &= !below[i];
    }
    fputs("]\n", file);
    free(below);
}

void paper_write_slurm(const struct paper *paper, FILE *file, bool coarse)
{
    assert(paper->design.shape == PAPER_TREE);
    int first_spine = paper->hosts + paper->leaves;
    for (int node = paper->hosts; node < (coarse ? first_spine : paper->node_count); node++) {
        fprintf(file, "SwitchName=%s %s=", paper->nodes[node].name,
                node < first_spine ? "Nodes" : "Switches");
        write_below(paper, node, file);
    }
    if (coarse && paper->leaves > 1)
        fprintf(file, "SwitchName=top Switches=leaf[0-%d]\n", paper->leaves - 1);
}

unsigned paper_guid(const struct paper *paper, int node)
{
    return node < paper->hosts ? 0x100000 + 2 * node : 0x200000 + node - paper->hosts;
}

static int lid_of(int node)
{
    return node + 1;
}

static void write_port(const struct paper *paper, int node, int link, FILE *file)
{
    const struct paper_cable *cable = &paper->cables[link / 2];
    int far = paper_far_node(paper, link);
    bool to_host = far < paper->hosts;
    fprintf(file, "[%d]", cable->port[link % 2]);
    if (node < paper->hosts)
        fprintf(file, "(%x) ", paper_guid(paper, node) + 1);
    fprintf(file, "\t\"%c-%016x\"[%d]", to_host ? 'H' : 'S', paper_guid(paper, far),
            paper_far_port(paper, link));
    if (to_host)
        fprintf(file, "(%x) ", paper_guid(paper, far) + 1);
    fputs("\t\t# ", file);
    if (node < paper->hosts)
        fprintf(file, "lid %d lmc 0 ", lid_of(node));
    fprintf(file, "\"%s%s\" lid %d %s\n", paper->nodes[far].name, to_host ? " mlx5_0" : "",
            lid_of(far), paper_speed(cable->rate)->name);
}

static void write_node(const struct paper *paper, int number, FILE *file)
{
    const struct paper_node *node = &paper->nodes[number];
    unsigned guid = paper_guid(paper, number);
    fprintf(file, "\nvendid=0x0\ndevid=0x0\nsysimgguid=0x%x\n", guid);
    if (number < paper->hosts)
        fprintf(file, "caguid=0x%x\nCa\t1 \"H-%016x\"\t\t# \"%s mlx5_0\"\n", guid, guid,
                node->name);
    else
        fprintf(file,
                "switchguid=0x%x(%x)\nSwitch\t%zu \"S-%016x\"\t\t# \"%s\" base port 0 lid %d "
                "lmc 0\n",
                guid, guid, node->ports, guid, node->name, lid_of(number));
    for (size_t port = 0; port < node->ports; port++)
        if (paper_is_plugged(paper, node->links[port]))
            write_port(paper, number, node->links[port], file);
}

void paper_write_ibnetdiscover(const struct paper *paper, FILE *file)
{
    if (paper->discovered) {
        fputs(paper->discovered, file);
        return;
    }
    unsigned start = paper_guid(paper, paper->hosts);
    fprintf(file, "#\n# Topology file: generated on paper\n#\n");
    fprintf(file, "# Initiated from node %016x port %016x\n", start, start);
    /* Switches first, and like the real tool not in the order of their names. */
    for (int node = paper->node_count - 1; node >= 0; node--)
        write_node(paper, node, file);
}

/* Routes to the switches themselves are left out, since no measurement takes them. */
static void write_table(const struct paper *paper, int node, FILE *file)
{
    fprintf(file, "Unicast lids [0x0-0x%x] of switch Lid %d guid 0x%016x (%s):\n",
            lid_of(paper->node_count - 1), lid_of(node), paper_guid(paper, node),
            paper->nodes[node].name);
    fputs("  Lid  Out   Destination\n       Port     Info \n", file);
    for (int host = 0; host < paper->hosts; host++) {
        int link = paper_next_link(paper, node, host, host);
        fprintf(file, "0x%04x %03d : (Channel Adapter portguid 0x%016x: '%s mlx5_0')\n",
                lid_of(host), paper->cables[link / 2].port[link % 2], paper_guid(paper, host) + 1,
                paper->nodes[host].name);
    }
    fprintf(file, "0x%04x 000 : (Switch portguid 0x%016x: '%s')\n%d valid lids dumped \n",
            lid_of(node), paper_guid(paper, node), paper->nodes[node].name, paper->hosts + 1);
}

void paper_write_routes(const struct paper *paper, FILE *file)
{
    if (paper->dumped) {
        fputs(paper->dumped, file);
        return;
    }
    assert(paper->design.routing == PAPER_BY_DESTINATION);
    for (int node = paper->node_count - 1; node >= paper->hosts; node--)
        write_table(paper, node, file);
}
