#include "base/names.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

void names_add(struct names *names, const char *name)
{
    *APPEND(names->items, names->count) = text_copy(name);
}

struct names names_split(const char *text, const char *separators)
{
    struct names names = {0};
    char *copy = text_copy(text);
    for (char *rest = copy; rest;)
        names_add(&names, strsep(&rest, separators));
    free(copy);
    return names;
}

char *names_join(const struct names *names, const char *separator)
{
    struct text_builder builder;
    FILE *stream = text_begin(&builder);
    for (size_t i = 0; i < names->count; i++)
        fprintf(stream, "%s%s", i ? separator : "", names->items[i]);
    return text_end(&builder);
}

static int compare_naturally(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

void names_sort(struct names *names)
{
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_naturally);
}

void sentence_add(struct names *sentences, const char *format, ...)
{
    struct text_builder builder;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text_begin(&builder), format, arguments);
    va_end(arguments);
    char *sentence = text_end(&builder);
    if (names_find(sentences, sentence) < 0)
        names_add(sentences, sentence);
    free(sentence);
}

int names_find(const struct names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return (int)i;
    return -1;
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct names){0};
}

/* Levenshtein's distance, blind to letter case. */
static size_t edit_distance(const char *typed, const char *name)
{
    size_t length = strlen(name);
    size_t *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)*typed) != tolower((unsigned char)name[j - 1]);
            size_t best = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *names_nearest(const struct names *names, const char *typed)
{
    const char *nearest = NULL;
    size_t length = strlen(typed);
    size_t limit = 2 + length / 3;
    for (size_t i = 0; i < names->count; i++) {
        bool shortened = length > 1 && strncmp(names->items[i], typed, length) == 0;
        size_t distance = shortened ? 1 : edit_distance(typed, names->items[i]);
        if (distance < limit) {
            limit = distance;
            nearest = names->items[i];
        }
    }
    return nearest;
}

bool names_choose(const struct names *names, const char *kind, const char *typed, int *index,
                  struct problem *problem)
{
    *index = names_find(names, typed);
    if (*index >= 0)
        return true;
    const char *nearest = names_nearest(names, typed);
    char *list = names_join(names, ", ");
    if (nearest)
        problem_set(problem, STATUS_USAGE, "unknown %s \"%s\"; did you mean %s? (one of: %s)", kind,
                    typed, nearest, list);
    else
        problem_set(problem, STATUS_USAGE, "unknown %s \"%s\" (one of: %s)", kind, typed, list);
    free(list);
    return false;
}
