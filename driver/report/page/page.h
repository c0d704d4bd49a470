/* The parts of report.html. Only this folder includes it. */
#ifndef PIPESWEEP_PAGE_H
#define PIPESWEEP_PAGE_H

#include "report/digest.h"

#define BADGES_MOST 4

/* html.c. The only way in which users' text reaches the page: `text` is escaped, the rest is not.
 */
void write_element(FILE *stream, const char *before, const char *text, const char *after);
/* The same for a text that it then frees. */
void write_and_free(FILE *stream, const char *before, char *text, const char *after);
/* A finding's number, which leads to its row. */
void write_badge(FILE *stream, const struct digest *digest, const struct digest_entry *entry);
/* Everything up to the body. */
void write_head(FILE *stream, const char *title);

/* The style sheet's names for them. */
extern const char *const state_classes[HOST_STATES];

/* Each writes its own heading, or nothing if it has nothing to show. */
void write_criteria(FILE *stream, const struct digest *digest);
void write_hosts(FILE *stream, const struct digest *digest);
/* `suffix` is added to the heading. */
void write_switches(FILE *stream, const struct digest *digest, int rail, const char *suffix);
void write_heat_map(FILE *stream, const struct digest *digest, int rail, const struct map *map,
                    const char *suffix);

static inline enum host_state state_of(const struct digest *digest, int endpoint)
{
    return digest->states.states[digest->states.host_of[endpoint]];
}

#endif
