/* Where a folder's files are. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "folder/folder.h"

char *folder_file(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    return text_format("%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", name);
}

bool folder_has(const char *folder, const char *name)
{
    char *path = folder_file(folder, name);
    bool there = access(path, F_OK) == 0;
    free(path);
    return there;
}

bool folder_read_run(const char *folder, struct run *run, struct problem *problem)
{
    char *path = folder_file(folder, RUN_FILE);
    bool ok = run_read(path, run, problem);
    free(path);
    return ok;
}

bool folder_shows_failure(const char *folder)
{
    char start[512] = "";
    char *path = folder_file(folder, FINDINGS_FILE);
    FILE *stream = fopen(path, "re");
    free(path);
    if (!stream)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    /* Format 1 lacks the last column, and the gravest finding comes first. */
    return length > 0 && strstr(start, ",element\nfail,");
}

bool is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool require_file(const char *path, struct problem *problem)
{
    struct stat file;
    bool piped = strcmp(path, "-") == 0;
    if (!piped && stat(path, &file) != 0)
        return REFUSE(problem, "cannot read \"%s\": %s", path, strerror(errno));
    return (!piped && S_ISREG(file.st_mode)) ||
           REFUSE(problem, "\"%s\" is not a plain file; save it as one first", path);
}
