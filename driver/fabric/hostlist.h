/* Slurm's host lists, such as "n[01-04,07],gpu[1-2]-ib[0-1]". */
#ifndef PIPESWEEP_HOSTLIST_H
#define PIPESWEEP_HOSTLIST_H

#include "base/names.h"

/* Adds the list's names to `names`, and refuses if that would then hold more than `most`. */
bool hostlist_expand(const char *list, size_t most, struct names *names, struct problem *problem);

/* A list that expands to these names in this order, provided that none has a comma or a bracket.
 * Only neighbours are joined, so sort them first. The caller frees the text. */
char *hostlist_compress(const struct names *sorted);

#endif
