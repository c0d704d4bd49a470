#include "cluster/room.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/memory.h"

/* The number after `prefix` on the first line of a file that starts with it. */
static double read_number(const char *path, const char *prefix)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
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
    return number;
}

/* The lowest limit of a control group and of those above it. Cuts `group` down. */
static double lowest_limit(const char *root, char *group, const char *file)
{
    double lowest = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *path = text_format("%s%s/%s", root, group, file);
        lowest = fmin(lowest, read_number(path, ""));
        free(path);
    }
    return lowest;
}

double room_in_memory(void)
{
    double room = read_number("/proc/meminfo", "MemAvailable:") * 1024;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return room;
    char line[4096];
    while (fgets(line, sizeof line, groups)) {
        char *version1 = strstr(line, ":memory:");
        if (version1)
            room = fmin(room, lowest_limit("/sys/fs/cgroup/memory", version1 + strlen(":memory:"),
                                           "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            room = fmin(room, lowest_limit("/sys/fs/cgroup", line + 3, "memory.max"));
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
