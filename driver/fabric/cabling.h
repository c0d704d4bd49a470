/* What ibnetdiscover's output shows by itself: ports that run slower than their like, and switches
 * with fewer uplinks. docs/topology.md gives the rules. */
#ifndef PIPESWEEP_CABLING_H
#define PIPESWEEP_CABLING_H

#include "fabric/topology.h"

struct oddity {
    enum {
        ODD_HOST_PORT,
        ODD_CABLE,
        ODD_UPLINKS
    } kind;
    int index;                       /* of the attachment, cable or switch */
    double mb_per_s, usual_mb_per_s; /* the port's, or the uplinks' together; 0 if unknown */
    bool certain;                    /* false where a design could explain it */
    char *evidence;                  /* "runs at 1xEDR, and its like at 4xEDR" */
};

/* Returns how many there are: none unless the topology is cabled. `group_of` is by attachment: host
 * ports are compared only within a group, and -1 marks one that is not in the job. Uplinks are
 * counted only above the job's hosts, while cables are checked in the whole fabric. */
size_t cabling_oddities(const struct topology *topology, const int *group_of,
                        struct oddity **oddities);
void oddities_free(struct oddity *oddities, size_t count);

#endif
