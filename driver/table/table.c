#include "table/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"
#include "table/state.h"

#define SEPARATORS ",;\t|"
#define LIMIT_TITLE_LINES 100

static bool counts_in_name(char character)
{
    return !strchr(" \t\n_-()[]", character);
}

static bool same_name(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        while (*cell && !counts_in_name(*cell))
            cell++;
        while (*name && !counts_in_name(*name))
            name++;
        if (!*cell || tolower((unsigned char)*cell) != *name)
            return *cell == *name;
    }
}

/* Where the `#` of a comment line is, or NULL. A spreadsheet's #N/A or #REF! starts a bad row. */
static const char *comment_start(const char *line)
{
    if (isalnum((unsigned char)*line))
        return NULL;
    line += strspn(line, " \"" SEPARATORS);
    if (*line != '#' || strncmp(line, "#N/A", 4) == 0)
        return NULL;
    char after_capitals = line[1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
    return after_capitals == '!' || after_capitals == '?' ? NULL : line;
}

/* A spreadsheet has cut the line at its commas, and has quoted and padded the parts. */
static char *comment_text(struct table *table, const char *line)
{
    struct row *row = &table->row;
    size_t length = strlen(line);
    if (*line == '#' && line[length - 1] != table->separator && line[length - 1] != '"')
        return text_copy(line);
    row_start_prose(row, table->separator, line, length);
    if (!row->complete || row->overfull || (*line == '#' && row->count < table->width))
        return text_copy(comment_start(line));
    struct names parts = {row->cells, row_width(row)};
    return names_join(&parts, ",");
}

static void add_note(struct table *table, const char *line)
{
    char *text = comment_text(table, line);
    char *value = strchr(text, '#');
    char *key = value ? cell_trim(strsep(&value, ":") + 1) : NULL;
    if (value && *key) {
        bool is_variable = strpbrk(key, "_ ");
        for (char *at = key; *at && !is_variable; at++)
            *at = (char)tolower((unsigned char)*at);
        value = cell_trim(value);
        cell_unguard(key);
        cell_unguard(value);
        notes_set(&table->notes, key, "%s", value);
    }
    free(text);
}

/* Whether the comment on the current line could be a note, and there is room for it. */
static bool admit_note(struct table *table, struct problem *problem)
{
    return strchr(table->lines.text, ':') &&
           (++table->note_lines <= TABLE_LIMIT_NOTES ||
            LINES_REFUSE(&table->lines, problem, "more notes than the limit of %d",
                         TABLE_LIMIT_NOTES));
}

/* Takes the current row as the header. Gives the number of required columns that it has. */
static int match_header(struct table *table)
{
    int required = 0;
    for (int column = 0; column < table->spec->column_count; column++) {
        table->positions[column] = -1;
        for (size_t i = table->row.count; i-- > 0;)
            if (same_name(cell_trim(table->row.cells[i]), table->spec->columns[column]))
                table->positions[column] = (int)i;
        required += column < table->spec->required_count && table->positions[column] >= 0;
    }
    return required;
}

static bool adopt_header(struct table *table, char separator, struct problem *problem)
{
    const struct table_spec *spec = table->spec;
    table->separator = separator;
    table->numerals.usual = spec->strict ? MARK_COUNT : separator == ';' ? MARK_COMMA : MARK_POINT;
    table->width = row_width(&table->row);
    table->row_line = table->lines.number;
    table->named = allocate(table->width, sizeof *table->named);
    for (size_t i = 0; i < table->width; i++) {
        const char *name = cell_trim(table->row.cells[i]);
        table->named[i] = *name;
        int column = 0;
        while (column < spec->column_count && !same_name(name, spec->columns[column]))
            column++;
        if (column < spec->column_count && table->positions[column] != (int)i)
            return TABLE_REFUSE(table, problem, "two columns are called %s", spec->columns[column]);
        if (column == spec->column_count && *name)
            names_add(&table->other_columns, name);
    }
    return true;
}

/* Says what the current row lacks to be the header. */
static void describe_missing(const struct table *table, struct problem *problem)
{
    struct names missing = {0};
    for (int column = 0; column < table->spec->required_count; column++)
        if (!table_has(table, column))
            names_add(&missing, table->spec->columns[column]);
    char *list = names_join(&missing, ", ");
    if ((int)missing.count == table->spec->required_count)
        problem_set(problem, STATUS_USAGE, "%s: " TABLE_NO_HEADER " with the columns %s",
                    table->lines.name, list);
    else
        problem_at_line(problem, table->lines.name, table->lines.number,
                        "the header row lacks the column%s %s", missing.count > 1 ? "s" : "", list);
    free(list);
    names_free(&missing);
}

/* Keeps the comments for later, since only the header tells the separator. */
static bool find_header(struct table *table, struct names *comments, struct problem *problem)
{
    struct lines *lines = &table->lines;
    struct problem nearest;
    int best = match_header(table);
    describe_missing(table, &nearest);
    for (int titles = 0; titles <= LIMIT_TITLE_LINES && !problem->status;) {
        if (!lines_next(lines, problem))
            break;
        if (comment_start(lines->text)) {
            if (admit_note(table, problem))
                names_add(comments, lines->text);
            continue;
        }
        if (!lines->text[strspn(lines->text, " " SEPARATORS)])
            continue;
        titles++;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            row_start(&table->row, *separator, lines->text, lines->length);
            int found = match_header(table);
            /* A single column is a header with any separator, so the line must have this one. */
            bool cut = table->row.count > 1 || !strpbrk(lines->text, SEPARATORS);
            if (found == table->spec->required_count && cut)
                return adopt_header(table, *separator, problem);
            if (found > best && found < table->spec->required_count) {
                best = found;
                describe_missing(table, &nearest);
            }
        }
    }
    if (!problem->status && lines->number == 0)
        return REFUSE(problem, "%s: the file is empty", lines->name);
    if (!problem->status)
        *problem = nearest;
    return false;
}

