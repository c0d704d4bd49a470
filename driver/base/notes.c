#include "base/notes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static struct note *find_note(const struct notes *notes, const char *key)
{
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].key, key) == 0)
            return &notes->items[i];
    return NULL;
}

void notes_set(struct notes *notes, const char *key, const char *format, ...)
{
    struct text_builder value;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text_begin(&value), format, arguments);
    va_end(arguments);

    struct note *note = find_note(notes, key);
    if (!note) {
        note = APPEND(notes->items, notes->count);
        note->key = text_copy(key);
    }
    free(note->value);
    note->value = text_end(&value);
}

void notes_set_all(struct notes *notes, const struct notes *from)
{
    for (size_t i = 0; i < from->count; i++)
        notes_set(notes, from->items[i].key, "%s", from->items[i].value);
}

const char *notes_get(const struct notes *notes, const char *key)
{
    const struct note *note = find_note(notes, key);
    return note ? note->value : NULL;
}

void notes_free(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->items[i].key);
        free(notes->items[i].value);
    }
    free(notes->items);
    *notes = (struct notes){0};
}
