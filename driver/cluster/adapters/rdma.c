/* The ports in /sys/class/infiniband and /sys/class/cxi. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cluster/adapters/scan.h"
#include "cluster/adapters/sysfs.h"

#define STATE_DOWN 1
#define STATE_ACTIVE 4
#define STATE_ACTIVE_DEFER 5
#define UNICAST_LID_MAX 0xbfff

/* The widths are those of InfiniBand's PortCounters. Only old adapters count data in 32 bits. */
static const struct counter_file port_counters[] = {
    {"counters/port_xmit_data", COUNTER_SENT, 32},
    {"counters/port_rcv_data", COUNTER_RECEIVED, 32},
    {"counters/link_downed", COUNTER_LINK_DOWNS, 8},
    {"counters/symbol_error", COUNTER_SYMBOL_ERRORS, 16},
    {"counters/link_error_recovery", COUNTER_LINK_RECOVERIES, 8},
    {"counters/port_rcv_errors", COUNTER_RECEIVE_ERRORS, 16},
    {"counters/port_xmit_discards", COUNTER_SEND_ERRORS, 16},
    {0},
};

/* EFA and Broadcom's RoCE have only these. */
static const struct counter_file driver_counters[] = {
    {"hw_counters/tx_bytes", COUNTER_SENT},
    {"hw_counters/rx_bytes", COUNTER_RECEIVED},
    {0},
};

static const struct counter_file cxi_counters[] = {
    {"device/telemetry/hni_sts_tx_ok_octets", COUNTER_SENT},
    {"device/telemetry/hni_sts_rx_ok_octets", COUNTER_RECEIVED},
    {"device/telemetry/hni_pcs_uncorrected_cw", COUNTER_SYMBOL_ERRORS},
    {0},
};

static enum adapter_kind kind_of(const char *folder, const char *port_folder)
{
    struct entry driver = sysfs_link(folder, "device/driver");
    if (strncmp(driver.text, "hfi", 3) == 0)
        return ADAPTER_OMNI_PATH;
    if (strcmp(driver.text, "efa") == 0)
        return ADAPTER_EFA;
    bool ethernet = strcmp(sysfs_text(port_folder, "link_layer").text, "Ethernet") == 0;
    return ethernet ? ADAPTER_ROCE : ADAPTER_INFINIBAND;
}

static void read_counters(struct adapter *adapter, const char *port_folder)
{
    /* InfiniBand counts words, and Omni-Path puts its flits in the same files. */
    scan_counters(adapter, port_folder, port_counters, adapter->kind == ADAPTER_OMNI_PATH ? 8 : 4);
    if (adapter->counters[COUNTER_SENT] == 0 && !adapter_counts_bytes(adapter)) {
        adapter->full_counters &= ~BYTE_COUNTERS;
        scan_counters(adapter, port_folder, driver_counters, 1);
    }
}

/* Up to FDR, InfiniBand's rate is given before the line code. */
static double data_share(const struct adapter *adapter, const char *port_folder)
{
    struct entry rate = sysfs_text(port_folder, "rate");
    if (adapter->kind != ADAPTER_INFINIBAND)
        return 1;
    if (strstr(rate.text, "SDR") || strstr(rate.text, "DDR") || strstr(rate.text, "QDR"))
        return 0.8;
    return strstr(rate.text, "FDR)") ? 64.0 / 66 : 1;
}

static void read_make(struct adapter *adapter, const char *folder)
{
    SET_TEXT(adapter->firmware, sysfs_text(folder, "fw_ver").text);
    struct entry board = sysfs_text(folder, "board_id");
    if (*board.text)
        SET_TEXT(adapter->model, board.text);
}

static void read_port(struct found *found, const char *folder, const char *port_folder)
{
    struct adapter *adapter = &found->adapter;
    adapter->kind = kind_of(folder, port_folder);
    double state = sysfs_number(port_folder, "state");
    adapter->down = state >= 0 && state != STATE_ACTIVE && state != STATE_ACTIVE_DEFER;
    /* Without a link, the rate is whatever the driver starts from. */
    if (!adapter->down)
        adapter->mb_per_s =
            fmax(sysfs_number(port_folder, "rate"), 0) * 125 * data_share(adapter, port_folder);
    double lid = sysfs_number(port_folder, "lid");
    adapter->lid = lid > 0 && lid <= UNICAST_LID_MAX ? (unsigned)lid : 0;
    read_counters(adapter, port_folder);
    found->cabled = state != STATE_DOWN || adapter->lid || adapter->counters[COUNTER_LINK_DOWNS];
}

static void read_verbs_device(struct scan *scan, const char *folder, const char *name)
{
    /* Software RDMA has no device, and its bytes show on the interface below it. */
    if (!*sysfs_link(folder, "device").text)
        return;
    struct names ports = sysfs_list(folder, "ports");
    for (size_t i = 0; i < ports.count; i++) {
        int port = (int)strtol(ports.items[i], NULL, 10);
        char *port_name = port == 1 ? text_copy(name) : text_format("%s:%d", name, port);
        char *port_folder = text_format("%s/ports/%s", folder, ports.items[i]);
        struct found *found = scan_add(scan, folder, port_name);
        found->port = port;
        if (!scan->again)
            read_make(&found->adapter, folder);
        read_port(found, folder, port_folder);
        free(port_folder);
        free(port_name);
    }
    names_free(&ports);
}

static void read_cxi_device(struct scan *scan, const char *folder, const char *name)
{
    struct found *found = scan_add(scan, folder, name);
    struct adapter *adapter = &found->adapter;
    adapter->kind = ADAPTER_SLINGSHOT;
    SET_TEXT(adapter->firmware, sysfs_text(folder, "device/uc/qspi_blob_version").text);
    adapter->down = sysfs_number(folder, "device/properties/link") == 0;
    if (!adapter->down)
        adapter->mb_per_s = fmax(sysfs_number(folder, "device/properties/speed"), 0) / 8;
    /* In its extended speed mode, the link is faster than PCIe's own registers say. */
    double extended = sysfs_number(folder, "device/properties/current_esm_link_speed");
    if (extended > 0) {
        adapter->pcie.gt_per_s = extended;
        adapter->pcie_most.gt_per_s = fmax(adapter->pcie_most.gt_per_s, extended);
    }
    scan_counters(adapter, folder, cxi_counters, 1);
    found->cabled = !adapter->down;
}

void scan_rdma(struct scan *scan)
{
    scan_class(scan, "cxi", read_cxi_device);
    scan_class(scan, "infiniband", read_verbs_device);
}
