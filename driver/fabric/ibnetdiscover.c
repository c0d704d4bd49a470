/* The output of ibnetdiscover: a line for each node, then one for each of its cabled ports.
 *
 *     Switch  36 "S-00000000000000a1"   # "leaf01" base port 0 lid 1 lmc 0
 *     [1]     "H-00000000000000b1"[1](b1)   # "n001 mlx5_0" lid 2 4xEDR
 *
 * Other lines are passed over. Every cable is listed from both ends, so a line that is lost or
 * damaged still shows. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/formats.h"

#define PORT_MAX 254
#define UNICAST_LID_MAX 0xbfff
#define PORTS_LIMIT 1048576

/* One end of a cable. */
struct end {
    uint64_t guid;
    int port;
};

/* A port's line. */
struct port {
    struct end near, far;
    int switch_index; /* of the near node, or -1 */
    char far_kind;    /* S for a switch, H for an adapter, R for a router */
    char *far_description;
    int far_lid;
    char speed[sizeof((struct port_speed){0}).text];
    size_t line;
    bool terminated;
};

struct reader {
    struct topology *topology;
    struct port *ports;
    size_t port_count;
    uint64_t guid; /* of the node whose ports come next */
    int switch_index;
};

static struct port_speed parse_speed(const char *text)
{
    /* A lane's rate of data: up to QDR 8 of 10 bits, for FDR 64 of 66. */
    static const struct {
        const char *name;
        double gbit_per_s;
    } lanes[] = {
        {"xSDR", 2},  {"xDDR", 4},  {"xQDR", 8},   {"xFDR10", 10}, {"xFDR", 14.0625 * 64 / 66},
        {"xEDR", 25}, {"xHDR", 50}, {"xNDR", 100}, {"xXDR", 200},
    };
    struct port_speed speed = {0};
    char *name;
    long width = strtol(text, &name, 10);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        if (width > 0 && strcmp(name, lanes[i].name) == 0) {
            speed.mb_per_s = width * lanes[i].gbit_per_s * 1000 / 8;
            snprintf(speed.text, sizeof speed.text, "%s", text);
        }
    return speed;
}

