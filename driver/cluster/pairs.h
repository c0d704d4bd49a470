/* Who talks to whom in a point-to-point sweep. */
#ifndef PIPESWEEP_PAIRS_H
#define PIPESWEEP_PAIRS_H

#include <stddef.h>

struct pair {
    int initiator;
    int responder;
};

struct matching {
    struct pair *pairs; /* the caller frees it */
    size_t count;
};

/* Pairs as many ranks as possible: across hosts if there are several, else neighbours. A rank with
 * no partner on another host sits out, since a pair inside one host would add its bytes to the
 * network's rate. Hosts are numbered from 0 in order of their first ranks; rank 0 initiates. */
struct matching pairs_match(const int *host_of, int ranks);

/* The pair that holds `rank`, or NULL. */
const struct pair *pairs_find(const struct matching *matching, int rank);

#endif
