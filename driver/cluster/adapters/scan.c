/* What all classes of adapter share. */
#include "cluster/adapters/scan.h"

#include <ifaddrs.h>
#include <math.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/adapters/sysfs.h"

#define PCIE_LANES_MAX 32

static bool is_routable(const struct sockaddr *address)
{
    if (address && address->sa_family == AF_INET6)
        return !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return address && address->sa_family == AF_INET;
}

struct names interfaces_with_addresses(void)
{
    struct names names = {0};
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return names;
    /* eth0:1 is a label for a further address of eth0. */
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (is_routable(entry->ifa_addr))
            sentence_add(&names, "%.*s", (int)strcspn(entry->ifa_name, ":"), entry->ifa_name);
    freeifaddrs(entries);
    return names;
}

void scan_class(struct scan *scan, const char *class_name,
                void (*read)(struct scan *scan, const char *folder, const char *name))
{
    char *classes = text_format("%s/sys/class", scan->root);
    struct names names = sysfs_list(classes, class_name);
    bool physical = false;
    for (int functions = 0; functions <= 1 && !physical; functions++) {
        for (size_t i = 0; i < names.count; i++) {
            char *folder = text_format("%s/%s/%s", classes, class_name, names.items[i]);
            bool is_function = *sysfs_link(folder, "device/physfn").text;
            size_t next = scan->count;
            if (is_function == functions)
                read(scan, folder, names.items[i]);
            physical |= next < scan->count && *scan->items[next].device;
            free(folder);
        }
    }
    names_free(&names);
    free(classes);
}

static struct pcie read_pcie(const char *folder, const char *speed, const char *width)
{
    double lanes = sysfs_number(folder, width);
    return (struct pcie){fmax(sysfs_number(folder, speed), 0),
                         lanes > 0 && lanes <= PCIE_LANES_MAX ? (int)lanes : 0};
}

struct found *scan_add(struct scan *scan, const char *folder, const char *name)
{
    struct found *found = APPEND(scan->items, scan->count);
    struct adapter *adapter = &found->adapter;
    SET_TEXT(adapter->name, name);
    SET_TEXT(found->device, sysfs_link(folder, "device").text);
    SET_TEXT(adapter->address, found->device);
    found->port = 1;
    adapter->pcie = read_pcie(folder, "device/current_link_speed", "device/current_link_width");
    if (scan->again)
        return found;
    double vendor = sysfs_number(folder, "device/vendor");
    double chip = sysfs_number(folder, "device/device");
    if (vendor >= 0 && chip >= 0)
        snprintf(adapter->model, sizeof adapter->model, "%04x:%04x", (int)vendor, (int)chip);
    adapter->pcie_most = read_pcie(folder, "device/max_link_speed", "device/max_link_width");
    /* The device above is the slot's port, and a link is no better than either end. */
    struct pcie slot = read_pcie(folder, "device/../max_link_speed", "device/../max_link_width");
    if (slot.gt_per_s > 0 && slot.lanes > 0)
        adapter->pcie_most = (struct pcie){fmin(adapter->pcie_most.gt_per_s, slot.gt_per_s),
                                           (int)fmin(adapter->pcie_most.lanes, slot.lanes)};
    adapter->numa_node = (int)sysfs_number(folder, "device/numa_node");
    return found;
}

void scan_counters(struct adapter *adapter, const char *folder, const struct counter_file *files,
                   int unit_bytes)
{
    unsigned known = 0;
    for (; files->file; files++) {
        unsigned bit = 1U << files->counter;
        uint64_t count;
        if (!sysfs_count(folder, files->file, &count))
            continue;
        known |= bit;
        adapter->counters[files->counter] = bit & BYTE_COUNTERS ? count * unit_bytes : count;
        if (files->bits && count == ((uint64_t)1 << files->bits) - 1)
            adapter->full_counters |= bit;
    }
    adapter->full_counters |= BYTE_COUNTERS & ~known;
}

struct adapter *scan_host(const char *root, const struct names *addressed, bool again,
                          size_t *count)
{
    struct scan scan = {root, addressed, again};
    scan_rdma(&scan);
    scan_interfaces(&scan);
    scan_choose(&scan);
    struct adapter *adapters = allocate(scan.count, sizeof *adapters);
    for (size_t i = 0; i < scan.count; i++)
        adapters[i] = scan.items[i].adapter;
    free(scan.items);
    *count = scan.count;
    return adapters;
}
