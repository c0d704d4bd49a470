/* Tells the files of an earlier verdict from a user's own of the same names. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "report/json.h"

static bool has_mark(const char *folder, const char *name, const char *mark)
{
    char start[4096];
    char *path = folder_file(folder, name);
    FILE *stream = require_file(path, &(struct problem){0}) ? fopen(path, "re") : NULL;
    free(path);
    if (!stream)
        return false;
    size_t length = fread(start, 1, sizeof start, stream);
    fclose(stream);
    return memmem(start, length, mark, strlen(mark));
}

bool report_may_write(const char *folder, struct problem *problem)
{
    struct run run = {0};
    bool all = folder_has(folder, RUN_FILE) && folder_read_run(folder, &run, &(struct problem){0});
    run_free(&run);
    bool findings = all || has_mark(folder, FINDINGS_FILE, FINDINGS_MARK);
    const struct {
        const char *name;
        bool ours;
    } files[] = {
        {FINDINGS_FILE, findings},
        {DRAIN_FILE, findings},
        {REPORT_FILE, all || has_mark(folder, REPORT_FILE, PAGE_MARK)},
        /* Earlier releases wrote none, so a run's folder too may hold the user's. */
        {VERDICT_FILE, has_mark(folder, VERDICT_FILE, JSON_MARK VERDICT_FORMAT)},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!files[i].ours && folder_has(folder, files[i].name))
            return REFUSE(problem,
                          "\"%s\" holds a %s that pipesweep did not write; choose another folder "
                          "with -o",
                          folder, files[i].name);
    return true;
}
