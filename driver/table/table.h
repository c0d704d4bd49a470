/* The one reader for every CSV that a user brings; docs/input-files.md says what it accepts.
 *
 *     struct table *table = table_open(path, &spec, problem);
 *     if (!table)
 *         return false;
 *     while (table_next(table, problem) && read_row(table, problem))
 *         continue;
 *     table_close(table);
 *     return problem->status == STATUS_DONE;
 *
 * Rows are streamed. Use nothing that was read until table_next has reached the end without a
 * problem: whether 1.234 was ambiguous can depend on the last row. Errors name file and line.
 */
#ifndef PIPESWEEP_TABLE_H
#define PIPESWEEP_TABLE_H

#include "base/names.h"
#include "base/notes.h"
#include "table/lines.h"

#define TABLE_LIMIT_BYTES (4 * GIB)
#define TABLE_LIMIT_NOTES 4096
/* In the message for a file that is no such table at all. */
#define TABLE_NO_HEADER "found no header row"

struct table_spec {
    /* The columns wanted; below, `column` is an index into these. Letter case, spaces and
     * punctuation do not count in a name, and the file's other columns are passed over. */
    const char *const *columns;
    int column_count;
    int required_count; /* the first so many must be there; they also identify the header row */
    bool short_rows;    /* for typed files: a whole line may leave out its last cells */
    /* For criteria, where a misread number passes a cluster: 1.234 is a decimal only if another
     * number proves the mark, 1.230 never is, and a cell needs a name above it. */
    bool strict;
    bool may_be_cut; /* a last row that lacks cells and its line end is dropped, and not refused */
};

struct table;

/* Reads up to the header; NULL on failure. "-" is standard input. The path and the spec must
 * outlive the table. */
struct table *table_open(const char *path, const struct table_spec *spec, struct problem *problem);
/* The same on lines that are open and unread. The table takes them over, also when it fails. */
struct table *table_begin(struct lines *lines, const struct table_spec *spec,
                          struct problem *problem);
void table_close(struct table *table);

/* The `# key: value` lines so far, with keys in lower case unless they hold an underscore or a
 * space. The caller may move them out, leaving zeros. */
struct notes *table_notes(struct table *table);
bool table_has(const struct table *table, int column);
/* The header's other names, for a reader that must not overlook a misspelt column. */
const struct names *table_other_columns(const struct table *table);

/* Moves to the next row that is not empty. False at the end, and on an error, which sets
 * `problem`. */
bool table_next(struct table *table, struct problem *problem);
size_t table_line(const struct table *table);
/* True for a last row without a line end, whose last cell may have been cut short. */
bool table_row_is_open(const struct table *table);
/* Whether such a row has been dropped. */
bool table_was_cut(const struct table *table);

/* The cell, trimmed and unguarded; "" if it is empty or the file lacks the column. It holds until
 * the next row. */
const char *table_text(const struct table *table, int column);
/* A finite number that is not negative. An empty cell is refused. */
bool table_number(struct table *table, int column, double *value, struct problem *problem);
/* The same, but an empty cell gives NAN. */
bool table_optional_number(struct table *table, int column, double *value, struct problem *problem);
/* An optional number that may be negative. */
bool table_signed_number(struct table *table, int column, double *value, struct problem *problem);
/* An optional number, and the unit after it, which is "" if there is none. */
bool table_quantity(struct table *table, int column, double *value, struct label *unit,
                    struct problem *problem);
/* A whole number. */
bool table_count(struct table *table, int column, uint64_t *count, struct problem *problem);
/* A whole number, or a size such as 4K. */
bool table_size(struct table *table, int column, uint64_t *bytes, struct problem *problem);

/* For `return TABLE_REFUSE(table, problem, "...")`: puts the file and the row's line in front. */
const char *table_name(const struct table *table);
#define TABLE_REFUSE(table, problem, ...)                                                          \
    (problem_at_line(problem, table_name(table), table_line(table), __VA_ARGS__), false)

#endif
