/* Keys with a value each, in order, as in the `# key: value` lines of a file. */
#ifndef PIPESWEEP_NOTES_H
#define PIPESWEEP_NOTES_H

#include <stddef.h>

/* All zero is none. */
struct notes {
    struct note {
        char *key;
        char *value;
    } * items;
    size_t count;
};

/* Replaces the value if the key is there already. */
void notes_set(struct notes *notes, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void notes_set_all(struct notes *notes, const struct notes *from);
/* NULL if the key is not there. */
const char *notes_get(const struct notes *notes, const char *key);
void notes_free(struct notes *notes);

#endif
