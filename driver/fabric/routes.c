/* InfiniBand's forwarding tables, as dump_fts, ibroute and OpenSM print them: for each switch, the
 * port by which a packet leaves for each address (LID).
 *
 *     Unicast lids [0x0-0x2] of switch Lid 1 guid 0x00000000000000a1 (leaf01):
 *     0x0002 001 : (Channel Adapter portguid 0x00000000000000b1: 'n001 mlx5_0')
 *     1 valid lids dumped
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "fabric/formats.h"

#define LIMIT_BYTES (8 * GIB)
#define NO_PORT 255
#define NO_HOP (-1)
#define SPLIT_LINE_BYTES 1024
#define TAKE_BOTH_AGAIN "take ibnetdiscover's output and the tables together, from one fabric"

struct forwarding {
    uint8_t *port_of_lid;     /* 0 without an entry; NULL until the switch's table is read */
    int hop_of_port[NO_PORT]; /* as topology_route gives it, or NO_HOP */
};

struct reader {
    const struct topology *topology;
    struct lines lines;
    struct forwarding *tables;
    uint8_t *out_ports;
    size_t lid_count;
    const struct attachment **owners; /* by LID */
    int current;                      /* the switch whose table is open, or -1 */
    unsigned long entries;            /* in that table so far */
    bool any_route;
    char held[SPLIT_LINE_BYTES]; /* the start of a line that a warning broke into */
};

static bool find_owners(struct reader *reader, struct problem *problem)
{
    const struct topology *topology = reader->topology;
    for (size_t i = 0; i < topology->attachment_count; i++)
        reader->lid_count = MAX(reader->lid_count, (size_t)topology->attachments[i].lid + 1);
    reader->owners = allocate(reader->lid_count, sizeof *reader->owners);
    for (size_t i = 0; i < topology->attachment_count; i++) {
        const struct attachment *attachment = &topology->attachments[i];
        const struct attachment *other = reader->owners[attachment->lid];
        if (other)
            return REFUSE(problem, "%s: %s and %s both have LID %d; routes are for one subnet only",
                          reader->lines.name, other->host, attachment->host, attachment->lid);
        if (attachment->lid > 0)
            reader->owners[attachment->lid] = attachment;
    }
    return reader->lid_count > 1 ||
           REFUSE(problem,
                  "%s: the topology gives no host a LID; run ibnetdiscover again when the subnet "
                  "manager is up",
                  reader->lines.name);
}

static struct forwarding *empty_tables(const struct topology *topology)
{
    struct forwarding *tables = allocate(topology->switch_count, sizeof *tables);
    for (size_t i = 0; i < topology->switch_count; i++)
        for (int port = 0; port < NO_PORT; port++)
            tables[i].hop_of_port[port] = NO_HOP;
    for (size_t i = 0; i < topology->cable_count; i++) {
        const struct cable *cable = &topology->cables[i];
        for (int end = 0; end < 2; end++)
            tables[cable->switches[end]].hop_of_port[cable->ports[end]] = 2 * (int)i + end;
    }
    return tables;
}

static bool require_closed(const struct reader *reader, struct problem *problem)
{
    return reader->current < 0 ||
           LINES_REFUSE(&reader->lines, problem,
                        "the table of switch %s is cut short: it has no line \"lids dumped\"",
                        reader->topology->switches[reader->current].name);
}

static bool open_table(struct reader *reader, const char *guid_text, struct problem *problem)
{
    if (!require_closed(reader, problem))
        return false;
    const struct topology *topology = reader->topology;
    uint64_t guid = strtoull(guid_text, NULL, 16);
    size_t index = 0;
    while (index < topology->switch_count && topology->switches[index].guid != guid)
        index++;
    if (index == topology->switch_count)
        return LINES_REFUSE(&reader->lines, problem,
                            "switch 0x%016" PRIx64 " is not in the topology; " TAKE_BOTH_AGAIN,
                            guid);
    if (reader->tables[index].port_of_lid)
        return LINES_REFUSE(&reader->lines, problem,
                            "switch %s has a second table; give one dump only",
                            topology->switches[index].name);
    reader->tables[index].port_of_lid = reader->out_ports + index * reader->lid_count;
    reader->current = (int)index;
    reader->entries = 0;
    return true;
}

static bool read_entry(struct reader *reader, const char *line, struct problem *problem)
{
    char *rest;
    char *end;
    unsigned long lid = strtoul(line, &rest, 16);
    unsigned long port = strtoul(rest, &end, 10);
    if (end == rest || port > NO_PORT || (*end && !isblank((unsigned char)*end)))
        return LINES_REFUSE(&reader->lines, problem,
                            "\"%.40s\" is not a LID and a port, such as 0x001a 005; the file is "
                            "cut short or damaged",
                            line);
    reader->entries++;
    const struct attachment *owner = lid < reader->lid_count ? reader->owners[lid] : NULL;
    if (!owner || port == NO_PORT)
        return true;
    struct forwarding *table = &reader->tables[reader->current];
    bool last = owner->switch_index == reader->current;
    if (last ? (int)port != owner->port : table->hop_of_port[port] == NO_HOP)
        return LINES_REFUSE(&reader->lines, problem,
                            "switch %s sends to %s (LID %lu) by port %lu, which in the topology "
                            "does not lead there; " TAKE_BOTH_AGAIN,
                            reader->topology->switches[reader->current].name, owner->host, lid,
                            port);
    table->port_of_lid[lid] = (uint8_t)port;
    reader->any_route = true;
    return true;
}

