/* Writing the parts of a CSV file so that users' text stays text in a spreadsheet.
 *
 * A spreadsheet evaluates a cell that starts with = + - or @, and it cuts `#` lines into cells like
 * any other. Wherever a cell could start (at the front of a value, and after a comma or semicolon),
 * those characters and both quotes get an apostrophe in front. Control characters become spaces.
 */
#ifndef PIPESWEEP_CELLS_H
#define PIPESWEEP_CELLS_H

#include <stdio.h>

#include "base/notes.h"

void cell_write_text(FILE *stream, const char *text);
/* Six significant digits; nothing for a value that is not finite. */
void cell_write_number(FILE *stream, double value);
/* A `# key: value` line each. */
void notes_write(FILE *stream, const struct notes *notes);

/* Takes the apostrophes out of a cell or a note's value again, in place. */
void cell_unguard(char *text);

#endif
