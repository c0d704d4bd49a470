#include "tree.h"

#include <ftw.h>
#include <unistd.h>

#include "base/memory.h"
#include "cluster/adapters/scan.h"
#include "folder/folder.h"
#include "tests/unit/unit.h"

static char root[64];
static struct names addressed;
static struct adapters adapters;

int tree_create(void **unused)
{
    (void)unused;
    SET_TEXT(root, "/tmp/pipesweep-sysfs-XXXXXX");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int tree_remove(void **unused)
{
    (void)unused;
    names_free(&addressed);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void set_entry(const char *folder, const char *entry)
{
    int length = (int)strcspn(entry, "=>");
    char *path = text_format("%s/sys/class/%s/%.*s", root, folder, length, entry);
    char *parent = text_format("%.*s", (int)(strrchr(path, '/') - path), path);
    assert_true(folder_create(parent, &(struct problem){0}));
    remove(path);
    if (entry[length] == '>')
        assert_int_equal(symlink(entry + length + 1, path), 0);
    if (entry[length] == '=') {
        FILE *file = fopen(path, "w");
        fprintf(file, "%s\n", entry + length + 1);
        fclose(file);
    }
    free(parent);
    free(path);
}

void tree_set(const char *folder, const char *entries)
{
    struct names list = names_split(entries, ";");
    for (size_t i = 0; i < list.count; i++)
        set_entry(folder, list.items[i]);
    names_free(&list);
}

/* Frees both. */
static void set_built(char *folder, char *entries)
{
    tree_set(folder, entries);
    free(entries);
    free(folder);
}

static void plug_in(const char *class_name, const char *name, const char *device)
{
    set_built(text_format("../devices/%s", device),
              text_copy("vendor=0x15b3;device=0x101b;numa_node=1;"
                        "current_link_speed=16.0 GT/s PCIe;current_link_width=16;"
                        "max_link_speed=16.0 GT/s PCIe;max_link_width=16"));
    set_built(text_format("%s/%s", class_name, name),
              text_format("device>../../../devices/%s", device));
}

void tree_verbs(const char *name, int port, const char *device, const char *layer, int gbit_per_s)
{
    plug_in("infiniband", name, device);
    set_built(text_format("infiniband/%s", name),
              text_copy("fw_ver=20.31.1014;board_id=MT_0000000223"));
    bool has_lid = gbit_per_s && strcmp(layer, "InfiniBand") == 0;
    set_built(text_format("infiniband/%s/ports/%d", name, port),
              text_format("link_layer=%s;state=%s;rate=%d Gb/sec (4X);lid=%s;"
                          "counters/port_xmit_data=1000;counters/port_rcv_data=2000;"
                          "counters/link_downed=0;counters/symbol_error=0",
                          layer, gbit_per_s ? "4: ACTIVE" : "1: DOWN", gbit_per_s ? gbit_per_s : 10,
                          has_lid ? "0x1a" : "0xffff"));
}

void tree_cxi(const char *name, const char *device)
{
    plug_in("cxi", name, device);
    set_built(text_format("cxi/%s/device", name),
              text_copy("properties/link=1;properties/speed=200000;uc/qspi_blob_version=1.5.41;"
                        "properties/current_esm_link_speed=Disabled;"
                        "telemetry/hni_sts_tx_ok_octets=9007199254740993@1700000000.000000001;"
                        "telemetry/hni_sts_rx_ok_octets=77@1700000000.000000002;"
                        "telemetry/hni_pcs_uncorrected_cw=3@1700000000.000000003"));
}

void tree_interface(const char *name, const char *device, int gbit_per_s, bool has_address)
{
    if (device)
        plug_in("net", name, device);
    set_built(text_format("net/%s", name),
              text_format("type=1;flags=0x1003;uevent=INTERFACE=%s;operstate=%s;speed=%d;mtu=1500;"
                          "dev_port=0;statistics/tx_bytes=10;statistics/rx_bytes=20;"
                          "statistics/rx_errors=4;carrier_down_count=1",
                          name, gbit_per_s ? "up" : "down", gbit_per_s ? 1000 * gbit_per_s : -1));
    if (has_address)
        names_add(&addressed, name);
}

void tree_stack(const char *lower, const char *upper, bool master)
{
    set_built(text_format("net/%s", lower), text_format("upper_%s>../%s", upper, upper));
    set_built(text_format("net/%s", upper), text_format("lower_%s>../%s", lower, lower));
    if (master)
        set_built(text_format("net/%s", lower), text_format("master>../%s", upper));
}

struct adapters *tree_read(void)
{
    adapters_free(&adapters);
    adapters = (struct adapters){0};
    adapters.items = scan_host(root, &addressed, false, &adapters.count);
    return &adapters;
}

const struct adapter *tree_adapter(const char *name)
{
    tree_read();
    const struct adapter *adapter = adapter_find(adapters.items, adapters.count, name);
    assert_non_null(adapter);
    return adapter;
}

const char *tree_names(bool only_wanted)
{
    static char text[512];
    struct names names = {0};
    for (size_t i = 0, count = tree_read()->count; i < count; i++)
        if (adapters.items[i].wanted || !only_wanted)
            names_add(&names, adapters.items[i].name);
    char *list = names_join(&names, " ");
    SET_TEXT(text, list);
    free(list);
    names_free(&names);
    return text;
}
