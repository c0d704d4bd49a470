/* Reading sysfs, where any entry may be missing or refuse to be read. */
#ifndef PIPESWEEP_SYSFS_H
#define PIPESWEEP_SYSFS_H

#include <stdint.h>

#include "base/names.h"

/* Empty if there is nothing to read. */
struct entry {
    char text[256];
};

/* Without its last newline. */
struct entry sysfs_text(const char *folder, const char *name);
/* The last part of a link's target. */
struct entry sysfs_link(const char *folder, const char *name);
/* What the entry starts with: 4 of "4: ACTIVE", 2.5 of "2.5 GT/s", 16 of "0x10". Else -1. */
double sysfs_number(const char *folder, const char *name);
/* Like that, but exact up to 64 bits. */
bool sysfs_count(const char *folder, const char *name, uint64_t *count);
/* The entries of a subfolder, in natural order. */
struct names sysfs_list(const char *folder, const char *name);

#endif
