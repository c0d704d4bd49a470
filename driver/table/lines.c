#include "table/lines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

#define CHUNK_BYTES (64 * KIB)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void problem_at_line(struct problem *problem, const char *name, size_t line, const char *format,
                     ...)
{
    char cause[sizeof problem->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    problem_set(problem, STATUS_USAGE, "%s:%zu: %s", name, line, cause);
}

static bool refuse_size(const char *name, uint64_t limit_bytes, struct problem *problem)
{
    return REFUSE(problem, "%s: the file is larger than the limit of %s", name,
                  format_bytes(limit_bytes).text);
}

void lines_begin(struct lines *lines, FILE *stream, const char *name, uint64_t limit_bytes)
{
    *lines = (struct lines){.name = name, .stream = stream, .limit_bytes = limit_bytes};
    /* Only the pages that a line reaches are ever touched. */
    lines->buffer = allocate(LINE_LIMIT_BYTES + CHUNK_BYTES + 1, 1);
}

bool lines_open(struct lines *lines, const char *path, uint64_t limit_bytes,
                struct problem *problem)
{
    struct stat file;
    bool piped = strcmp(path, "-") == 0;
    if (!piped && stat(path, &file) == 0 && (uint64_t)file.st_size > limit_bytes)
        return refuse_size(path, limit_bytes, problem);
    FILE *stream = piped ? stdin : fopen(path, "re");
    if (!stream)
        return REFUSE(problem, "cannot read \"%s\": %s", path, strerror(errno));
    lines_begin(lines, stream, piped ? "standard input" : path, limit_bytes);
    return true;
}

/* Adds a chunk to what is left in the buffer. */
static bool refill(struct lines *lines, struct problem *problem)
{
    lines->end -= lines->start;
    if (lines->start > 0)
        memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    size_t added = fread(lines->buffer + lines->end, 1, CHUNK_BYTES, lines->stream);
    lines->end += added;
    lines->buffer[lines->end] = '\0';
    lines->read_bytes += added;
    if (ferror(lines->stream))
        return REFUSE(problem, "cannot read \"%s\": %s", lines->name, strerror(errno));
    return lines->read_bytes <= lines->limit_bytes ||
           refuse_size(lines->name, lines->limit_bytes, problem);
}

/* Finds the length of the line at `start`, reading on until its end is in the buffer. */
static bool find_line_end(struct lines *lines, size_t *length, struct problem *problem)
{
    for (*length = 0;;) {
        if (lines->after_return && lines->start < lines->end) {
            lines->start += lines->buffer[lines->start] == '\n';
            lines->after_return = false;
        }
        *length += strcspn(lines->buffer + lines->start + *length, "\r\n");
        if (*length > LINE_LIMIT_BYTES) {
            lines->number++;
            return LINES_REFUSE(lines, problem, "the line is longer than the limit of %s",
                                format_bytes(LINE_LIMIT_BYTES).text);
        }
        if (lines->start + *length < lines->end || feof(lines->stream))
            return true;
        if (!refill(lines, problem))
            return false;
    }
}

bool lines_next(struct lines *lines, struct problem *problem)
{
    size_t length;
    if (!find_line_end(lines, &length, problem) || lines->start == lines->end)
        return false;
    char *text = lines->buffer + lines->start;
    lines->number++;
    lines->terminated = lines->start + length < lines->end;
    if (lines->terminated && text[length] == '\0')
        return LINES_REFUSE(lines, problem,
                            "this is not plain text (a workbook, UTF-16, or compressed?); "
                            "save it as text or CSV in UTF-8");
    lines->after_return = text[length] == '\r';
    lines->start += length + lines->terminated;
    text[length] = '\0';
    /* Files that were joined have a mark each. */
    size_t mark = *text == *BYTE_ORDER_MARK && strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    lines->text = text + mark;
    lines->length = length - mark;
    return true;
}

void lines_close(struct lines *lines)
{
    if (lines->stream && lines->stream != stdin)
        fclose(lines->stream);
    free(lines->buffer);
    *lines = (struct lines){0};
}
