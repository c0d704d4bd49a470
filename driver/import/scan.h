/* Collecting the rows of a table, and ending it as a curve. */
#ifndef PIPESWEEP_SCAN_H
#define PIPESWEEP_SCAN_H

#include "import/block.h"

/* Ends the block at hand, and starts one for this tool, or none. */
bool block_begin(struct scan *scan, enum tool tool, const char *title, struct problem *problem);
/* Names the table at hand as one that is not read. */
void block_pass_over(struct scan *scan, const char *why);
/* Ends the table at hand, and starts another with the same description. */
bool block_again(struct scan *scan, struct problem *problem);
/* Ends the table at hand if the line starts one that no reader has claimed. */
bool block_yield(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem);
/* Adds the line to the table at hand if it is a row, and passes over any other. */
bool block_take_row(struct scan *scan, const struct words *line, struct problem *problem);
/* A log's own lines may start with numbers too: "2 ranks", "12 34 nodes are idle". */
bool looks_like_row(const struct words *words);

#endif
