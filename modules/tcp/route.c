#include "modules/tcp/route.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

static const void *bytes_of(const struct sockaddr *address, int family)
{
    if (family == AF_INET)
        return &((const struct sockaddr_in *)address)->sin_addr;
    return &((const struct sockaddr_in6 *)address)->sin6_addr;
}

static bool is_usable(const struct ifaddrs *entry, const char *interface)
{
    if (!entry->ifa_addr || !entry->ifa_netmask || !(entry->ifa_flags & IFF_RUNNING))
        return false;
    if (interface ? strcmp(entry->ifa_name, interface) != 0 : entry->ifa_flags & IFF_LOOPBACK)
        return false;
    int family = entry->ifa_addr->sa_family;
    return family == AF_INET ||
           (family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(bytes_of(entry->ifa_addr, family)));
}

void addresses_list(struct addresses *addresses, const char *interface)
{
    memset(addresses, 0, sizeof *addresses);
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        if (addresses->count == ADDRESSES_MAX || !is_usable(entry, interface))
            continue;
        int family = entry->ifa_addr->sa_family;
        struct address *address = &addresses->items[addresses->count++];
        snprintf(address->interface, sizeof address->interface, "%s", entry->ifa_name);
        address->length = family == AF_INET ? 4 : 16;
        memcpy(address->bytes, bytes_of(entry->ifa_addr, family), address->length);
        memcpy(address->mask, bytes_of(entry->ifa_netmask, family), address->length);
    }
    freeifaddrs(entries);
}

static bool has(const struct addresses *addresses, const struct address *address)
{
    for (size_t i = 0; i < addresses->count; i++)
        if (addresses->items[i].length == address->length &&
            memcmp(addresses->items[i].bytes, address->bytes, address->length) == 0)
            return true;
    return false;
}

static bool in_one_subnet(const struct address *first, const struct address *second)
{
    for (size_t i = 0; i < first->length; i++)
        if ((first->bytes[i] ^ second->bytes[i]) & (first->mask[i] | second->mask[i]))
            return false;
    return true;
}

bool route_choose(struct route *route, const struct addresses *listener,
                  const struct addresses *caller)
{
    *route = (struct route){0};
    for (size_t i = 0; i < listener->count; i++) {
        for (size_t j = 0; j < caller->count; j++) {
            struct route candidate = {&listener->items[i], &caller->items[j]};
            if (candidate.listener->length != candidate.caller->length ||
                has(caller, candidate.listener) || has(listener, candidate.caller))
                continue;
            bool direct = in_one_subnet(candidate.listener, candidate.caller);
            if (direct || !route->listener)
                *route = candidate;
            if (direct)
                return true;
        }
    }
    return route->listener != NULL;
}
