/* The options that `accept` and `judge` share. They have no defaults here, since a folder remembers
 * what it was judged by. */
#ifndef PIPESWEEP_CLI_CRITERIA_H
#define PIPESWEEP_CLI_CRITERIA_H

#include "cli/options.h"
#include "folder/criteria.h"

/* Appends them, for settings that hold a `struct criteria_options` at this offset. */
void criteria_options_append(struct option_table *table, size_t offset);
/* Refuses a tolerance of 0, which would be taken for none given, and a line share of 1. */
bool criteria_options_check(const struct criteria_options *given,
                            const struct invocation *invocation, struct problem *problem);

#endif