static bool close_table(struct reader *reader, const char *line, struct problem *problem)
{
    /* Without the word "valid", OpenSM gives its highest LID here and not a count. */
    unsigned long count = strtoul(line, NULL, 10);
    if (strstr(line, " valid ") && count != reader->entries)
        return LINES_REFUSE(&reader->lines, problem,
                            "the table has %lu entries and not %lu; the file is damaged",
                            reader->entries, count);
    reader->current = -1;
    return true;
}

static bool read_line(struct reader *reader, const char *line, struct problem *problem)
{
    line += strspn(line, " \t");
    /* The tool goes on after this, and prints the entries that it had read before. */
    if (strstr(line, "SubnGet(LFT) failed"))
        return LINES_REFUSE(&reader->lines, problem,
                            "a switch did not answer, so its table is wrong; dump them again");
    if (reader->current >= 0 && line[0] == '0' && line[1] == 'x')
        return read_entry(reader, line, problem);
    const char *guid = strstr(line, "Unicast lids") ? strstr(line, " guid ") : NULL;
    if (guid)
        return open_table(reader, guid + strlen(" guid "), problem);
    if (reader->current >= 0 && strstr(line, " lids dumped"))
        return close_table(reader, line, problem);
    return true;
}

/* Standard output is written in blocks, so a warning that shares its file can land within a line,
 * which then goes on below the warning. */
static bool read_around_warnings(struct reader *reader, struct problem *problem)
{
    char *line = reader->lines.text;
    use_plain_spaces(line);
    char *warning = strstr(line, "ibwarn: ");
    if (!warning && !*reader->held)
        return read_line(reader, line, problem);
    if (warning)
        *warning = '\0';
    size_t length = strlen(reader->held);
    snprintf(reader->held + length, sizeof reader->held - length, "%s", line);
    if (warning)
        return true;
    bool ok = read_line(reader, reader->held, problem);
    *reader->held = '\0';
    return ok;
}

static bool read_tables(struct reader *reader, struct problem *problem)
{
    const struct topology *topology = reader->topology;
    reader->tables = empty_tables(topology);
    reader->out_ports = allocate(topology->switch_count, reader->lid_count);
    while (lines_next(&reader->lines, problem) && read_around_warnings(reader, problem))
        continue;
    if (problem->status != STATUS_DONE || !require_closed(reader, problem))
        return false;
    if (!reader->any_route)
        return REFUSE(problem, "%s: no route to any host; give the output of `dump_fts -n`",
                      reader->lines.name);
    for (size_t i = 0; i < topology->switch_count; i++)
        if (!reader->tables[i].port_of_lid)
            return REFUSE(problem,
                          "%s: switch %s has no table; the file is cut short, or of another fabric",
                          reader->lines.name, topology->switches[i].name);
    return true;
}

bool routes_read(const char *path, struct topology *topology, struct problem *problem)
{
    if (!topology->cabled)
        return REFUSE(problem,
                      "%s: routes need the switches' ports, so --topology must be the output of "
                      "`ibnetdiscover`",
                      path);
    struct reader reader = {.topology = topology, .current = -1};
    if (!lines_open(&reader.lines, path, LIMIT_BYTES, problem))
        return false;
    bool ok = find_owners(&reader, problem) && read_tables(&reader, problem);
    lines_close(&reader.lines);
    free(reader.owners);
    free(ok ? topology->forwarding : reader.tables);
    free(ok ? topology->out_ports : reader.out_ports);
    if (ok) {
        topology->forwarding = reader.tables;
        topology->out_ports = reader.out_ports;
        topology->routed = true;
    }
    return ok;
}

int topology_route(const struct topology *topology, int from, int to, int hops[ROUTE_HOPS_MAX])
{
    const struct attachment *target = &topology->attachments[to];
    int count = 0;
    for (int here = topology->attachments[from].switch_index; here != target->switch_index;) {
        if (!topology->routed || count == ROUTE_HOPS_MAX)
            return -1;
        const struct forwarding *table = &topology->forwarding[here];
        int hop = table->hop_of_port[table->port_of_lid[target->lid]];
        if (hop == NO_HOP)
            return -1;
        hops[count++] = hop;
        here = topology->cables[hop / 2].switches[!(hop % 2)];
    }
    return count;
}
