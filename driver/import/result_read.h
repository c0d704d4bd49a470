/* Reading a sweep's result. */
#ifndef PIPESWEEP_RESULT_READ_H
#define PIPESWEEP_RESULT_READ_H

#include "import/foreign.h"
#include "results/result.h"
#include "table/lines.h"

#define RESULT_LIMIT_BYTES (256 * MIB)
#define RESULT_LIMIT_CURVES 4096

/* The note in which a reader says what its file lacks. */
#define NOTE_SHORTFALL "shortfall"

/* Reads our CSV, or the output of NetPIPE, OSU or IMB, and says on standard error what it assumed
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

/* The same for our own CSV alone, on lines that are open and unread. Closes them. */
bool result_read_table(struct lines *lines, struct result *result, struct problem *problem);

/* Why the result is not that of a whole, sound run, as in "is marked incomplete"; else NULL. The
 * caller frees it. */
char *result_shortfall(const struct result *result);

#endif
