/* What IMB's command line, which its log repeats, says of the curves. */
#ifndef PIPESWEEP_IMB_COMMAND_H
#define PIPESWEEP_IMB_COMMAND_H

#include "import/block.h"

/* One of its lines. An option's value can be on the next. */
void imb_read_command(struct scan *scan, const char *text);
/* Gives the block, which has been described, the settings that change what it times. */
void imb_add_settings(struct scan *scan);

#endif
