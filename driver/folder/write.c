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
    bool same = stat(path, &files[0]) == 0 && stat(other, &files[1]) == 0 &&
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
        baseline_write(output.stream, &criteria->baseline);
        if (!output_commit(&output, problem))
            return false;
    }
    if (!copy_into(folder, ROUTES_FILE, given->routes, run->has_routes, problem) ||
        !copy_into(folder, LIMITS_FILE, given->limits, run->has_limits, problem))
        return false;
    run->has_topology |= given->topology != NULL;
    run->has_routes |= given->routes != NULL;
    run->has_limits |= given->limits != NULL;
    run->has_baseline |= given->baseline != NULL;
    return true;
}

/* Removes the copies that an earlier table left, so that no stale criterion stays. */
static bool clear_copies(const char *folder, const char *table,
                         const struct criteria_options *given, struct problem *problem)
{
    struct run earlier = {0};
    char *path = folder_file(folder, RUN_FILE);
    bool ok = run_read(path, &earlier, problem) &&
              (earlier.scope == SCOPE_TABLE ||
               REFUSE(problem,
                      "\"%s\" holds a run of accept; judge the folder itself, or choose "
                      "another with -o",
                      folder));
    free(path);
    const struct {
        const char *name;
        bool copied;
        const char *source;
    } copies[] = {
        {LINKS_FILE, true, table},
        {TOPOLOGY_FILE, earlier.has_topology, given->topology},
        {ROUTES_FILE, earlier.has_routes, given->routes},
        {LIMITS_FILE, earlier.has_limits, given->limits},
        {BASELINE_FILE, earlier.has_baseline, NULL},
    };
    for (size_t i = 0; ok && i < COUNT_OF(copies); i++) {
        path = folder_file(folder, copies[i].name);
        if (copies[i].copied &&
            !(copies[i].source && is_same_file(copies[i].source, folder, copies[i].name)))
            remove(path);
        free(path);
    }
    run_free(&earlier);
    return ok;
}

static bool is_original(const char *path, const char *folder, const char *name)
{
    return path && is_same_file(path, folder, name);
}

bool folder_adopt(const char *folder, const char *table, struct run *run,
                  const struct criteria *criteria, const struct criteria_options *given,
                  struct problem *problem)
{
    /* A folder of the user's own inputs gets no run.csv, which would mark them as mere copies. */
    bool marked = folder_has(folder, RUN_FILE);
    if (!marked && (is_original(table, folder, LINKS_FILE) ||
                    is_original(given->topology, folder, TOPOLOGY_FILE) ||
                    is_original(given->routes, folder, ROUTES_FILE) ||
                    is_original(given->limits, folder, LIMITS_FILE)))
        return true;
    run->finished = true;
    return (!marked || clear_copies(folder, table, given, problem)) &&
           copy_into(folder, LINKS_FILE, table, false, problem) &&
           folder_keep_criteria(folder, run, criteria, given, problem) &&
           folder_write_run(folder, run, problem);
}

bool folder_write_run(const char *folder, const struct run *run, struct problem *problem)
{
    struct output output;
    if (!folder_open(&output, folder, RUN_FILE, problem))
        return false;
    run_write(output.stream, run);
    return output_commit(&output, problem);
}