struct table *table_begin(struct lines *lines, const struct table_spec *spec,
                          struct problem *problem)
{
    struct table *table = allocate(1, sizeof *table);
    table->spec = spec;
    table->lines = *lines;
    *lines = (struct lines){0};
    table->positions = allocate((size_t)spec->column_count, sizeof *table->positions);
    table->texts = allocate((size_t)spec->column_count, sizeof *table->texts);
    table->marks = allocate((size_t)spec->column_count, sizeof *table->marks);
    row_init(&table->row);

    struct names comments = {0};
    bool found = find_header(table, &comments, problem);
    for (size_t i = 0; found && i < comments.count; i++)
        add_note(table, comments.items[i]);
    names_free(&comments);
    if (found)
        return table;
    table_close(table);
    return NULL;
}

struct table *table_open(const char *path, const struct table_spec *spec, struct problem *problem)
{
    struct lines lines;
    return lines_open(&lines, path, TABLE_LIMIT_BYTES, problem) ? table_begin(&lines, spec, problem)
                                                                : NULL;
}

void table_close(struct table *table)
{
    lines_close(&table->lines);
    row_free(&table->row);
    names_free(&table->other_columns);
    notes_free(&table->notes);
    free(table->positions);
    free(table->texts);
    free(table->named);
    free(table->marks);
    free(table);
}

/* Cuts the row that starts on the current line, and checks that it fits the header. */
static bool cut_row(struct table *table, size_t *width, struct problem *problem)
{
    struct lines *lines = &table->lines;
    struct row *row = &table->row;
    table->row_line = lines->number;
    row_start(row, table->separator, lines->text, lines->length);
    table->cut = table->spec->may_be_cut && !lines->terminated &&
                 (!row->complete || (row->count < table->width && row_width(row) > 0));
    if (table->cut)
        return false;
    while (!row->complete)
        if (!lines_next(lines, problem) || !row_continue(row, lines->text, lines->length))
            return !problem->status && TABLE_REFUSE(table, problem, "a quote is never closed");
    *width = row_width(row);
    if (*width > table->width || row->overfull)
        return TABLE_REFUSE(table, problem, "the row has %zu cells, but the header has %zu%s",
                            *width, table->width,
                            table->separator == ',' ? " (a decimal comma without quotes?)" : "");
    if (*width > 0 && row->count < table->width && !(table->spec->short_rows && lines->terminated))
        return TABLE_REFUSE(table, problem, "the row has only %zu of the header's %zu cells%s",
                            row->count, table->width,
                            lines->terminated ? "" : ": the file is cut short");
    for (size_t i = 0; table->spec->strict && i < *width; i++)
        if (!table->named[i] && *cell_trim(row->cells[i]))
            return TABLE_REFUSE(table, problem, "\"%.60s\" is in a column without a name",
                                row->cells[i]);
    return true;
}

static void pick_cells(struct table *table)
{
    for (int column = 0; column < table->spec->column_count; column++) {
        int position = table->positions[column];
        table->texts[column] = "";
        if (position < 0 || (size_t)position >= table->row.count)
            continue;
        char *cell = cell_trim(table->row.cells[position]);
        if (strchr(cell, '\''))
            cell_unguard(cell);
        table->texts[column] = cell;
    }
}

/* Files that were joined repeat their header. */
static bool repeats_header(const struct table *table)
{
    for (int column = 0; column < table->spec->column_count; column++)
        if (table_has(table, column) &&
            !same_name(table->texts[column], table->spec->columns[column]))
            return false;
    return true;
}

bool table_next(struct table *table, struct problem *problem)
{
    while (!problem->status && lines_next(&table->lines, problem)) {
        size_t width;
        if (comment_start(table->lines.text)) {
            if (admit_note(table, problem))
                add_note(table, table->lines.text);
        } else if (cut_row(table, &width, problem) && width > 0) {
            pick_cells(table);
            if (!repeats_header(table))
                return true;
        }
    }
    settle_doubts(table, problem);
    return false;
}

const char *table_text(const struct table *table, int column)
{
    return table->texts[column];
}

struct notes *table_notes(struct table *table)
{
    return &table->notes;
}

bool table_has(const struct table *table, int column)
{
    return table->positions[column] >= 0;
}

const struct names *table_other_columns(const struct table *table)
{
    return &table->other_columns;
}

size_t table_line(const struct table *table)
{
    return table->row_line;
}

bool table_row_is_open(const struct table *table)
{
    return !table->lines.terminated;
}

bool table_was_cut(const struct table *table)
{
    return table->cut;
}

const char *table_name(const struct table *table)
{
    return table->lines.name;
}
