/* What the readers of a fabric's files share. */
#ifndef PIPESWEEP_FORMATS_H
#define PIPESWEEP_FORMATS_H

#include "fabric/topology.h"
#include "table/lines.h"

#define TOPOLOGY_LIMIT_BYTES (64 * MIB)
#define TOPOLOGY_LIMIT_SWITCHES 8192
#define TOPOLOGY_LIMIT_NAMES 262144

/* Text that was pasted from mail or a web page has no-break spaces. */
void use_plain_spaces(char *line);

/* Whether only ibnetdiscover writes such a line. */
bool ibnetdiscover_wrote(const char *line);

/* Each reads all the lines into a zeroed topology, which the caller frees even after a refusal. */
bool ibnetdiscover_read(struct lines *lines, struct topology *topology, struct problem *problem);
/* Also sets the topology's text. */
bool slurm_read(struct lines *lines, bool follow_includes, struct topology *topology,
                struct problem *problem);

#endif
