/* Which addresses two hosts use to reach each other. */
#ifndef PIPESWEEP_ROUTE_H
#define PIPESWEEP_ROUTE_H

#include <net/if.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ADDRESSES_MAX 64

/* Plain bytes, so that it can be sent as it is. */
struct address {
    char interface[IF_NAMESIZE];
    uint8_t length; /* 4 for IPv4, 16 for IPv6 */
    uint8_t bytes[16];
    uint8_t mask[16];
};

struct addresses {
    size_t count;
    struct address items[ADDRESSES_MAX];
};

/* This host's addresses on interfaces that are running, in the kernel's order and without the
 * link-local ones of IPv6: those of `interface`, or with NULL all but the loopback's. */
void addresses_list(struct addresses *addresses, const char *interface);

struct route {
    const struct address *listener;
    const struct address *caller;
};

/* The first two addresses in one subnet, or else the first two of one family. An address that both
 * hosts have, such as a container bridge's, leads nowhere and is passed over. */
bool route_choose(struct route *route, const struct addresses *listener,
                  const struct addresses *caller);

#endif
