#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define DIGITS "0123456789"
#define MORE_DIGITS_MOST 9

/* A table of these ends with a NULL name; one that is used for printing rises. */
struct unit {
    const char *name;
    double factor;
};

/* Reads a plain decimal number and gives what follows it, or NULL. */
static const char *leading_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    bool plain = strspn(text, DIGITS ".") > 0 && text + strspn(text, DIGITS ".eE+-") >= end;
    if (!plain || end == text || !isfinite(*number))
        return NULL;
    return end + strspn(end, " ");
}

static bool parse_with_units(const char *text, const struct unit *units, double *value)
{
    const char *suffix = leading_number(text, value);
    for (; suffix && units->name; units++) {
        if (strcasecmp(suffix, units->name) == 0) {
            *value *= units->factor;
            return isfinite(*value);
        }
    }
    return false;
}

bool parse_count(const char *text, uint64_t *count, struct problem *problem)
{
    if (!*text || text[strspn(text, DIGITS)])
        return REFUSE(problem, "\"%s\" is not a whole number (try 1 or 1000)", text);
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return errno == 0 || REFUSE(problem, "%s is too large", text);
}

bool parse_size(const char *text, uint64_t *bytes, struct problem *problem)
{
    static const struct unit units[] = {
        {"", 1},      {"B", 1},      {"K", KIB},     {"KB", KIB},     {"KiB", KIB},
        {"M", MIB},   {"MB", MIB},   {"MiB", MIB},   {"G", GIB},      {"GB", GIB},
        {"GiB", GIB}, {"T", 0x1p40}, {"TB", 0x1p40}, {"TiB", 0x1p40}, {0},
    };
    double value;
    if (!parse_with_units(text, units, &value))
        return REFUSE(problem, "\"%s\" is not a size (try 4096, 4K or 4M)", text);
    if (value != floor(value))
        return REFUSE(problem, "\"%s\" is not a whole number of bytes", text);
    if (value > 0x1p40)
        return REFUSE(problem, "\"%s\" is above the largest size, 1T", text);
    *bytes = (uint64_t)value;
    return true;
}

