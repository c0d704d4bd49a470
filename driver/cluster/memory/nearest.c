#include "cluster/memory/nearest.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/adapters/sysfs.h"

/* The device's folder, which lies below those of its bridges; or NULL. */
static char *folder_of(const char *root, const char *address)
{
    char *link = text_format("%s/sys/bus/pci/devices/%s", root, address);
    char *folder = *address ? realpath(link, NULL) : NULL;
    free(link);
    return folder;
}

int pci_closeness(const char *root, const char *first, const char *second)
{
    char *a = folder_of(root, first);
    char *b = folder_of(root, second);
    int closeness = 0;
    if (a && b) {
        for (size_t i = 0; a[i] && a[i] == b[i]; i++)
            closeness += a[i] == '/' ? 2 : 0;
        closeness += sysfs_number(a, "numa_node") == sysfs_number(b, "numa_node");
    }
    free(a);
    free(b);
    return closeness;
}

struct claim {
    int rank;
    int device;
    int users; /* that the device has already */
    int choices;
    int closeness;
};

/* A rank that the launcher has left few devices must not find them taken. */
static bool is_stronger(struct claim claim, struct claim other)
{
    if (claim.users != other.users)
        return claim.users < other.users;
    if (claim.choices != other.choices)
        return claim.choices < other.choices;
    return claim.closeness > other.closeness;
}

bool devices_assign(const struct offer *offers, int ranks, int *chosen)
{
    struct claim *claims = NULL;
    size_t count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        chosen[rank] = -1;
        for (int i = 0; i < offers[rank].count; i++)
            *APPEND(claims, count) =
                (struct claim){rank, i, 0, offers[rank].count, offers[rank].closeness[i]};
    }
    bool sharing = false;
    for (;;) {
        const struct claim *best = NULL;
        for (size_t i = 0; i < count; i++)
            if (chosen[claims[i].rank] < 0 && (!best || is_stronger(claims[i], *best)))
                best = &claims[i];
        if (!best)
            break;
        chosen[best->rank] = best->device;
        sharing |= best->users > 0;
        const char *taken = offers[best->rank].devices[best->device].address;
        for (size_t i = 0; i < count; i++)
            claims[i].users +=
                strcmp(offers[claims[i].rank].devices[claims[i].device].address, taken) == 0;
    }
    free(claims);
    return sharing;
}
