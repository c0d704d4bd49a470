/* Exit statuses, and errors on their way to the user. */
#ifndef PIPESWEEP_PROBLEM_H
#define PIPESWEEP_PROBLEM_H

#include <stdbool.h>

enum status {
    STATUS_DONE = 0,       /* done, or passed */
    STATUS_FAILED = 1,     /* a failed verdict, or corrupt data */
    STATUS_USAGE = 2,      /* bad usage or input */
    STATUS_INCOMPLETE = 3, /* not everything was measured, or written */
};

/* A function that can fail takes one of these last, fills it in and returns false. Only the top of
 * a command prints it, so that the user reads it once. All zero means no problem. */
struct problem {
    enum status status;
    char text[1024];
};

void problem_set(struct problem *problem, enum status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "context: " in front of the text. */
void problem_prefix(struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For `return REFUSE(problem, "...")` on bad usage or input, and the like. */
#define FAIL(problem, status, ...) (problem_set(problem, status, __VA_ARGS__), false)
#define REFUSE(problem, ...) FAIL(problem, STATUS_USAGE, __VA_ARGS__)

/* Prints the text, if there is any, and returns the status. */
enum status problem_report(const struct problem *problem);

/* Prints "pipesweep: ..." as one line on standard error, without control characters. */
void notify(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The status of a run that met both: a proven failure outranks the rest. */
enum status status_worse(enum status first, enum status second);

#endif
