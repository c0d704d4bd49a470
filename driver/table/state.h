/* An open table, as table.c and numbers.c share it. */
#ifndef PIPESWEEP_TABLE_STATE_H
#define PIPESWEEP_TABLE_STATE_H

#include "table/numerals.h"
#include "table/row.h"
#include "table/table.h"

/* What the numbers of one column have shown. */
struct column_marks {
    struct numerals numerals;
    struct problem doubts[MARK_COUNT]; /* of the first doubtful number with each mark */
    struct problem unsettled;          /* of the first that nothing can confirm */
};

struct table {
    const struct table_spec *spec;
    struct lines lines;
    struct row row;
    size_t row_line;
    char separator;
    size_t width;       /* of the header */
    int *positions;     /* by column: its place in a row, or -1 */
    const char **texts; /* by column */
    bool *named;        /* by place in a row */
    bool cut;
    struct names other_columns;
    struct notes notes;
    size_t note_lines;
    struct numerals numerals;   /* of all columns */
    struct column_marks *marks; /* by column */
};

/* After the last row: refuses a doubtful number that the others have not confirmed. */
void settle_doubts(const struct table *table, struct problem *problem);

#endif
