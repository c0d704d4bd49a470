#include "cli/inputs.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/output.h"
#include "folder/folder.h"
#include "import/result_read.h"

static bool is_acceptance(const char *path)
{
    return folder_has(path, LINKS_FILE) && folder_has(path, RUN_FILE);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool add_operand(struct names *paths, const char *path, bool acceptances,
                        struct problem *problem)
{
    if (is_acceptance(path) && !acceptances)
        return REFUSE(problem,
                      "\"%s\" is an acceptance, not a sweep; `plot --against date` draws "
                      "acceptances, and `judge --baseline` compares them",
                      path);
    struct dirent **entries;
    int count = is_acceptance(path) ? -1 : scandir(path, &entries, is_visible, versionsort);
    if (count < 0) {
        names_add(paths, path);
        return true;
    }
    size_t before = paths->count;
    for (int i = 0; i < count; i++) {
        char *entry = folder_file(path, entries[i]->d_name);
        if (has_extension(entry, ".csv") || (acceptances && is_acceptance(entry)))
            names_add(paths, entry);
        free(entry);
        free(entries[i]);
    }
    free(entries);
    return paths->count > before ||
           REFUSE(problem, "the folder \"%s\" holds no .csv file%s", path,
                  acceptances ? " and no acceptance"
                              : "; for a folder of acceptances, use `plot --against date`");
}

bool inputs_find(const struct names *operands, bool acceptances, struct inputs *inputs,
                 struct problem *problem)
{
    *inputs = (struct inputs){.divided = names_find(operands, DIVIDER) >= 0};
    struct input_side *side = NULL;
    for (size_t i = 0; i < operands->count; i++) {
        const char *operand = operands->items[i];
        if (strcmp(operand, DIVIDER) == 0) {
            if (!side || i + 1 == operands->count)
                return REFUSE(problem, "`" DIVIDER "` stands between two sides, as in "
                                       "`before*.csv " DIVIDER " after*.csv`");
            side = NULL;
            continue;
        }
        if (!side || !inputs->divided) {
            side = APPEND(inputs->sides, inputs->side_count);
            *side = (struct input_side){.first = inputs->paths.count, .operand = operand};
        }
        if (!add_operand(&inputs->paths, operand, acceptances, problem))
            return false;
        side->operand_count++;
        side->count = inputs->paths.count - side->first;
    }
    return true;
}

bool inputs_read(struct inputs *inputs, struct problem *problem)
{
    inputs->results = allocate(inputs->paths.count, sizeof *inputs->results);
    for (size_t i = 0; i < inputs->paths.count; i++) {
        const char *path = inputs->paths.items[i];
        if (!(is_acceptance(path) ? acceptance_read_result : result_read)(path, &inputs->results[i],
                                                                          problem))
            return false;
    }
    return true;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; inputs->results && i < inputs->paths.count; i++)
        result_free(&inputs->results[i]);
    free(inputs->results);
    free(inputs->sides);
    names_free(&inputs->paths);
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
