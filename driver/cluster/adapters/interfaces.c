/* The Ethernet and IPoIB interfaces in /sys/class/net. */
#include <math.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/adapters/scan.h"
#include "cluster/adapters/sysfs.h"

/* The kernel allows no deeper stack of VLANs, bonds and bridges. */
#define STACK_DEPTH_MAX 8

static const struct counter_file counters[] = {
    {"statistics/tx_bytes", COUNTER_SENT},         {"statistics/rx_bytes", COUNTER_RECEIVED},
    {"carrier_down_count", COUNTER_LINK_DOWNS},    {"statistics/rx_errors", COUNTER_RECEIVE_ERRORS},
    {"statistics/tx_errors", COUNTER_SEND_ERRORS}, {0},
};

/* The interfaces that are stacked on this one ("upper_"), or that it is stacked on ("lower_"). */
static struct names stacked(const char *folder, const char *prefix)
{
    struct names entries = sysfs_list(folder, ".");
    struct names names = {0};
    for (size_t i = 0; i < entries.count; i++)
        if (strncmp(entries.items[i], prefix, strlen(prefix)) == 0)
            names_add(&names, entries.items[i] + strlen(prefix));
    names_free(&entries);
    return names;
}

/* This interface if it has an address, else the first above it that has. */
static struct entry find_addressed(const struct scan *scan, const char *name, int depth)
{
    struct entry found = {0};
    if (names_find(scan->addressed, name) >= 0) {
        SET_TEXT(found.text, name);
        return found;
    }
    char *folder = text_format("%s/sys/class/net/%s", scan->root, name);
    struct names uppers = stacked(folder, "upper_");
    for (size_t i = 0; i < uppers.count && !*found.text && depth < STACK_DEPTH_MAX; i++)
        found = find_addressed(scan, uppers.items[i], depth + 1);
    names_free(&uppers);
    free(folder);
    return found;
}

/* A port, a bond, or a container's end of a veth pair. Other virtual interfaces only pass their
 * bytes on to one of those, or keep them in the host. */
static bool is_adapter(const struct scan *scan, const char *folder, const char *name)
{
    struct entry event = sysfs_text(folder, "uevent");
    if (strstr(event.text, "DEVTYPE=bond") || *sysfs_link(folder, "device").text)
        return true;
    struct names lowers = stacked(folder, "lower_");
    bool alone = lowers.count == 0;
    names_free(&lowers);
    int flags = (int)fmax(sysfs_number(folder, "flags"), 0);
    return alone && !strstr(event.text, "DEVTYPE=") && !(flags & IFF_NOARP) &&
           names_find(scan->addressed, name) >= 0;
}

static struct found *find_port(struct scan *scan, const struct found *interface)
{
    for (struct found *port = scan->items; adapter_is_rdma(&port->adapter); port++)
        if (strcmp(port->device, interface->device) == 0 && port->port == interface->port)
            return port;
    return NULL;
}

/* On Ethernet, the link is the interface's. */
static void complete_port(struct found *port, const struct found *found)
{
    struct adapter *adapter = &port->adapter;
    const struct adapter *interface = &found->adapter;
    port->cabled |= found->cabled;
    port->default_route |= found->default_route;
    if (!*adapter->interface)
        SET_TEXT(adapter->interface, interface->interface);
    if (interface->kind != ADAPTER_ETHERNET)
        return;
    adapter->mtu = interface->mtu;
    adapter->down &= adapter->kind != ADAPTER_SLINGSHOT || interface->down;
    if (!adapter->down && interface->mb_per_s > 0)
        adapter->mb_per_s = interface->mb_per_s;
    for (const struct counter_file *file = counters; file->file; file++)
        if (file->counter >= COUNTER_LINK_DOWNS)
            adapter->counters[file->counter] = interface->counters[file->counter];
}

static bool has_default_route(const struct scan *scan, const char *interface)
{
    char *path = text_format("%s/proc/net/route", scan->root);
    char *start = text_format("%s\t00000000\t", interface);
    FILE *routes = fopen(path, "re");
    bool found = false;
    char line[256];
    while (routes && !found && fgets(line, sizeof line, routes))
        found = strncmp(line, start, strlen(start)) == 0;
    if (routes)
        fclose(routes);
    free(start);
    free(path);
    return found;
}

static void read_interface(struct scan *scan, const char *folder, const char *name)
{
    double type = sysfs_number(folder, "type");
    if ((type != ARPHRD_ETHER && type != ARPHRD_INFINIBAND) || !is_adapter(scan, folder, name))
        return;
    struct found *found = scan_add(scan, folder, name);
    struct adapter *adapter = &found->adapter;
    adapter->kind = type == ARPHRD_ETHER ? ADAPTER_ETHERNET : ADAPTER_IPOIB;
    struct entry state = sysfs_text(folder, "operstate");
    adapter->down =
        *state.text && strcmp(state.text, "up") != 0 && strcmp(state.text, "unknown") != 0;
    if (!adapter->down)
        adapter->mb_per_s = fmax(sysfs_number(folder, "speed"), 0) / 8;
    adapter->mtu = (int)fmax(sysfs_number(folder, "mtu"), 0);
    scan_counters(adapter, folder, counters, 1);
    SET_TEXT(adapter->interface, find_addressed(scan, name, 0).text);
    found->port = 1 + (int)fmax(sysfs_number(folder, "dev_port"), 0);
    found->cabled = *adapter->interface;
    found->default_route = found->cabled && has_default_route(scan, adapter->interface);

    struct found *port = find_port(scan, found);
    if (port) {
        memcpy(adapter->parent, port->adapter.name, sizeof adapter->parent);
        complete_port(port, found);
    }
}

static struct found *find_name(struct scan *scan, const char *name)
{
    for (size_t i = 0; i < scan->count; i++)
        if (strcmp(scan->items[i].adapter.name, name) == 0)
            return &scan->items[i];
    return NULL;
}

/* A bond becomes its members' parent, and takes over the first one's RDMA port. */
static void join_bond(struct scan *scan, struct adapter *member)
{
    char *folder = text_format("%s/sys/class/net/%s", scan->root, member->name);
    struct found *bond = find_name(scan, sysfs_link(folder, "master").text);
    free(folder);
    if (!bond)
        return;
    if (!*bond->adapter.parent)
        memcpy(bond->adapter.parent, member->parent, sizeof member->parent);
    memcpy(member->parent, bond->adapter.name, sizeof member->parent);
}

void scan_interfaces(struct scan *scan)
{
    size_t first = scan->count;
    scan_class(scan, "net", read_interface);
    for (size_t i = first; i < scan->count; i++)
        join_bond(scan, &scan->items[i].adapter);
}
