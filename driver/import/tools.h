/* The readers of NetPIPE, OSU, IMB, perftest and nccl-tests, a file each. */
#ifndef PIPESWEEP_TOOLS_H
#define PIPESWEEP_TOOLS_H

#include "import/block.h"

/* Each looks at a line, and gives false on an error. `text` follows the `#` and its spaces. */
bool osu_heading(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem);
bool imb_heading(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem);
bool perftest_line(struct scan *scan, const char *text, const struct words *words,
                   struct problem *problem);
bool nccl_heading(struct scan *scan, const char *text, const struct words *words,
                  struct problem *problem);
/* Takes the line if it is a row of nccl-tests, or a piece of one. */
bool nccl_line(struct scan *scan, const char *text, struct problem *problem);
/* After the last line. Notes a run that did not end, and frees what the reader kept. */
void nccl_end(struct scan *scan);
/* Under -multi 1, IMB's row of headings does not start with a `#`. */
bool imb_is_group_heading(const struct words *words);
/* Notes that IMB began and did not end. */
void imb_cut_short(struct scan *scan);
/* Also takes the line as a row, if it is one of NetPIPE's. */
bool netpipe_line(struct scan *scan, const char *text, const struct words *words,
                  struct problem *problem);

#endif
