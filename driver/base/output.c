#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

bool output_is_standard(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_stream(const char *path)
{
    struct stat file;
    return output_is_standard(path) || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static mode_t mode_for(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        return file.st_mode & 0777;
    mode_t mask = umask(077);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_beside(struct output *output)
{
    if (!*output->path || (access(output->path, W_OK) != 0 && errno != ENOENT))
        return NULL;
    char *temporary = text_format("%s.XXXXXX", output->path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        free(temporary);
        return NULL;
    }
    output->temporary = temporary;
    fchmod(descriptor, mode_for(output->path));
    return fdopen(descriptor, "w");
}

bool output_open(struct output *output, const char *path, struct problem *problem)
{
    *output = (struct output){0};
    if (output_is_stream(path)) {
        output->path = text_copy(path);
        output->stream = output_is_standard(path) ? stdout : fopen(path, "w");
    } else {
        char *resolved = realpath(path, NULL);
        output->path = resolved ? resolved : text_copy(path);
        output->stream = open_beside(output);
    }
    if (output->stream)
        return true;
    problem_set(problem, STATUS_USAGE, "cannot write \"%s\": %s", path, strerror(errno));
    output_discard(output);
    return false;
}

/* Not every file system has hard links, or a rename that spares its target. */
static bool claim(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor >= 0 && close(descriptor) == 0;
}

static bool finish(struct output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return false;
    if (!output->temporary)
        return true;
    if (fsync(fileno(output->stream)) != 0 || (output->only_new && !claim(output->path)) ||
        rename(output->temporary, output->path) != 0)
        return false;
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

bool output_commit(struct output *output, struct problem *problem)
{
    bool written = finish(output) || FAIL(problem, STATUS_INCOMPLETE, "cannot write \"%s\": %s",
                                          output->path, strerror(errno));
    output_discard(output);
    return written;
}

void output_discard(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (struct output){0};
}

bool output_probe(const char *path, struct problem *problem)
{
    /* Opening and closing a pipe would end its reader. */
    struct stat file;
    if (stat(path, &file) == 0 && S_ISFIFO(file.st_mode))
        return true;

    struct output output;
    if (!output_open(&output, path, problem))
        return false;
    /* A full disk shows only when something is written. A device gets nothing, but may object. */
    bool room = write(fileno(output.stream), "\n", output.temporary ? 1 : 0) >= 0 ||
                REFUSE(problem, "cannot write \"%s\": %s", path, strerror(errno));
    output_discard(&output);
    return room;
}
