/* What is usual among like ports. */
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/rails.h"

#define FIELD(name)                                                                                \
    {                                                                                              \
        offsetof(struct adapter, name), sizeof((struct adapter *)NULL)->name                       \
    }

static const struct field {
    size_t offset;
    size_t bytes;
} fields[] = {
    FIELD(firmware),        FIELD(mb_per_s),   FIELD(mtu),
    FIELD(pcie.gt_per_s),   FIELD(pcie.lanes), FIELD(pcie_most.gt_per_s),
    FIELD(pcie_most.lanes),
};

static bool is_like(const struct adapter *first, const struct adapter *second)
{
    return first->kind == second->kind && strcmp(first->model, second->model) == 0;
}

static bool have_same(const struct adapter *first, const struct adapter *second, struct field field)
{
    if (field.offset == offsetof(struct adapter, firmware))
        return strcmp(first->firmware, second->firmware) == 0;
    return memcmp((const char *)first + field.offset, (const char *)second + field.offset,
                  field.bytes) == 0;
}

/* Boyer and Moore's vote, for each field. */
static void elect(struct adapter *usual, const struct adapter *const *ports, size_t count)
{
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        const struct adapter *leader = ports[0];
        size_t lead = 0;
        for (size_t i = 0; i < count; i++) {
            leader = lead == 0 ? ports[i] : leader;
            lead = have_same(leader, ports[i], *field) ? lead + 1 : lead - 1;
        }
        size_t votes = 0;
        for (size_t i = 0; i < count; i++)
            votes += have_same(leader, ports[i], *field);
        if (2 * votes > count)
            memcpy((char *)usual + field->offset, (const char *)leader + field->offset,
                   field->bytes);
    }
}

struct usual_ports usual_ports_of(const struct inventory *inventory)
{
    const struct adapter **ports = NULL;
    size_t count = 0;
    for (size_t host = 0; host < inventory->hosts.names.count; host++)
        for (size_t i = 0; i < inventory->ports[host].count; i++) {
            const struct port *port = &inventory->ports[host].items[i];
            if (port->adapter.wanted && !port->was_down)
                *APPEND(ports, count) = &port->adapter; // NOLINT(bugprone-sizeof-expression)
        }
    struct usual_ports usual = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t i = first; i < count; i++)
            if (is_like(ports[i], ports[first])) {
                const struct adapter *like = ports[i];
                ports[i] = ports[end];
                ports[end++] = like;
            }
        struct adapter *added = APPEND(usual.items, usual.count);
        added->kind = ports[first]->kind;
        memcpy(added->model, ports[first]->model, sizeof added->model);
        elect(added, ports + first, end - first);
    }
    free(ports);
    return usual;
}

struct adapter usual_port(const struct usual_ports *usual, const struct adapter *adapter)
{
    for (size_t i = 0; i < usual->count; i++)
        if (is_like(&usual->items[i], adapter))
            return usual->items[i];
    return (struct adapter){0};
}
