#include "table/numerals.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LONGEST 64

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static enum decimal_mark mark_of(char character)
{
    return character == ',' ? MARK_COMMA : MARK_POINT;
}

/* The length of the group separator at `text`, or 0. The spaces are no-break and narrow ones. */
static size_t separator_length(const char *text)
{
    static const char *const separators[] = {".", ",", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", NULL};
    for (const char *const *separator = separators; *separator; separator++)
        if (strncmp(text, *separator, strlen(*separator)) == 0)
            return strlen(*separator);
    return 0;
}

/* The end of "12,345,678" at the start of `text`, or NULL; `groups` counts those after the first.
 */
static const char *grouped_end(const char *text, int *groups)
{
    size_t lead = strspn(text, DIGITS);
    const char *separator = text + lead;
    size_t length = separator_length(separator);
    if (lead < 1 || lead > 3 || *text == '0' || length == 0)
        return NULL;
    const char *end = separator;
    for (*groups = 0; strncmp(end, separator, length) == 0 && strspn(end + length, DIGITS) == 3;) {
        end += length + 3;
        ++*groups;
    }
    return *groups ? end : NULL;
}

/* Reads digits[.digits][e[+-]digits] with either mark. */
static enum numeral read_plain(struct numerals *numerals, char *text, bool whole, double *value)
{
    char *mark = text + strspn(text, DIGITS);
    const char *exponent = strpbrk(text, "eE");
    size_t decimals = 0;
    if (*mark == ',' || *mark == '.') {
        /* Converters leave 1.5e+06 as it was, so that says nothing of the other numbers. */
        numerals->proven[mark_of(*mark)] |= !exponent;
        *mark = '.';
        decimals = strspn(mark + 1, DIGITS);
    }
    char *end;
    *value = strtod(text, &end);
    if (*end || !(is_digit(*text) || *text == '.') || text[strspn(text, DIGITS ".eE+-")] ||
        !isfinite(*value))
        return NUMERAL_INVALID;
    if (whole && exponent && decimals > 0 && strtol(exponent + 1, NULL, 10) > (long)decimals)
        return NUMERAL_ROUNDED;
    return !whole || (*value == floor(*value) && *value <= 0x1p53) ? NUMERAL_SURE : NUMERAL_INVALID;
}

static enum numeral read_any(struct numerals *numerals, const char *text, bool whole, double *value)
{
    if (strlen(text) >= LONGEST)
        return NUMERAL_INVALID;
    int groups = 0;
    const char *rest = grouped_end(text, &groups);
    char separator = text[strspn(text, DIGITS)];
    bool marked = separator == '.' || separator == ',';
    enum decimal_mark mark = mark_of(separator);
    if (rest && marked && groups == 1 && (*rest == 'e' || *rest == 'E'))
        rest = NULL;
    if (rest && marked && groups == 1 && !*rest) {
        /* Only a whole number comes here: 1,024 cannot be a decimal, but 8,000 can. */
        if (numerals_confirm(numerals, mark) && numerals->proven[mark])
            rest = NULL;
        else if (strcmp(rest - 3, "000") == 0 && !numerals->proven[!mark])
            return NUMERAL_AMBIGUOUS;
    }
    if (rest && marked) {
        if (numerals->proven[mark] || *rest == separator)
            return NUMERAL_AMBIGUOUS;
        numerals->proven[!mark] = true;
    }
    char plain[LONGEST] = "";
    for (char *end = plain; *text; text++)
        if (!rest || text >= rest || is_digit(*text))
            *end++ = *text;
    return read_plain(numerals, plain, whole, value);
}

/* Nearly every number is a few digits around one mark. Below 10^15 the digits and the power of ten
 * are exact, so their quotient is what strtod gives, in a fifth of its time. */
static enum numeral read_unsigned(struct numerals *numerals, const char *text, bool whole,
                                  double *value)
{
    uint64_t digits = 0;
    uint64_t scale = 1;
    const char *at = text;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const char *mark = at;
    if (!whole && (*at == '.' || *at == ','))
        for (at++; is_digit(*at); at++, scale *= 10)
            digits = digits * 10 + (uint64_t)(*at - '0');
    if (*at || mark == text || at - text > 15)
        return read_any(numerals, text, whole, value);

    *value = (double)digits / (double)scale;
    if (scale == 1000 && mark - text <= 3 && *text != '0')
        return NUMERAL_DOUBTFUL;
    if (*mark)
        numerals->proven[mark_of(*mark)] = true;
    return NUMERAL_SURE;
}

enum numeral numeral_read(struct numerals *numerals, const char *text, bool whole, double *value)
{
    bool negative = *text == '-';
    enum numeral kind = read_unsigned(numerals, text + (negative || *text == '+'), whole, value);
    return negative && kind != NUMERAL_INVALID ? NUMERAL_NEGATIVE : kind;
}

bool numerals_confirm(const struct numerals *numerals, enum decimal_mark mark)
{
    return !numerals->proven[!mark] && (numerals->proven[mark] || mark == numerals->usual);
}