/* The description in a line's comment, without blanks around it, and what follows; or NULL. */
static char *take_description(const char *line, const char **rest)
{
    const char *comment = strchr(line, '#');
    const char *start = comment ? strchr(comment, '"') : NULL;
    const char *end = strrchr(line, '"');
    if (!start || start == end)
        return NULL;
    *rest = end + 1;
    start += 1 + strspn(start + 1, " \t");
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    char *description = text_format("%.*s", (int)(end - start), start);
    for (char *at = description; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return description;
}

static bool parse_node(const char *line, char *kind, uint64_t *guid)
{
    return sscanf(line, " %*6[SwitchCaR] %*3d \"%c-%16" SCNx64, kind, guid) == 2;
}

bool ibnetdiscover_wrote(const char *line)
{
    char kind;
    uint64_t guid;
    return strncmp(line, "vendid=0x", strlen("vendid=0x")) == 0 || parse_node(line, &kind, &guid);
}

static bool parse_port(const char *line, struct port *port)
{
    const char *far = strchr(line, '"');
    const char *rest;
    if (!far || sscanf(line, " [%3d]", &port->near.port) != 1 ||
        sscanf(far, "\"%c-%16" SCNx64 "\"[%3d]", &port->far_kind, &port->far.guid,
               &port->far.port) != 3 ||
        !(port->far_description = take_description(far, &rest)))
        return false;
    sscanf(rest, " lid %5d %15s", &port->far_lid, port->speed);
    return true;
}

static bool read_line(struct reader *reader, const struct lines *lines, struct problem *problem)
{
    struct topology *topology = reader->topology;
    struct port port = {.near.guid = reader->guid,
                        .switch_index = reader->switch_index,
                        .line = lines->number,
                        .terminated = lines->terminated};
    if (parse_port(lines->text, &port)) {
        *APPEND(reader->ports, reader->port_count) = port;
        if (port.near.port < 1 || port.near.port > PORT_MAX)
            return LINES_REFUSE(lines, problem, "a port's number must be 1 to %d", PORT_MAX);
        return reader->port_count <= PORTS_LIMIT ||
               LINES_REFUSE(lines, problem, "more than %d ports", PORTS_LIMIT);
    }
    char kind;
    if (!parse_node(lines->text, &kind, &reader->guid))
        return true;
    reader->switch_index = kind == 'S' ? (int)topology->switch_count : -1;
    if (kind != 'S')
        return true;
    if (topology->switch_count == TOPOLOGY_LIMIT_SWITCHES)
        return LINES_REFUSE(lines, problem, "more than %d switches", TOPOLOGY_LIMIT_SWITCHES);
    const char *rest;
    char *description = take_description(lines->text, &rest);
    *APPEND(topology->switches, topology->switch_count) =
        (struct network_switch){description ? description : text_copy(""), reader->guid};
    return true;
}

static int compare_ends(struct end a, struct end b)
{
    return a.guid != b.guid ? (a.guid > b.guid) - (a.guid < b.guid) : a.port - b.port;
}

static int compare_ports(const void *first, const void *second)
{
    const struct port *const *a = first;
    const struct port *const *b = second;
    return compare_ends((*a)->near, (*b)->near);
}

/* A host describes its adapter as "HOST DEVICE". Until then it has its maker's description. */
static void attach(struct topology *topology, const struct port *port, struct port_speed speed)
{
    const char *description = port->far_description;
    int length = (int)strcspn(description, " ");
    bool named = length > 0 && length <= HOST_NAME_LIMIT &&
                 strstr(description, "localhost") != description &&
                 !strstr(description, "Mellanox Technologies");
    const char *device = named ? description + length : description;
    device += strspn(device, " ");
    char guid[sizeof "H-0123456789abcdef"];
    snprintf(guid, sizeof guid, "H-%016" PRIx64, port->far.guid);
    device = *device ? device : guid;
    *APPEND(topology->attachments, topology->attachment_count) = (struct attachment){
        .host = named ? text_format("%.*s", length, description) : text_copy(guid),
        .adapter =
            port->far.port == 1 ? text_copy(device) : text_format("%s:%d", device, port->far.port),
        .switch_index = port->switch_index,
        .port = port->near.port,
        .speed = speed,
        .lid = port->far_lid > 0 && port->far_lid <= UNICAST_LID_MAX ? port->far_lid : 0,
    };
}

/* Takes each cable from its switch's side: only there does --node-name-map rename an adapter. */
static void add_cable(struct topology *topology, const struct port *port, const struct port *back)
{
    if (port->switch_index < 0)
        return;
    struct port_speed speed = parse_speed(port->speed);
    if (speed.mb_per_s == 0)
        speed = parse_speed(back->speed);
    if (back->switch_index > port->switch_index)
        *APPEND(topology->cables, topology->cable_count) = (struct cable){
            {port->switch_index, back->switch_index}, {port->near.port, back->near.port}, speed};
    /* A switch's own unit for collectives (SHARP) appears as an adapter. */
    else if (port->far_kind == 'H' && !strstr(port->far_description, "Aggregation Node"))
        attach(topology, port, speed);
}

static bool connect_ports(struct reader *reader, struct port **sorted, const char *name,
                          struct problem *problem)
{
    size_t count = reader->port_count;
    for (size_t i = 1; i < count; i++)
        if (compare_ports(&sorted[i - 1], &sorted[i]) == 0)
            return REFUSE(problem, "%s:%zu: this port is also on line %zu; give one scan only",
                          name, sorted[i]->line, sorted[i - 1]->line);
    for (size_t i = 0; i < count; i++) {
        const struct port *port = &reader->ports[i];
        const struct port *key = &(struct port){.near = port->far};
        struct port **back = bsearch(&key, sorted, count, sizeof *sorted, compare_ports);
        if (!back || compare_ends((*back)->far, port->near) != 0)
            return REFUSE(problem,
                          "%s:%zu: the other end of this cable, port %d of 0x%016" PRIx64
                          ", is not listed; the file is cut short or damaged",
                          name, port->line, port->far.port, port->far.guid);
        if (!port->terminated && strcmp(port->speed, (*back)->speed) != 0)
            return REFUSE(problem, "%s:%zu: the file is cut short", name, port->line);
        add_cable(reader->topology, port, *back);
    }
    return reader->topology->attachment_count > 0 ||
           REFUSE(problem, "%s: no adapter is cabled to a switch; is the file cut short?", name);
}

static int compare_names(const void *first, const void *second)
{
    const struct network_switch *const *a = first;
    const struct network_switch *const *b = second;
    return strcmp((*a)->name, (*b)->name);
}

/* Switches often keep their maker's description, all the same one. */
static void make_names_unique(struct topology *topology)
{
    size_t count = topology->switch_count;
    struct network_switch **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &topology->switches[i];
    qsort(sorted, count, sizeof *sorted, compare_names);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_names(&sorted[first], &sorted[end]) == 0)
            end++;
        if (end - first == 1 && *sorted[first]->name)
            continue;
        for (size_t i = first; i < end; i++) {
            char *shared = sorted[i]->name;
            sorted[i]->name =
                text_format("%s%s0x%016" PRIx64, shared, *shared ? " " : "", sorted[i]->guid);
            free(shared);
        }
    }
    free(sorted);
}

bool ibnetdiscover_read(struct lines *lines, struct topology *topology, struct problem *problem)
{
    struct reader reader = {.topology = topology, .switch_index = -1};
    while (lines_next(lines, problem) && read_line(&reader, lines, problem))
        continue;
    struct port **sorted = allocate(reader.port_count, sizeof *sorted);
    for (size_t i = 0; i < reader.port_count; i++)
        sorted[i] = &reader.ports[i];
    qsort(sorted, reader.port_count, sizeof *sorted, compare_ports);
    bool ok =
        problem->status == STATUS_DONE && connect_ports(&reader, sorted, lines->name, problem);
    make_names_unique(topology);
    for (size_t i = 0; i < reader.port_count; i++)
        free(reader.ports[i].far_description);
    free(reader.ports);
    free(sorted);
    return ok;
}
