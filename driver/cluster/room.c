#include "cluster/room.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/memory.h"

/* Where a version of control groups keeps its figures. Each includes the groups below. */
struct controller {
    const char *mark; /* before the group's path in /proc/self/cgroup */
    const char *mount;
    const char *limit;
    const char *usage;
    struct figure {
        const char *file;
        const char *prefix;
    } caches[3]; /* part of the usage, but given back on demand; /dev/shm is in none of them */
};

static const struct controller controllers[] = {
    /* Version 1 does not say how much of the kernel's own memory is cache. Most of it is. */
    {":memory:/",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {{"memory.stat", "total_inactive_file "},
      {"memory.stat", "total_active_file "},
      {"memory.kmem.usage_in_bytes", ""}}},
    {"0::/",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {{"memory.stat", "inactive_file "},
      {"memory.stat", "active_file "},
      {"memory.stat", "slab_reclaimable "}}},
};

static FILE *open_in(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    free(path);
    return file;
}

/* The number after `prefix` on the first line of a file that starts with it, or else `missing`. */
static double read_number(const char *folder, const char *name, const char *prefix, double missing)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return missing;
    double number = INFINITY;
    char line[256];
    while (isinf(number) && fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) != 0)
            continue;
        char *end;
        double value = strtod(line + strlen(prefix), &end);
        if (end > line + strlen(prefix))
            number = value;
    }
    fclose(file);
    return isinf(number) ? missing : number;
}

static double room_in_group(const struct controller *controller, const char *folder)
{
    double used = read_number(folder, controller->usage, "", 0);
    for (size_t i = 0; i < COUNT_OF(controller->caches); i++)
        used -= read_number(folder, controller->caches[i].file, controller->caches[i].prefix, 0);
    return fmax(read_number(folder, controller->limit, "", INFINITY) - fmax(used, 0), 0);
}

/* The least room in a control group and in those above it. Cuts `group` down. */
static double least_room(const char *root, const struct controller *controller, char *group)
{
    double least = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *folder = text_format("%s%s%s", root, controller->mount, group);
        least = fmin(least, room_in_group(controller, folder));
        free(folder);
    }
    return least;
}

double room_in_memory(const char *root)
{
    double room = read_number(root, "proc/meminfo", "MemAvailable:", INFINITY) * 1024;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return room;
    char line[4096];
    while (fgets(line, sizeof line, groups))
        for (size_t i = 0; i < COUNT_OF(controllers); i++) {
            char *mark = strstr(line, controllers[i].mark);
            if (mark)
                room = fmin(room, least_room(root, &controllers[i], strchr(mark, '/')));
        }
    fclose(groups);
    return room;
}

double room_in_shm(void)
{
    struct statvfs shm;
    if (statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0)
        return INFINITY;
    return (double)shm.f_bavail * (double)shm.f_frsize;
}
