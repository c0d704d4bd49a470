/* A table's cells as numbers. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/state.h"

/* A column's own numbers decide; failing that, the whole file's. */
void settle_doubts(const struct table *table, struct problem *problem)
{
    for (int column = 0; column < table->spec->column_count && !problem->status; column++) {
        const struct column_marks *marks = &table->marks[column];
        const struct numerals *own = &marks->numerals;
        bool telling = own->proven[MARK_POINT] || own->proven[MARK_COMMA];
        if (marks->unsettled.status)
            *problem = marks->unsettled;
        for (int mark = 0; mark < MARK_COUNT && !problem->status; mark++)
            if (marks->doubts[mark].status &&
                !numerals_confirm(telling ? own : &table->numerals, mark))
                *problem = marks->doubts[mark];
    }
}

/* For a number such as 1.234. */
static void note_doubt(struct table *table, int column, const char *text, double value)
{
    struct column_marks *marks = &table->marks[column];
    bool padded = text[strlen(text) - 1] == '0';
    struct problem *doubt = table->spec->strict && padded
                                ? &marks->unsettled
                                : &marks->doubts[strchr(text, ',') ? MARK_COMMA : MARK_POINT];
    if (!doubt->status)
        (void)TABLE_REFUSE(table, doubt, "%s: \"%s\" is ambiguous; write %.0f or %.*s%s",
                           table->spec->columns[column], text, 1000 * value,
                           (int)strlen(text) - padded, text, padded ? "" : "0");
}

static bool read_number(struct table *table, int column, const char *text, bool whole,
                        double *value, struct problem *problem)
{
    const char *name = table->spec->columns[column];
    const char *cause = "is ambiguous; write numbers with one kind of decimal mark, and without "
                        "thousands separators";
    struct column_marks *marks = &table->marks[column];
    enum numeral kind =
        numeral_read(whole ? &table->numerals : &marks->numerals, text, whole, value);
    for (int mark = 0; mark < MARK_COUNT; mark++)
        table->numerals.proven[mark] |= marks->numerals.proven[mark];
    switch (kind) {
    case NUMERAL_SURE:
        return true;
    case NUMERAL_DOUBTFUL:
        note_doubt(table, column, text, *value);
        return true;
    case NUMERAL_AMBIGUOUS:
        break;
    case NUMERAL_NEGATIVE:
        cause = "is negative";
        break;
    case NUMERAL_ROUNDED:
        cause = "has been rounded; write out all its digits";
        break;
    case NUMERAL_INVALID:
        cause = whole ? "is not a whole number" : "is not a number";
        break;
    }
    return *text ? TABLE_REFUSE(table, problem, "%s: \"%.60s\" %s", name, text, cause)
                 : TABLE_REFUSE(table, problem, "%s is empty", name);
}

bool table_number(struct table *table, int column, double *value, struct problem *problem)
{
    return read_number(table, column, table->texts[column], false, value, problem);
}

bool table_optional_number(struct table *table, int column, double *value, struct problem *problem)
{
    *value = NAN;
    return !*table->texts[column] || table_number(table, column, value, problem);
}

bool table_signed_number(struct table *table, int column, double *value, struct problem *problem)
{
    const char *text = table->texts[column];
    if (text[0] != '-' || !isdigit((unsigned char)text[1]))
        return table_optional_number(table, column, value, problem);
    if (!read_number(table, column, text + 1, false, value, problem))
        return false;
    *value = -*value;
    return true;
}

bool table_quantity(struct table *table, int column, double *value, struct label *unit,
                    struct problem *problem)
{
    const char *text = table->texts[column];
    size_t length = strlen(text);
    while (length > 0 && !isdigit((unsigned char)text[length - 1]))
        length--;
    const char *rest = text + length + strspn(text + length, " ");
    *unit = (struct label){""};
    if (length == 0 || strchr(".,", *rest))
        return table_optional_number(table, column, value, problem);
    char *parts[] = {text_format("%.*s", (int)length, text), text_copy(rest)};
    snprintf(unit->text, sizeof unit->text, "%s", cell_trim(parts[1]));
    bool ok = read_number(table, column, parts[0], false, value, problem);
    free(parts[0]);
    free(parts[1]);
    return ok;
}

bool table_count(struct table *table, int column, uint64_t *count, struct problem *problem)
{
    double value;
    if (!read_number(table, column, table->texts[column], true, &value, problem))
        return false;
    *count = (uint64_t)value;
    return true;
}

bool table_size(struct table *table, int column, uint64_t *bytes, struct problem *problem)
{
    const char *text = table->texts[column];
    if (!*text || !isalpha((unsigned char)text[strlen(text) - 1]))
        return table_count(table, column, bytes, problem);
    return parse_size(text, bytes, problem) ||
           TABLE_REFUSE(table, problem, "%s: %s", table->spec->columns[column], problem->text);
}
