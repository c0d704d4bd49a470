#include "cluster/adapters/variables.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"

#define KIND(name) (1U << ADAPTER_##name)
#define SOCKETS (KIND(ETHERNET) | KIND(IPOIB))
#define VERBS (KIND(INFINIBAND) | KIND(ROCE))

enum form {
    DEVICE_PORT, /* mlx5_0:1, or an interface's name */
    DEVICE,      /* mlx5_0 */
    INTERFACE,   /* ib0 */
    UNIT,        /* 1 for hfi1_1 */
    OTHER,       /* it names no adapter */
};

/* Cray MPICH and Intel MPI choose among what libfabric or UCX shows them, so those two's variables
 * hold them too. Their own count adapters by position, which differs on a host that lacks one. */
static const struct variable {
    const char *name;
    unsigned kinds;
    enum form form;
    enum {
        NEVER_SET, /* but by a user */
        TAKES_ONE,
        TAKES_LIST,
    } use;
} variables[] = {
    {"UCX_NET_DEVICES", SOCKETS | VERBS | KIND(OMNI_PATH), DEVICE_PORT, TAKES_LIST},
    {"OMPI_MCA_btl_tcp_if_include", SOCKETS, INTERFACE, TAKES_LIST},
    {"OMPI_MCA_btl_openib_if_include", VERBS, DEVICE_PORT, TAKES_LIST},
    {"FI_TCP_IFACE", SOCKETS, INTERFACE, TAKES_ONE},
    {"FI_SOCKETS_IFACE", SOCKETS, INTERFACE, TAKES_ONE},
    {"FI_VERBS_DEVICE_NAME", VERBS, DEVICE, TAKES_ONE},
    {"FI_CXI_DEVICE_NAME", KIND(SLINGSHOT), DEVICE, TAKES_LIST},
    {"FI_EFA_IFACE", KIND(EFA), DEVICE, TAKES_LIST},
    {"FI_OPX_HFI_SELECT", KIND(OMNI_PATH), UNIT, TAKES_ONE},
    {"HFI_UNIT", KIND(OMNI_PATH), UNIT, TAKES_ONE},
    {"PSM3_NIC", SOCKETS | VERBS, DEVICE, TAKES_ONE},
    {"MV2_IBA_HCA", VERBS, DEVICE, TAKES_ONE},

    {"OMPI_MCA_btl_tcp_if_exclude", SOCKETS, OTHER},
    {"OMPI_MCA_btl_openib_if_exclude", VERBS, OTHER},
    {"FI_VERBS_IFACE", VERBS, INTERFACE},
    {"PSM2_MULTIRAIL", KIND(OMNI_PATH), OTHER},
    {"PSM3_MULTIRAIL", SOCKETS | VERBS, OTHER},
    {"MPICH_OFI_NIC_POLICY", VERBS | KIND(SLINGSHOT), OTHER},
    {"MPICH_OFI_NUM_NICS", VERBS | KIND(SLINGSHOT), OTHER},
    {"I_MPI_MULTIRAIL", ~0U, OTHER},
};

/* What the variable calls the adapter; empty if it cannot name it. The caller frees it. */
static char *value_for(const struct variable *variable, const struct adapter *adapter)
{
    const char *name = adapter->name;
    if (!(variable->kinds & 1U << adapter->kind) || variable->form == OTHER)
        return text_copy("");
    if (variable->form == INTERFACE || !adapter_is_rdma(adapter))
        return text_copy(adapter->interface);
    if (variable->form == DEVICE_PORT)
        return text_format("%s%s", name, strchr(name, ':') ? "" : ":1");
    if (variable->form == UNIT)
        name = strchr(name, '_') ? strchr(name, '_') + 1 : "";
    return text_format("%.*s", (int)strcspn(name, ":"), name);
}

static const struct adapter *find_named(const struct adapters *adapters,
                                        const struct variable *variable, const char *typed)
{
    const struct adapter *named = NULL;
    for (size_t i = 0; i < adapters->count; i++) {
        const struct adapter *adapter = &adapters->items[i];
        char *value = value_for(variable, adapter);
        bool same = *value && (strcmp(value, typed) == 0 || strcmp(adapter->name, typed) == 0);
        free(value);
        /* A bond's members go by the bond's interface too. */
        if (same && (!named || strcmp(adapter->name, typed) == 0))
            named = adapter;
    }
    return named;
}

const char *variables_of_user(const struct adapters *adapters, const struct adapter **named)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < adapters->count; i++)
        kinds |= (unsigned)adapters->items[i].wanted << adapters->items[i].kind;
    const char *first = NULL;
    *named = NULL;
    for (const struct variable *at = variables; at < variables + COUNT_OF(variables); at++) {
        const char *typed = getenv(at->name);
        if (!typed || !*typed || !(at->kinds & kinds))
            continue;
        const struct adapter *adapter = find_named(adapters, at, typed);
        *named = !first || adapter == *named ? adapter : NULL;
        first = first ? first : at->name;
    }
    return first;
}

void variables_set(const struct adapter *const *held, size_t count)
{
    for (const struct variable *at = variables; at < variables + COUNT_OF(variables); at++) {
        struct names values = {0};
        for (size_t i = 0; i < count && at->use != NEVER_SET; i++) {
            char *value = value_for(at, held[i]);
            if (*value && (values.count == 0 || at->use == TAKES_LIST))
                names_add(&values, value);
            free(value);
        }
        char *list = names_join(&values, ",");
        if (values.count > 0)
            setenv(at->name, list, 1);
        free(list);
        names_free(&values);
    }
}
