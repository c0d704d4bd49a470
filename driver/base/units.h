/* Quantities as users type and read them. The program never calls setlocale, so numbers have a
 * decimal point everywhere. */
#ifndef PIPESWEEP_UNITS_H
#define PIPESWEEP_UNITS_H

#include <stdint.h>

#include "base/problem.h"

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

/* Each takes the whole text or refuses it with an example. None takes a negative number. */
bool parse_count(const char *text, uint64_t *count, struct problem *problem);
/* 4096, 4K, 1.5M, 2GiB: powers of 1024. */
bool parse_size(const char *text, uint64_t *bytes, struct problem *problem);
/* 30, 0.5, 200ms, 10m, 2h. */
bool parse_seconds(const char *text, double *seconds, struct problem *problem);
/* 5 and 5% both give 0.05. Below 1 it takes the sign, since 0.9 could mean 90%. */
bool parse_percent(const char *text, double *fraction, struct problem *problem);
/* 100Gb/s, 12.5GB/s, 100Gbit/s, 100Gbps: decimal, with b for bits and B for bytes. */
bool parse_rate(const char *text, double *mb_per_s, struct problem *problem);

/* A short text by value, for use inside a call: printf("%s", format_size(bytes).text). */
struct label {
    char text[40];
};

/* Exact, and read back by parse_size: 4K, 1536, 4099. */
struct label format_size(uint64_t bytes);
/* Exact, for prose: 8 B, 4 KiB, 4099 B. */
struct label format_bytes(uint64_t bytes);
/* Rounded: 1.50 GiB. */
struct label format_memory(double bytes);
/* Three digits and a unit that suits them; "-" for NAN. */
struct label format_time(double time_us);
struct label format_rate(double mb_per_s);
struct label format_bit_rate(double mb_per_s);
struct label format_message_rate(double msg_per_s);

/* One unit for all the rates of a report. */
struct rate_unit {
    char name[8];
    double mb_per_s;
};

#define GBIT_PER_S ((struct rate_unit){"Gb/s", 125})

/* That of a rate which parse_rate takes, spelt as Gb/s or MB/s are; else Gb/s. */
struct rate_unit rate_unit_of(const char *text);
/* A number of at least three digits, such as 0.0956 or 1,490, and `more_digits` decimals. */
struct label format_number(double value, int more_digits);
struct label format_rate_in(struct rate_unit unit, double mb_per_s);

enum quantity {
    QUANTITY_TIME,     /* in us */
    QUANTITY_BIT_RATE, /* in MB/s */
    QUANTITY_MESSAGE_RATE,
};

/* Like those, with as many more digits as it takes to tell the value from the other. */
struct label format_beside(enum quantity quantity, double value, double other);
struct label format_rate_beside(struct rate_unit unit, double mb_per_s, double other);

#endif
