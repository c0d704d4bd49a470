#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "cluster/memory/nearest.h"

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* As the kernel has it: a folder below its bridges', and a link to that. */
static void plug(const char *root, const char *bridges, const char *address, int numa_node)
{
    char *file = text_format("%s/sys/devices/%s/%s/numa_node", root, bridges, address);
    char *link = text_format("%s/sys/bus/pci/devices/%s", root, address);
    char *target = text_format("../../../devices/%s/%s", bridges, address);
    make_folders(file);
    make_folders(link);
    FILE *stream = fopen(file, "w");
    fprintf(stream, "%d\n", numa_node);
    fclose(stream);
    assert_int_equal(symlink(target, link), 0);
    free(file);
    free(link);
    free(target);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

TEST(a_switch_is_closer_than_a_root_complex_than_a_numa_node_than_another_socket)
{
    char root[] = "/tmp/pipesweep-pci-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *adapter = "0000:1a:00.0";
    const char *gpus[] = {"0000:1b:00.0", "0000:1c:00.0", "0000:3b:00.0", "0000:9b:00.0",
                          "0000:ff:00.0"};
    plug(root, "pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:00.0", adapter, 0);
    plug(root, "pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:01.0", gpus[0], 0);
    plug(root, "pci0000:15/0000:15:02.0", gpus[1], 0);
    plug(root, "pci0000:37/0000:37:01.0", gpus[2], 0);
    plug(root, "pci0000:97/0000:97:01.0", gpus[3], 1);
    for (size_t i = 1; i < COUNT_OF(gpus); i++)
        assert_true(pci_closeness(root, adapter, gpus[i - 1]) >
                    pci_closeness(root, adapter, gpus[i]));
    assert_int_equal(pci_closeness(root, "", gpus[0]), 0);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Each letter is a GPU that the rank sees, and the digit after it its closeness. */
static void assert_assigned(const char *const *ranks, int count, const char *expected, bool shared)
{
    struct offer offers[4] = {0};
    for (int rank = 0; rank < count; rank++)
        for (const char *at = ranks[rank]; *at; at += 2) {
            offers[rank].devices[offers[rank].count].address[0] = *at;
            offers[rank].closeness[offers[rank].count++] = at[1] - '0';
        }
    int chosen[4];
    assert_int_equal(devices_assign(offers, count, chosen), shared);
    for (int rank = 0; rank < count; rank++)
        assert_int_equal(chosen[rank] < 0 ? '-' : *offers[rank].devices[chosen[rank]].address,
                         expected[rank]);
}

TEST(each_rank_gets_the_closest_gpu_that_is_left)
{
    assert_assigned((const char *[]){"a1b5", "a5b1"}, 2, "ba", false);
    assert_assigned((const char *[]){"a3b1", "a5b1"}, 2, "ba", false);
    assert_assigned((const char *[]){"a0b0c0", "", "a0b0c0"}, 3, "a-b", false);
}

TEST(ranks_that_the_launcher_restricts_are_served_first_and_share_only_if_they_must)
{
    assert_assigned((const char *[]){"a9b1", "a0"}, 2, "ba", false);
    assert_assigned((const char *[]){"b0", "a0"}, 2, "ba", false);
    assert_assigned((const char *[]){"a0", "a0"}, 2, "aa", true);
    assert_assigned((const char *[]){"a0b0", "a0b0", "a0b0", "a0b0"}, 4, "abab", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_switch_is_closer_than_a_root_complex_than_a_numa_node_than_another_socket),
        cmocka_unit_test(each_rank_gets_the_closest_gpu_that_is_left),
        cmocka_unit_test(
            ranks_that_the_launcher_restricts_are_served_first_and_share_only_if_they_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
