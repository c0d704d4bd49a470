#include "table/cells.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool needs_guard(char first)
{
    return first && strchr("=+-@\"'", first);
}

/* Whether a cell could start after `character`; spreadsheets may trim spaces. */
static bool cell_starts_after(char character, bool started_before)
{
    return character == ',' || character == ';' || (started_before && character == ' ');
}

static char *guarded(const char *text)
{
    char *copy = allocate(2 * strlen(text) + 1, 1);
    char *end = copy;
    for (bool at_start = true; *text; text++) {
        char character = iscntrl((unsigned char)*text) ? ' ' : *text;
        if (at_start && needs_guard(character))
            *end++ = '\'';
        *end++ = character;
        at_start = cell_starts_after(character, at_start);
    }
    return copy;
}

void cell_unguard(char *text)
{
    char *end = text;
    for (bool at_start = true; *text; text++) {
        if (at_start && *text == '\'' && needs_guard(text[1]))
            text++;
        *end++ = *text;
        at_start = cell_starts_after(*text, at_start);
    }
    *end = '\0';
}

void cell_write_text(FILE *stream, const char *text)
{
    char *cell = guarded(text);
    if (strpbrk(cell, ",;\"#"))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
    free(cell);
}

void cell_write_number(FILE *stream, double value)
{
    if (isfinite(value))
        fprintf(stream, "%.6g", value);
}

void notes_write(FILE *stream, const struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        char *key = guarded(notes->items[i].key);
        char *value = guarded(notes->items[i].value);
        fprintf(stream, "# %s: %s\n", key, value);
        free(key);
        free(value);
    }
}
