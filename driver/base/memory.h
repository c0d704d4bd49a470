/* Allocation for bookkeeping. These never return NULL: without memory, the program exits with 3.
 * Message buffers do not come from here, since their need is checked beforehand. */
#ifndef PIPESWEEP_MEMORY_H
#define PIPESWEEP_MEMORY_H

#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* A zeroed array. */
void *allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull, malloc));

/* Makes room in an array of `count` items for one more, zeroed. The array must have come from this
 * function, or be NULL; it doubles, so no capacity is kept. */
void *grow(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

/* Adds a zeroed item to a growing array and gives its address. */
#define APPEND(items, count) ((items) = grow(items, count, sizeof *(items)), &(items)[(count)++])

char *text_copy(const char *text) __attribute__((returns_nonnull, malloc));
char *text_format(const char *format, ...)
    __attribute__((returns_nonnull, malloc, format(printf, 1, 2)));

/* A text that is built by printing to `stream`. It must not move between begin and end. */
struct text_builder {
    FILE *stream;
    char *text;
    size_t length;
};

FILE *text_begin(struct text_builder *builder) __attribute__((returns_nonnull));
/* The caller frees the text. */
char *text_end(struct text_builder *builder) __attribute__((returns_nonnull));
/* Ends it, and writes it in one piece, since a launcher mixes short writes with standard error's.
 */
void text_print(struct text_builder *builder, FILE *stream);

#endif
