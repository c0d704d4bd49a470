/* A folder beside the run's, where the ranks of a failing roll call leave their cards: a host that
 * MPI cannot reach may still see the file system. Nothing here is an error, since it may not. */
#ifndef PIPESWEEP_BOX_H
#define PIPESWEEP_BOX_H

#include "accept/roll/tally.h"

/* The box of this job. `folder` is the run's, or NULL. The caller frees the path. */
char *box_path(const char *folder);
bool box_put(const char *box, const struct card *card);
/* Fills in the missing ones of `cards`, by rank. Takes none that was put over `span_s` before that
 * of rank `own`, since a job that was killed leaves its box behind. */
void box_read(const char *box, struct card *cards, int ranks, int own, double span_s);
/* Takes a rank's card back, and with the last one the box. */
void box_withdraw(const char *box, int rank);
/* Removes the box. False if another rank has done so first. */
bool box_claim(const char *box, int ranks, int own);

#endif
