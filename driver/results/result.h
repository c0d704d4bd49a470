/* A sweep's result in memory: notes on the set-up, and curves of points. docs/file-format.md
 * describes the file. A result owns all its texts; all zero is an empty one. */
#ifndef PIPESWEEP_RESULT_H
#define PIPESWEEP_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/json.h"
#include "base/notes.h"

#define RESULT_FORMAT_VERSION 1

/* The note that names the tool that a result was imported from. In such a result an empty key is
 * unknown, not absent. */
#define NOTE_SOURCE "source"
/* The note that names the tables of a log that were not read. */
#define NOTE_PASSED_OVER "passed over"
/* The note that says that other processes had a rank's core. */
#define NOTE_DISTURBED "disturbed"
#define NOTE_SHARED_GPUS "shared gpus"
/* The value of a note that could have held a secret. */
#define NOTE_WITHHELD "(withheld)"
/* The option of a curve whose buffers were not in host memory. */
#define OPTION_MEMORY "memory="
/* In an imported result, the last option of a curve that repeats an earlier one. */
#define OPTION_RUN "run="

/* The columns that identify a curve, in file order. */
enum curve_key {
    KEY_MODULE,
    KEY_VARIANT,
    KEY_OPTIONS,
    KEY_PATTERN,
    KEY_BUFFERS,
    KEY_WINDOW,
    KEY_RANKS,
    KEY_COUNT,
};

/* The measured columns, in file order. The extra ones follow `status`, in a file that has a value
 * for them. */
enum point_value {
    VALUE_TIME_US,
    VALUE_TIME_LOW_US,
    VALUE_TIME_HIGH_US,
    VALUE_P99_US,
    VALUE_MB_PER_S,
    VALUE_MSG_PER_S,
    VALUE_SAMPLES,
    VALUE_REPEATS,
    VALUE_FIRST_EXTRA,
    VALUE_TIME_MEAN_US = VALUE_FIRST_EXTRA, /* over the ranks, where time_us is the slowest one's */
    VALUE_BUS_MB_PER_S,
    VALUE_OVERLAP_PERCENT,
    VALUE_COUNT,
};

enum point_status {
    POINT_OK,
    POINT_NOISY,      /* its interval is wider than the precision asked for */
    POINT_INCOMPLETE, /* the run ended before its delivery was checked */
    POINT_CORRUPT,    /* wrong data arrived */
    POINT_VERIFY,     /* every operation was checked, so the times are not timings */
    POINT_STATUS_COUNT,
};

/* The words that the file uses for each of the above. */
extern const char *const curve_key_names[KEY_COUNT];
extern const char *const point_value_names[VALUE_COUNT];
extern const char *const point_status_names[POINT_STATUS_COUNT];

struct point {
    uint64_t bytes;
    double values[VALUE_COUNT]; /* NAN where not measured */
    enum point_status status;
    double rounding; /* half the last digit that another tool printed, over the figure; else 0 */
};

struct curve {
    char *keys[KEY_COUNT]; /* "" where unknown or without meaning; never NULL */
    struct point *points;  /* by rising size */
    size_t point_count;
};

struct result {
    struct notes notes;
    struct curve *curves;
    size_t curve_count;
};

/* Copies the keys, of which NULL ones become "". The address holds until the next call. */
struct curve *result_add_curve(struct result *result, const char *const keys[KEY_COUNT]);
/* Adds a point with nothing measured, and the status ok. */
struct point *curve_add_point(struct curve *curve, uint64_t bytes);
/* NULL if the curve does not have that size. */
const struct point *curve_find_point(const struct curve *curve, uint64_t bytes);
/* False for a point without a time, or whose time says nothing of the network. */
bool point_is_timing(const struct point *point);
void result_free(struct result *result);

/* "module:variant", then those other keys in which the result's curves differ. The caller frees it.
 */
char *curve_title(const struct result *result, const struct curve *curve);

/* The first cells of a row, each with its comma. */
void curve_write_keys(FILE *stream, const struct curve *curve);
/* The same as fields of an object. */
void curve_keys_write_json(struct json *json, char *const keys[KEY_COUNT]);

/* The caller checks the stream. */
typedef void result_writer(FILE *stream, const struct result *result);
/* As CSV. */
void result_write(FILE *stream, const struct result *result);
/* JSON for a path that ends in .json, and else CSV. */
result_writer *result_writer_for(const char *path);
/* Writes the first curve as NetPIPE 3.7's np.out: bytes, rate in 2^20 bit/s, and seconds. */
void result_write_netpipe(FILE *stream, const struct result *result);

#endif
