/* Where each record goes. No MPI.
 *
 * All ranks draw the same list of distances, from 1 to ranks - 1, and each reads it round from a
 * starting point of its own. A rank thus sees independent, uniform destinations among the others,
 * receives as many records as it emits, and can work out what it is due without asking anyone.
 */
#ifndef PIPESWEEP_TRAFFIC_H
#define PIPESWEEP_TRAFFIC_H

#include <stddef.h>
#include <stdint.h>

struct traffic {
    uint64_t seed;
    int ranks;
    size_t records; /* of each rank; from 1 to UINT32_MAX */
};

struct arrival {
    int source;
    uint32_t record; /* its number there */
};

/* Writes the destination of each of a rank's records. */
void traffic_destinations(const struct traffic *traffic, int rank, int *destinations);

/* Writes how many records any rank sends to the one at each distance after it, from 0. */
void traffic_by_distance(const struct traffic *traffic, size_t *records);

/* Writes the records that go to a rank, by source and then in the order of their emission. */
void traffic_arrivals(const struct traffic *traffic, int rank, struct arrival *arrivals);

#endif