bool parse_seconds(const char *text, double *seconds, struct problem *problem)
{
    static const struct unit units[] = {
        {"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}, {0},
    };
    return parse_with_units(text, units, seconds) ||
           REFUSE(problem, "\"%s\" is not a time (try 30 for seconds, 200ms, 10m or 2h)", text);
}

bool parse_percent(const char *text, double *fraction, struct problem *problem)
{
    static const struct unit units[] = {{"", 0.01}, {"%", 0.01}, {0}};
    if (!parse_with_units(text, units, fraction))
        return REFUSE(problem, "\"%s\" is not a percentage (try 5 or 2.5%%)", text);
    return strchr(text, '%') || *fraction == 0 || *fraction >= 0.01 ||
           REFUSE(problem, "\"%s\" is ambiguous; write %g%% or %g%%", text, 1e4 * *fraction,
                  100 * *fraction);
}

static bool take_rate(const char *text, double *number, struct rate_unit *taken)
{
    static const char prefixes[] = "kmgt";
    static const struct unit units[] = {
        {"b/s", 0.125}, {"bit/s", 0.125}, {"bps", 0.125}, {"bit", 0.125}, {"B/s", 1}, {0},
    };
    const char *suffix = leading_number(text, number);
    const char *prefix =
        suffix && *suffix ? strchr(prefixes, tolower((unsigned char)*suffix)) : NULL;
    for (const struct unit *unit = units; prefix && unit->name; unit++) {
        if (strcmp(suffix + 1, unit->name) == 0) {
            int step = (int)(prefix - prefixes);
            snprintf(taken->name, sizeof taken->name, "%c%c/s", "kMGT"[step], *unit -> name);
            taken->mb_per_s = unit->factor * pow(1000, step - 1);
            return true;
        }
    }
    return false;
}

bool parse_rate(const char *text, double *mb_per_s, struct problem *problem)
{
    double number;
    struct rate_unit unit;
    if (!take_rate(text, &number, &unit))
        return REFUSE(problem, "\"%s\" is not a rate (try 100Gb/s for bits or 12.5GB/s for bytes)",
                      text);
    *mb_per_s = number * unit.mb_per_s;
    return true;
}

struct rate_unit rate_unit_of(const char *text)
{
    struct rate_unit unit;
    return take_rate(text, &(double){0}, &unit) ? unit : GBIT_PER_S;
}

static struct label format_exact(uint64_t bytes, const char *const suffixes[4])
{
    int power = 0;
    for (; power < 3 && bytes > 0 && bytes % KIB == 0; power++)
        bytes /= KIB;
    struct label label;
    snprintf(label.text, sizeof label.text, "%" PRIu64 "%s", bytes, suffixes[power]);
    return label;
}

struct label format_size(uint64_t bytes)
{
    return format_exact(bytes, (const char *const[]){"", "K", "M", "G"});
}

struct label format_bytes(uint64_t bytes)
{
    return format_exact(bytes, (const char *const[]){" B", " KiB", " MiB", " GiB"});
}

static struct label format_rounded(double value, const struct unit *unit, int more_digits)
{
    struct label label = {"-"};
    if (!isfinite(value))
        return label;
    while (unit[1].name && value >= unit[1].factor * 0.9995)
        unit++;
    value /= unit->factor;
    int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.9995 || value == 0 ? 2 : 3;
    snprintf(label.text, sizeof label.text, "%.*f %s", decimals + more_digits, value, unit->name);
    return label;
}

struct label format_memory(double bytes)
{
    static const struct unit units[] = {
        {"KiB", KIB}, {"MiB", MIB}, {"GiB", GIB}, {"TiB", 0x1p40}, {"PiB", 0x1p50}, {0},
    };
    return format_rounded(bytes, units, 0);
}

struct label format_rate(double mb_per_s)
{
    static const struct unit units[] = {
        {"kB/s", 1e-3}, {"MB/s", 1}, {"GB/s", 1e3}, {"TB/s", 1e6}, {0},
    };
    return format_rounded(mb_per_s, units, 0);
}

static struct label format_quantity(enum quantity quantity, double value, int more_digits)
{
    static const struct unit units[][5] = {
        [QUANTITY_TIME] = {{"us", 1}, {"ms", 1e3}, {"s", 1e6}},
        [QUANTITY_BIT_RATE] = {{"kb/s", 1e-3}, {"Mb/s", 1}, {"Gb/s", 1e3}, {"Tb/s", 1e6}},
        [QUANTITY_MESSAGE_RATE] = {{"/s", 1}, {"k/s", 1e3}, {"M/s", 1e6}, {"G/s", 1e9}},
    };
    /* Latencies are quoted in microseconds, also those below one. */
    static const struct unit nanoseconds[] = {{"ns", 1e-3}, {0}};
    return format_rounded(quantity == QUANTITY_BIT_RATE ? 8 * value : value,
                          quantity == QUANTITY_TIME && value < 0.1 ? nanoseconds : units[quantity],
                          more_digits);
}

struct label format_time(double time_us)
{
    return format_quantity(QUANTITY_TIME, time_us, 0);
}

struct label format_bit_rate(double mb_per_s)
{
    return format_quantity(QUANTITY_BIT_RATE, mb_per_s, 0);
}

struct label format_message_rate(double msg_per_s)
{
    return format_quantity(QUANTITY_MESSAGE_RATE, msg_per_s, 0);
}

struct label format_beside(enum quantity quantity, double value, double other)
{
    int more_digits = 0;
    while (value != other && more_digits < MORE_DIGITS_MOST &&
           strcmp(format_quantity(quantity, value, more_digits).text,
                  format_quantity(quantity, other, more_digits).text) == 0)
        more_digits++;
    return format_quantity(quantity, value, more_digits);
}

struct label format_number(double value, int more_digits)
{
    int decimals = value > 0 ? (int)fmin(2 - floor(log10(value / 0.9995)), MORE_DIGITS_MOST) : 0;
    char digits[24];
    snprintf(digits, sizeof digits, "%.*f", MAX(decimals, 0) + more_digits, value);
    struct label label = {""};
    size_t whole = strspn(digits, DIGITS);
    for (size_t from = 0, to = 0; digits[from]; from++) {
        if (from > 0 && from < whole && (whole - from) % 3 == 0)
            label.text[to++] = ',';
        label.text[to++] = digits[from];
    }
    return label;
}

struct label format_rate_beside(struct rate_unit unit, double mb_per_s, double other)
{
    int more_digits = 0;
    while (mb_per_s != other && more_digits < MORE_DIGITS_MOST &&
           strcmp(format_number(mb_per_s / unit.mb_per_s, more_digits).text,
                  format_number(other / unit.mb_per_s, more_digits).text) == 0)
        more_digits++;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.31s %s",
             format_number(mb_per_s / unit.mb_per_s, more_digits).text, unit.name);
    return label;
}

struct label format_rate_in(struct rate_unit unit, double mb_per_s)
{
    return format_rate_beside(unit, mb_per_s, mb_per_s);
}
