/* A user's text file, line by line. Lines end in LF, CRLF or CR, and a byte order mark is dropped.
 * A file that is not text, or is past a limit, is refused. */
#ifndef PIPESWEEP_LINES_H
#define PIPESWEEP_LINES_H

#include <stdio.h>

#include "base/problem.h"
#include "base/units.h"

/* Notes list every rank, so they can be long. */
#ifndef LINE_LIMIT_BYTES
#define LINE_LIMIT_BYTES (16 * MIB)
#endif

struct lines {
    const char *name; /* for messages */
    char *text;       /* the current line without its end; the caller may change it */
    size_t length;
    size_t number;   /* from 1 */
    bool terminated; /* false for a last line that has no line end */

    /* The rest is private. */
    FILE *stream;
    char *buffer;
    size_t start, end; /* the part of the buffer that is still to come */
    uint64_t read_bytes, limit_bytes;
    bool after_return;
};

/* "-" is standard input. The path must outlive `lines`. After success, call lines_close. */
bool lines_open(struct lines *lines, const char *path, uint64_t limit_bytes,
                struct problem *problem);
/* The same on a stream, which lines_close closes. */
void lines_begin(struct lines *lines, FILE *stream, const char *name, uint64_t limit_bytes);
/* False at the end, and on an error, which sets `problem`. */
bool lines_next(struct lines *lines, struct problem *problem);
void lines_close(struct lines *lines);

/* Refuses the input with "NAME:LINE: ...". */
void problem_at_line(struct problem *problem, const char *name, size_t line, const char *format,
                     ...) __attribute__((format(printf, 4, 5)));
#define LINES_REFUSE(lines, problem, ...)                                                          \
    (problem_at_line(problem, (lines)->name, (lines)->number, __VA_ARGS__), false)

#endif
