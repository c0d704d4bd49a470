/* One row of a CSV file, cut into cells by libcsv. */
#ifndef PIPESWEEP_ROW_H
#define PIPESWEEP_ROW_H

#include <csv.h>
#include <stdbool.h>

/* As many as a spreadsheet has. Cells past these are dropped, and set `overfull`. */
#define ROW_LIMIT_CELLS 16384

struct row {
    char **cells; /* the caller may change them */
    size_t count;
    bool overfull;
    bool complete; /* false while a quoted cell runs on into the next line */

    /* The rest is private. */
    struct csv_parser parser;
    char *text;
    size_t bytes, fed_bytes;
};

void row_init(struct row *row);
void row_free(struct row *row);

/* Starts a new row with this line. */
void row_start(struct row *row, char separator, const char *line, size_t length);
/* The same for a line of prose, in which the spaces around a cell count. */
void row_start_prose(struct row *row, char separator, const char *line, size_t length);
/* Adds the next line to a row that is not complete; false if it grows past the limit of a line. */
bool row_continue(struct row *row, const char *line, size_t length);

/* The number of cells up to the last one that holds anything. */
size_t row_width(const struct row *row);
/* Drops the spaces around a cell, in place. */
char *cell_trim(char *cell);

#endif
