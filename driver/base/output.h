/* Files that are replaced whole or not at all.
 *
 * The text goes to a new file beside the target, which takes the target's name once it is on disk.
 * "-" is standard output. A device or a pipe is written in place, and a symbolic link is followed.
 */
#ifndef PIPESWEEP_OUTPUT_H
#define PIPESWEEP_OUTPUT_H

#include <stdio.h>

#include "base/problem.h"

struct output {
    FILE *stream;
    char *path;
    char *temporary; /* NULL when writing in place */
    bool only_new;   /* set it before the commit, which then fails if the name is taken */
};

/* True for "-" and /dev/stdout. */
bool output_is_standard(const char *path);

/* True for those, devices and pipes: what is written there cannot be replaced later. */
bool output_is_stream(const char *path);

/* Whether the path ends in `extension`, such as ".json", in either letter case. */
bool has_extension(const char *path, const char *extension);

/* Finds out, before any work is done, whether `path` can be written; leaves nothing behind. */
bool output_probe(const char *path, struct problem *problem);

/* After a successful open, call exactly one of commit and discard. A file that cannot be opened is
 * bad usage; one that cannot be finished is incomplete. */
bool output_open(struct output *output, const char *path, struct problem *problem);
bool output_commit(struct output *output, struct problem *problem);
void output_discard(struct output *output);

#endif
