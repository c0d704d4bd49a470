/* What is usual among like ports. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/rails.h"

static bool is_like(const struct adapter *first, const struct adapter *second)
{
    return first->kind == second->kind && strcmp(first->model, second->model) == 0;
}

/* The highest that at least half of the ports reach, so that a tie excuses no slow one. */
#define TAKE_MEDIAN(field)                                                                         \
    do {                                                                                           \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = ports[i]->field;                                                           \
        sort_values(values, count);                                                                \
        usual->field = (__typeof__(usual->field))values[count / 2];                                \
    } while (0)

static void take_figures(struct adapter *usual, const struct adapter *const *ports, size_t count)
{
    double *values = allocate(count, sizeof *values);
    TAKE_MEDIAN(mb_per_s);
    TAKE_MEDIAN(mtu);
    TAKE_MEDIAN(pcie.gt_per_s);
    TAKE_MEDIAN(pcie.lanes);
    TAKE_MEDIAN(pcie_most.gt_per_s);
    TAKE_MEDIAN(pcie_most.lanes);
    free(values);
}

static int compare_firmware(const void *first, const void *second)
{
    return strverscmp((*(const struct adapter *const *)first)->firmware,
                      (*(const struct adapter *const *)second)->firmware);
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
        take_figures(added, ports + first, end - first);
        qsort(ports + first, end - first, sizeof(const struct adapter *), compare_firmware);
        memcpy(added->firmware, ports[(first + end) / 2]->firmware, sizeof added->firmware);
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
