#include "cli/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/output.h"
#include "import/result_read.h"

struct result *inputs_read(const struct names *paths, struct problem *problem)
{
    struct result *results = allocate(paths->count, sizeof *results);
    for (size_t i = 0; i < paths->count; i++) {
        if (!result_read(paths->items[i], &results[i], problem)) {
            inputs_free(results, i);
            return NULL;
        }
    }
    return results;
}

void inputs_free(struct result *results, size_t count)
{
    for (size_t i = 0; results && i < count; i++)
        result_free(&results[i]);
    free(results);
}

bool inputs_allow_output(const struct names *paths, const char *output, struct problem *problem)
{
    if (!output)
        return true;
    struct stat target;
    bool exists = !output_is_stream(output) && stat(output, &target) == 0;
    for (size_t i = 0; exists && i < paths->count; i++) {
        struct stat input;
        if (stat(paths->items[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return REFUSE(problem, "-o \"%s\" would replace an input; choose another name", output);
    }
    return output_probe(output, problem);
}
