/* Reading a sweep's result. */
#ifndef PIPESWEEP_RESULT_READ_H
#define PIPESWEEP_RESULT_READ_H

#include "import/foreign.h"
#include "results/result_table.h"

/* Reads our CSV, or the output of another tool, and says on standard error what it assumed
 * or passed over. Fills an empty result, which has at least one point on success and stays empty on
 * failure. "-" is standard input. A file that lacks whole rows is read, since users delete rows on
 * purpose: so whoever gives a verdict must ask result_shortfall. */
bool result_read(const char *path, struct result *result, struct problem *problem);

/* The same, with what the user knows of another tool's curves; NULL for the rest. */
bool result_import(const char *path, const char *const keys[KEY_COUNT], struct result *result,
                   struct problem *problem);

/* The same on lines that are open and unread, with the remarks left in `options`. Closes them. */
bool result_read_lines(struct lines *lines, struct foreign_options *options, struct result *result,
                       struct problem *problem);

#endif
