/* Words that users type: lists of them, and suggestions for a mistyped one. */
#ifndef PIPESWEEP_NAMES_H
#define PIPESWEEP_NAMES_H

#include <stddef.h>

#include "base/problem.h"

/* A growing list that owns its words. All zero is the empty list. */
struct names {
    char **items;
    size_t count;
};

void names_add(struct names *names, const char *name);
/* Cuts at every one of the `separators`; empty parts are kept. */
struct names names_split(const char *text, const char *separators);
/* The caller frees the text. */
char *names_join(const struct names *names, const char *separator);
/* Into natural order: n2 before n10. */
void names_sort(struct names *names);
/* Adds a sentence, unless it is there already. */
void sentence_add(struct names *sentences, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The index of `name`, or -1. */
int names_find(const struct names *names, const char *name);
void names_free(struct names *names);

/* The name closest to a mistyped one, or NULL if none is close. */
const char *names_nearest(const struct names *names, const char *typed);

/* Finds `typed`, or refuses it as an unknown `kind`, with the nearest name and the whole list. */
bool names_choose(const struct names *names, const char *kind, const char *typed, int *index,
                  struct problem *problem);

#endif
