/* What a launcher or a logger put before each line: ranks, hosts, time stamps. */
#ifndef PIPESWEEP_PREFIX_H
#define PIPESWEEP_PREFIX_H

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

/* A prefix is learnt from each line whose real start is known, such as a title. Its text varies
 * from line to line, so only its extent is kept. */
struct prefix {
    regex_t known_starts;
    char closer;  /* its last character if that is punctuation; else 0, and it is whole words */
    size_t count; /* of closers or words; 0 for no prefix */
    bool numeric; /* it looks like a row itself */
};

void prefix_begin(struct prefix *prefix);
void prefix_free(struct prefix *prefix);
/* The line without its prefix and the spaces after that. */
char *prefix_skip(struct prefix *prefix, char *line);

#endif
