/* What an acceptance folder keeps of the run and its criteria. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/output.h"
#include "folder/folder.h"

bool folder_create(const char *folder, struct problem *problem)
{
    char *path = folder_file(folder, "");
    bool ok = true;
    for (char *slash = strchr(path + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = is_folder(path) || mkdir(path, 0777) == 0 ||
             REFUSE(problem, "cannot make the folder \"%s\": %s", path, strerror(errno));
        *slash = '/';
    }
    free(path);
    return ok;
}

bool folder_open(struct output *output, const char *folder, const char *name,
                 struct problem *problem)
{
    char *path = folder_file(folder, name);
    bool opened = output_open(output, path, problem);
    free(path);
    return opened;
}

static bool is_same_file(const char *path, const char *folder, const char *name)
{
    char *other = folder_file(folder, name);
    struct stat files[2];
    bool same = path && stat(path, &files[0]) == 0 && stat(other, &files[1]) == 0 &&
                files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
    free(other);
    return same;
}

/* `ours` says that a file of that name in the folder is an earlier copy. */
static bool open_copy(struct output *output, const char *folder, const char *name, bool ours,
                      struct problem *problem)
{
    if (!ours && folder_has(folder, name))
        return REFUSE(problem, "\"%s\" holds another %s; choose another folder with -o", folder,
                      name);
    return folder_open(output, folder, name, problem);
}

static bool copy_into(const char *folder, const char *name, const char *path, bool ours,
                      struct problem *problem)
{
    if (!path || is_same_file(path, folder, name))
        return true;
    struct output output;
    if (!require_file(path, problem) || !open_copy(&output, folder, name, ours, problem))
        return false;
    FILE *source = fopen(path, "rb");
    char block[1 << 16];
    for (size_t bytes; source && (bytes = fread(block, 1, sizeof block, source)) > 0;)
        fwrite(block, 1, bytes, output.stream);
    bool whole = (source && !ferror(source)) ||
                 REFUSE(problem, "cannot read \"%s\": %s", path, strerror(errno));
    if (source)
        fclose(source);
    if (whole)
        return output_commit(&output, problem);
    output_discard(&output);
    return false;
}

bool folder_keep_criteria(const char *folder, struct run *run, const struct criteria *criteria,
                          const struct criteria_options *given, struct problem *problem)
{
    struct output output;
    if (given->topology && !is_same_file(given->topology, folder, TOPOLOGY_FILE)) {
        if (!open_copy(&output, folder, TOPOLOGY_FILE, run->has_topology, problem))
            return false;
        fputs(criteria->topology.text, output.stream);
        if (!output_commit(&output, problem))
            return false;
    }
    if (given->baseline) {
        if (!open_copy(&output, folder, BASELINE_FILE, run->has_baseline, problem))
            return false;
        baselines_write(output.stream, criteria->baselines);
        if (!output_commit(&output, problem))
            return false;
    }
    if (!copy_into(folder, ROUTES_FILE, given->routes, run->has_routes, problem) ||
        !copy_into(folder, LIMITS_FILE, criteria->limits_file, run->has_limits, problem))
        return false;
    run->has_topology |= given->topology != NULL;
    run->has_routes |= given->routes != NULL;
    run->has_limits |= criteria->limits_file != NULL;
    run->has_baseline |= given->baseline != NULL;
    return true;
}

/* Removes the copies of the criteria that the table was last judged by, so that no stale one stays.
 * If an input is the user's own file in the folder, it removes nothing and is false: a run.csv
 * would mark that file as a mere copy. */
static bool clear_copies(const char *folder, const struct run *earlier,
                         const struct criteria *criteria, const struct criteria_options *given)
{
    const struct {
        const char *name;
        bool copied;
        const char *source;
    } copies[] = {
        {TOPOLOGY_FILE, earlier->has_topology, given->topology},
        {ROUTES_FILE, earlier->has_routes, given->routes},
        {LIMITS_FILE, earlier->has_limits, criteria->limits_file},
        {BASELINE_FILE, earlier->has_baseline, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        if (!copies[i].copied && is_same_file(copies[i].source, folder, copies[i].name))
            return false;
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        char *path = folder_file(folder, copies[i].name);
        if (copies[i].copied && !is_same_file(copies[i].source, folder, copies[i].name))
            remove(path);
        free(path);
    }
    return true;
}

bool folder_adopt(const char *folder, const char *table, struct run *run,
                  const struct criteria *criteria, const struct criteria_options *given,
                  struct problem *problem)
{
    struct run earlier = {0};
    bool marked = folder_has(folder, RUN_FILE);
    bool ok = !marked || (folder_read_run(folder, &earlier, problem) &&
                          (earlier.scope == SCOPE_TABLE ||
                           REFUSE(problem,
                                  "\"%s\" holds a run of accept; judge the folder itself, or "
                                  "choose another with -o",
                                  folder)));
    run->finished = true;
    if (ok && (marked || !is_same_file(table, folder, LINKS_FILE)) &&
        clear_copies(folder, &earlier, criteria, given))
        ok = folder_keep_criteria(folder, run, criteria, given, problem) &&
             (folder_has(folder, LINKS_FILE) ||
              copy_into(folder, LINKS_FILE, table, false, problem)) &&
             folder_write_run(folder, run, problem);
    run_free(&earlier);
    return ok;
}

bool folder_write_run(const char *folder, const struct run *run, struct problem *problem)
{
    struct output output;
    if (!folder_open(&output, folder, RUN_FILE, problem))
        return false;
    run_write(output.stream, run);
    return output_commit(&output, problem);
}
