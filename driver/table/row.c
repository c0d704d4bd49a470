#include "table/row.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/lines.h"

static void add_cell(void *cell, size_t length, void *context)
{
    struct row *row = context;
    if (row->count == ROW_LIMIT_CELLS) {
        row->overfull = true;
        return;
    }
    char *copy = row->text + row->bytes;
    if (length > 0)
        memcpy(copy, cell, length);
    copy[length] = '\0';
    row->cells[row->count++] = copy;
    row->bytes += length + 1;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct row *)context)->complete = true;
}

void row_init(struct row *row)
{
    *row = (struct row){.complete = true};
    row->cells = allocate(ROW_LIMIT_CELLS, sizeof *row->cells);
    row->text = allocate(LINE_LIMIT_BYTES + 2, 1);
    csv_init(&row->parser, CSV_REPALL_NL);
    csv_set_blk_size(&row->parser, LINE_LIMIT_BYTES / 16);
}

void row_free(struct row *row)
{
    csv_free(&row->parser);
    free(row->cells);
    free(row->text);
}

bool row_continue(struct row *row, const char *line, size_t length)
{
    row->fed_bytes += length + 1;
    if (row->fed_bytes > LINE_LIMIT_BYTES + 1)
        return false;
    csv_parse(&row->parser, line, length, add_cell, end_row, row);
    csv_parse(&row->parser, "\n", 1, add_cell, end_row, row);
    return true;
}

void row_start(struct row *row, char separator, const char *line, size_t length)
{
    if (!row->complete)
        csv_fini(&row->parser, NULL, NULL, NULL);
    csv_set_delim(&row->parser, (unsigned char)separator);
    row->count = row->bytes = row->fed_bytes = 0;
    row->complete = row->overfull = false;
    row_continue(row, line, length);
}

static int is_never_space(unsigned char character)
{
    (void)character;
    return false;
}

void row_start_prose(struct row *row, char separator, const char *line, size_t length)
{
    csv_set_space_func(&row->parser, is_never_space);
    row_start(row, separator, line, length);
    csv_set_space_func(&row->parser, NULL);
}

size_t row_width(const struct row *row)
{
    size_t width = row->count;
    while (width > 0 && !*cell_trim(row->cells[width - 1]))
        width--;
    return width;
}

/* The length of the space at `text`, or 0. Pasted cells bring no-break spaces. */
static size_t space_length(const char *text)
{
    return *text == ' ' || *text == '\t' ? 1 : *text == '\xC2' && text[1] == '\xA0' ? 2 : 0;
}

char *cell_trim(char *cell)
{
    while (space_length(cell))
        cell += space_length(cell);
    char *end = cell;
    for (char *at = cell; *at;) {
        size_t space = space_length(at);
        at += space ? space : 1;
        if (!space)
            end = at;
    }
    *end = '\0';
    return cell;
}
