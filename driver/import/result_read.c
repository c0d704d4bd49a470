#include "import/result_read.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/table.h"

/* A pipe can be read only once, and two readers may have to try. */
static bool keep_text(struct lines *lines, struct text_builder *copy, struct problem *problem)
{
    FILE *stream = text_begin(copy);
    while (lines_next(lines, problem)) {
        fwrite(lines->text, 1, lines->length, stream);
        fputs(lines->terminated ? "\n" : "", stream);
    }
    text_end(copy);
    return !problem->status &&
           (copy->length > 0 || REFUSE(problem, "%s: the file is empty", lines->name));
}

static bool read_either(const struct text_builder *copy, const char *name,
                        struct foreign_options *options, struct result *result,
                        struct problem *problem)
{
    if (*copy->text == '{' && strstr(copy->text, JSON_MARK))
        return REFUSE(
            problem,
            "%s: pipesweep writes JSON for other programs, and does not read it; sweep with -o "
            "FILE.csv, which `pipesweep import FILE.csv -o FILE.json` can convert",
            name);
    struct lines lines;
    struct problem as_table = {0};
    lines_begin(&lines, fmemopen(copy->text, copy->length, "r"), name, RESULT_LIMIT_BYTES);
    if (result_read_table(&lines, result, &as_table)) {
        for (int key = 0; key < KEY_COUNT; key++) {
            if (options->keys[key]) {
                result_free(result);
                return REFUSE(problem, "%s: --%s is for other tools' files, and this is ours", name,
                              curve_key_names[key]);
            }
        }
        return true;
    }
    lines_begin(&lines, fmemopen(copy->text, copy->length, "r"), name, RESULT_LIMIT_BYTES);
    bool read = foreign_read(&lines, options, result, problem);
    lines_close(&lines);
    if (!read && !problem->status)
        problem_set(problem, as_table.status, "%s%s", as_table.text,
                    strstr(as_table.text, TABLE_NO_HEADER)
                        ? ", and no table of NetPIPE, OSU, IMB, perftest or nccl-tests"
                        : "");
    return read;
}

bool result_read_lines(struct lines *lines, struct foreign_options *options, struct result *result,
                       struct problem *problem)
{
    const char *name = lines->name;
    struct text_builder copy;
    bool kept = keep_text(lines, &copy, problem);
    lines_close(lines);
    bool read = kept && read_either(&copy, name, options, result, problem);
    free(copy.text);
    return read;
}

bool result_import(const char *path, const char *const keys[KEY_COUNT], struct result *result,
                   struct problem *problem)
{
    struct lines lines;
    struct foreign_options options = {0};
    memcpy(options.keys, keys, sizeof options.keys);
    bool read = lines_open(&lines, path, RESULT_LIMIT_BYTES, problem) &&
                result_read_lines(&lines, &options, result, problem);
    for (size_t i = 0; read && i < options.remarks.count; i++)
        notify("%s: %s", path, options.remarks.items[i]);
    names_free(&options.remarks);
    return read;
}

bool result_read(const char *path, struct result *result, struct problem *problem)
{
    return result_import(path, (const char *const[KEY_COUNT]){0}, result, problem);
}
