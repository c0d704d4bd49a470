#include "cluster/adapters/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

#define NUMBER_MAX 1e9

struct entry sysfs_text(const char *folder, const char *name)
{
    struct entry entry = {0};
    char *path = text_format("%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (file < 0)
        return entry;
    ssize_t length = read(file, entry.text, sizeof entry.text - 1);
    close(file);
    while (length > 0 && isspace((unsigned char)entry.text[length - 1]))
        entry.text[--length] = '\0';
    return entry;
}

struct entry sysfs_link(const char *folder, const char *name)
{
    struct entry entry = {0};
    char *path = text_format("%s/%s", folder, name);
    char target[1024] = {0};
    if (readlink(path, target, sizeof target - 1) > 0)
        snprintf(entry.text, sizeof entry.text, "%s", basename(target));
    free(path);
    return entry;
}

double sysfs_number(const char *folder, const char *name)
{
    struct entry entry = sysfs_text(folder, name);
    double number = isdigit((unsigned char)*entry.text) ? strtod(entry.text, NULL) : -1;
    /* Older kernels print an unknown speed, -1, as 4294967295. */
    return number < NUMBER_MAX ? number : -1;
}

bool sysfs_count(const char *folder, const char *name, uint64_t *count)
{
    struct entry entry = sysfs_text(folder, name);
    if (!isdigit((unsigned char)*entry.text))
        return false;
    *count = strtoull(entry.text, NULL, 10);
    return true;
}

struct names sysfs_list(const char *folder, const char *name)
{
    struct names names = {0};
    char *path = text_format("%s/%s", folder, name);
    DIR *listing = opendir(path);
    free(path);
    if (!listing)
        return names;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (*entry->d_name != '.')
            names_add(&names, entry->d_name);
    closedir(listing);
    names_sort(&names);
    return names;
}
