/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps grouped digits.
 *
 * "1.234" is either a little over one or over a thousand. Only the rest of its file can tell, so
 * the numbers of one column share a `struct numerals`.
 */
#ifndef PIPESWEEP_NUMERALS_H
#define PIPESWEEP_NUMERALS_H

#include <stdbool.h>

enum decimal_mark {
    MARK_POINT,
    MARK_COMMA,
    MARK_COUNT
};

struct numerals {
    bool proven[MARK_COUNT]; /* some number could only be read with this decimal mark */
    enum decimal_mark usual; /* what the file's separator suggests; MARK_COUNT for neither */
};

enum numeral {
    NUMERAL_SURE,
    NUMERAL_DOUBTFUL, /* read as a decimal; numerals_confirm tells whether it was one */
    NUMERAL_AMBIGUOUS,
    NUMERAL_NEGATIVE,
    NUMERAL_ROUNDED, /* a whole number that has lost digits: 1.05E+06 */
    NUMERAL_INVALID,
};

/* Reads the whole text. A `whole` number is never doubtful, and is at most 2^53. */
enum numeral numeral_read(struct numerals *numerals, const char *text, bool whole, double *value);

/* Whether doubtful numbers with this mark are decimals, going by the numbers read so far. */
bool numerals_confirm(const struct numerals *numerals, enum decimal_mark mark);

#endif
