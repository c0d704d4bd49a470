/* A fabric's switches, cables and routes, as a site's files give them. See docs/topology.md. */
#ifndef PIPESWEEP_TOPOLOGY_H
#define PIPESWEEP_TOPOLOGY_H

#include <stdint.h>

#include "base/names.h"

#define HOST_NAME_LIMIT 300
#define ROUTE_HOPS_MAX 16

/* Zero and "" if unknown. */
struct port_speed {
    double mb_per_s; /* of data, after the line code */
    char text[16];   /* as the file says it: "4xEDR" */
};

struct network_switch {
    char *name;    /* unique: its description, with the GUID if others share that */
    uint64_t guid; /* 0 in a Slurm file */
};

/* Between two different switches. */
struct cable {
    int switches[2];
    int ports[2]; /* 0 in a Slurm file */
    struct port_speed speed;
};

/* A host's port on a switch. A host has several if it has several adapters, or if a Slurm file
 * lists it twice. */
struct attachment {
    char *host;    /* "H-" and the GUID, for an adapter whose description names no host */
    char *adapter; /* "mlx5_0", or "mlx4_0:2" for a second port; NULL in a Slurm file */
    int switch_index;
    int port;
    struct port_speed speed;
    int lid; /* its address in the forwarding tables; 0 if it has none */
};

/* All zero is no topology. */
struct topology {
    struct network_switch *switches;
    size_t switch_count;
    struct cable *cables;
    size_t cable_count;
    struct attachment *attachments; /* in the file's order */
    size_t attachment_count;
    bool cabled; /* from ibnetdiscover: these are the real switches and cables */
    bool routed; /* routes_read has succeeded */
    char *text;  /* the file with its Includes expanded, which reads back alike */

    struct forwarding *forwarding; /* private: a table for each switch, in one allocation */
    uint8_t *out_ports;            /* private: what those tables point into */
};

/* Fills a zeroed topology from Slurm's topology.conf, or the output of `scontrol show topology` or
 * of ibnetdiscover, whichever the file holds. After a refusal it is still all zero. */
bool topology_read(const char *path, struct topology *topology, struct problem *problem);
/* The same for the copy in an acceptance folder, where no Include is followed: a folder of format 1
 * can have such lines above its first switch, and was judged without them. */
bool topology_read_copy(const char *path, struct topology *topology, struct problem *problem);
/* Adds the forwarding tables that dump_fts or ibroute printed. Refuses unless the topology is
 * cabled and the tables are of that fabric, one for each switch; it is then as it was. */
bool routes_read(const char *path, struct topology *topology, struct problem *problem);
void topology_free(struct topology *topology);

/* The cables between switches from one attachment to another, each as 2 * cable + direction, where
 * direction 0 runs from switches[0] to switches[1]. Returns their number, which is 0 on one switch,
 * or -1 if the tables do not lead there. */
int topology_route(const struct topology *topology, int from, int to, int hops[ROUTE_HOPS_MAX]);

/* The fewest cables from the nearest of these switches to each switch; -1 where there is no way. */
void topology_distances(const struct topology *topology, const int *from, size_t count,
                        int *cables);

#endif
