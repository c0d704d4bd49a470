#include "base/problem.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void problem_set(struct problem *problem, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    problem->status = status;
}

void problem_prefix(struct problem *problem, const char *format, ...)
{
    struct problem cause = *problem;
    char context[sizeof problem->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    problem_set(problem, cause.status, "%s: %s", context, cause.text);
}

enum status problem_report(const struct problem *problem)
{
    if (problem->text[0])
        notify("%s", problem->text);
    return problem->status;
}

void notify(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(stderr, "pipesweep: %s\n", line);
}

enum status status_worse(enum status first, enum status second)
{
    static const int weight[] = {[STATUS_INCOMPLETE] = 1, [STATUS_USAGE] = 2, [STATUS_FAILED] = 3};
    return weight[second] > weight[first] ? second : first;
}
