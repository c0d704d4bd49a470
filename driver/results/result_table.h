/* Reading our own CSV. */
#ifndef PIPESWEEP_RESULT_TABLE_H
#define PIPESWEEP_RESULT_TABLE_H

#include "results/result.h"
#include "table/lines.h"

#define RESULT_LIMIT_BYTES (256 * MIB)
#define RESULT_LIMIT_CURVES 4096

/* The note in which a reader says what its file lacks. */
#define NOTE_SHORTFALL "shortfall"

/* Fills an empty result from lines that are open and unread, and closes them. The result has at
 * least one point on success, and stays empty on failure. */
bool result_read_table(struct lines *lines, struct result *result, struct problem *problem);

/* Why the result is not that of a whole, sound run, as in "is marked incomplete"; else NULL. The
 * caller frees it. */
char *result_shortfall(const struct result *result);

#endif
