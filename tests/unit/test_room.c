#include "unit.h"

#include <ftw.h>
#include <stdio.h>

#include "base/memory.h"
#include "cluster/room.h"
#include "folder/folder.h"

#define V1 "sys/fs/cgroup/memory/"
#define V2 "sys/fs/cgroup/"

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

/* On a host that has only these files: a path and a text each, and then NULL. */
static double room_with(const char *const *files)
{
    char root[] = "/tmp/pipesweep-room-XXXXXX";
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        char *path = folder_file(root, files[0]);
        char *slash = strrchr(path, '/');
        *slash = '\0';
        assert_true(folder_create(path, &(struct problem){0}));
        *slash = '/';
        FILE *file = fopen(path, "w");
        fputs(files[1], file);
        fclose(file);
        free(path);
    }
    double room = room_in_memory(root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return room;
}

#define ROOM(...)                                                                                  \
    room_with((const char *[]){"proc/meminfo", "MemAvailable: 100 kB\n", __VA_ARGS__, NULL})

TEST(use_counts_but_cache_does_not)
{
    const char *stat = "file 500\nshmem 200\ninactive_file 100\nactive_file 200\n"
                       "slab_reclaimable 30\ntotal_inactive_file 150\ntotal_active_file 250\n";
    assert_near(ROOM("proc/self/cgroup", "0::/job\n", V2 "job/memory.max", "1000\n",
                     V2 "job/memory.current", "900\n", V2 "job/memory.stat", stat),
                430, 0);
    assert_near(ROOM("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/\n",
                     V1 "job/memory.limit_in_bytes", "1000\n", V1 "job/memory.usage_in_bytes",
                     "900\n", V1 "job/memory.kmem.usage_in_bytes", "20\n", V1 "job/memory.stat",
                     stat),
                520, 0);
}

TEST(a_fuller_group_above_decides)
{
    assert_near(ROOM("proc/self/cgroup", "0::/job/step/task\n", V2 "job/step/task/memory.max",
                     "max\n", V2 "job/step/memory.max", "1000\n", V2 "job/step/memory.current",
                     "100\n", V2 "job/memory.max", "5000\n", V2 "job/memory.current", "4800\n"),
                200, 0);
}

TEST(room_lies_between_nothing_and_what_the_host_has)
{
    assert_near(
        ROOM("proc/self/cgroup", "0::/\n", V2 "memory.max", "10\n", V2 "memory.current", "11\n"), 0,
        0);
    assert_near(ROOM("proc/self/cgroup", "0::/unlimited\n"), 102400, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(use_counts_but_cache_does_not),
        cmocka_unit_test(a_fuller_group_above_decides),
        cmocka_unit_test(room_lies_between_nothing_and_what_the_host_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
