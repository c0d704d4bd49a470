#include "results/result_read.h"

#include <strings.h>

#include "base/memory.h"

bool result_read(const char *path, struct result *result, struct problem *problem)
{
    struct lines lines;
    return lines_open(&lines, path, RESULT_LIMIT_BYTES, problem) &&
           result_read_table(&lines, result, problem);
}

char *result_shortfall(const struct result *result)
{
    const char *status = notes_get(&result->notes, "status");
    const char *cause = notes_get(&result->notes, "cause");
    if (status && strcasecmp(status, "complete") != 0)
        return cause ? text_format("is marked %s (%s)", status, cause)
                     : text_format("is marked %s", status);
    const char *shortfall = notes_get(&result->notes, NOTE_SHORTFALL);
    return shortfall ? text_copy(shortfall) : NULL;
}
