/* Hosts by name. Every name that a user or a file gives is matched here, in one way. */
#ifndef PIPESWEEP_ROSTER_H
#define PIPESWEEP_ROSTER_H

#include <search.h>

#include "base/names.h"

/* A verdict takes memory and time for every pair of hosts, measured or not. */
#define HOSTS_MAX 4096

/* All zero is empty. */
struct roster {
    struct names names;
    /* The rest is private. */
    struct names stems;
    struct hsearch_data by_name;
    struct hsearch_data by_stem;
};

/* Gives the index of exactly this name, adding it if it is new; false past a limit. */
bool roster_add(struct roster *roster, const char *name, int *index, struct problem *problem);
/* The host of this name, or else the only one that differs from it just by letter case or by a
 * domain that one of the two lacks; else -1. */
int roster_find(const struct roster *roster, const char *name);
void roster_free(struct roster *roster);

/* These hosts' names in natural order, separated by spaces. The caller frees the text. */
char *roster_list(const struct roster *roster, const int *hosts, int count);
/* The same as a host list such as n[01-16], cut short if it is long. */
char *roster_brief(const struct roster *roster, const int *hosts, int count);
/* Likewise, of names that are in natural order. */
char *names_brief(const struct names *names);

#endif
