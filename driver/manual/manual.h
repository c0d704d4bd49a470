/* Writers of the manual in its three forms. They run during the build and are not installed. */
#ifndef PIPESWEEP_MANUAL_H
#define PIPESWEEP_MANUAL_H

#include "base/memory.h"
#include "cli/command.h"

void write_man_page(void);
void write_completion(void);
void write_markdown(void);

#endif
