/* What to do about a finding. */
#include <string.h>

#include "base/memory.h"
#include "report/digest.h"

#define FOR_ERRORS "Clean or reseat the cable, and replace it if the errors go on."
#define FOR_RATE "Reseat or replace the cable, and check the speed that both its ports allow."

/* For what a host shows of itself; NULL if the text names none of it. */
static const char *advice_on_cause(const char *text)
{
    static const char *const remedies[][2] = {
        {"PCIe", "Reseat the adapter, and check its slot and the slot's BIOS settings."},
        {"port at", FOR_RATE},
        {"MTU", "Give the port the MTU of the others."},
        {"during the run", FOR_ERRORS},
        {"counter", "Reset the port's counters, and measure again."},
        {"firmware", "Bring the firmware to the version of the others."},
    };
    for (size_t i = 0; text && i < COUNT_OF(remedies); i++)
        if (strstr(text, remedies[i][0]))
            return remedies[i][1];
    return NULL;
}

static const char *advice_on_host(const struct finding *finding)
{
    if (finding->metric == METRIC_LATENCY)
        return "Check power saving, the rank's NUMA node and the port's error counters.";
    return finding->ways == WAY_SEND || finding->ways == WAY_RECEIVE
               ? "Check the adapter's PCIe width and speed, then its firmware and cable."
               : "Check the port's rate and error counters, then the cable and the PCIe link.";
}

static const char *advice_on_speed(const struct finding *finding)
{
    bool loaded = finding->metric == METRIC_UPLINK || finding->metric == METRIC_CABLE;
    switch (finding->kind) {
    case KIND_HOST:
        return advice_on_host(finding);
    case KIND_LINK:
        return "Check the route between the two, and both hosts' ports.";
    case KIND_CABLE:
        return "Check both ports' width, speed and error counters, then replace the cable.";
    case KIND_FABRIC:
        if (loaded)
            return "Check the cables between switches against the design, then the routing.";
        return finding->metric == METRIC_LATENCY
                   ? "Check what all share: the MPI's transport, power saving and the spines."
                   : "Check what all share: the MPI's transport, the MTU, firmware and the spines.";
    default:
        return loaded ? "Check its cables to the spines, and how the routes use them."
                      : "Check the switch and its cables, and their ports' error counters.";
    }
}

static const char *advice_on(const struct finding *finding)
{
    if (is_of_all_rails(finding) && !finding->cause)
        return "Check the host's PCIe switches, the ranks' NUMA nodes and the memory's speed.";
    const char *remedy =
        advice_on_cause(finding->metric >= METRIC_ERRORS ? finding->detail : finding->cause);
    switch (finding->metric) {
    case METRIC_DELIVERY:
        return "Trust no result that passed this way. Check memory, adapters, firmware and the "
               "MPI.";
    case METRIC_OVERLAP:
        return "Check the MPI's asynchronous progress and offload.";
    case METRIC_CABLING:
        return shown_kind(finding) == KIND_SWITCH ? "Look for uplinks that are missing or down."
                                                  : FOR_RATE;
    case METRIC_BLOCKING:
        return "Compare that with the design.";
    case METRIC_TOPOLOGY:
        return "Compare the cabling with the design.";
    case METRIC_COVERAGE:
        return "Check that these hosts and their ports are up, and measure again.";
    case METRIC_PORT:
        return "Check the cable, the switch's port, and that the adapter's driver has loaded.";
    case METRIC_ERRORS:
        return remedy ? remedy : FOR_ERRORS;
    case METRIC_REACH:
        return "Check the power, the port and its cable, then addresses and firewall.";
    case METRIC_SETUP:
        return remedy ? remedy : "Set the adapter up like the others.";
    default:
        /* Only a sweep's findings have a topic and figures. */
        return finding->topic ? "Check the MPI's transport and the ranks' binding."
               : remedy       ? remedy
                              : advice_on_speed(finding);
    }
}

char *describe_advice(const struct finding *finding, bool several)
{
    bool drained = finding->kind == KIND_HOST && finding->severity == SEVERITY_FAIL;
    return text_format("%s%s",
                       !drained  ? ""
                       : several ? "Drain them. "
                                 : "Drain it. ",
                       advice_on(finding));
}
