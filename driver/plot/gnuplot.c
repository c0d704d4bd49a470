#include "plot/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/output.h"

/* The files in gnuplot's folder. */
#define COMMANDS "commands"
#define PICTURE "picture"
#define MESSAGES "messages"
#define DATA "data%zu"

static const struct {
    const char *extension;
    const char *medium;
} formats[] = {
    [PICTURE_PNG] = {".png", "png"},
    [PICTURE_SVG] = {".svg", "svg"},
    [PICTURE_PDF] = {".pdf", "pdf"},
    [PICTURE_TEXT] = {".txt", "text"},
};

bool picture_format_of(const char *path, enum picture_format *format, struct problem *problem)
{
    const char *extension = !path || strcmp(path, "-") == 0 ? ".txt" : strrchr(path, '.');
    for (*format = 0; extension && *format < COUNT_OF(formats); ++*format)
        if (strcasecmp(extension, formats[*format].extension) == 0)
            return true;
    return REFUSE(problem, "\"%s\" must end in .png, .svg, .pdf or .txt", path);
}

void gnuplot_begin(struct gnuplot *plot, enum picture_format format, int width, int height)
{
    *plot = (struct gnuplot){0};
    text_begin(&plot->commands);
    gnuplot_text(plot, "medium", formats[format].medium);
    gnuplot_number(plot, "picture_width", width);
    gnuplot_number(plot, "picture_height", height);
    fputs("load 'terminal.gp'\n", plot->commands.stream);
}

/* Octal escapes are undone after backticks and macros have been looked for. */
static void write_escaped(FILE *stream, char byte)
{
    fprintf(stream, "\\%03o", (unsigned char)byte);
}

void gnuplot_text(struct gnuplot *plot, const char *variable, const char *text)
{
    FILE *stream = plot->commands.stream;
    fprintf(stream, "%s = \"", variable);
    for (const char *at = text; *at; at++)
        write_escaped(stream, iscntrl((unsigned char)*at) ? (char)' ' : *at);
    fputs("\"\n", stream);
}

void gnuplot_number(struct gnuplot *plot, const char *variable, double value)
{
    /* A whole number stays an integer, which loops and indices need. */
    fprintf(plot->commands.stream, isfinite(value) ? "%s = %.15g\n" : "%s = NaN\n", variable,
            value);
}

void gnuplot_array(struct gnuplot *plot, const char *variable, size_t count)
{
    fprintf(plot->commands.stream, "array %s[%zu]\n", variable, count ? count : 1);
}

struct label gnuplot_element(const char *array, size_t index)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "%s[%zu]", array, index + 1);
    return name;
}

FILE *gnuplot_data(struct gnuplot *plot, const char *variable)
{
    fprintf(plot->commands.stream, "%s = '" DATA "'\n", variable, plot->data_count);
    struct text_builder *data = allocate(1, sizeof *data);
    *APPEND(plot->data, plot->data_count) = data;
    return text_begin(data);
}

static bool write_file(int folder, const char *name, const void *bytes, size_t length)
{
    FILE *stream = fdopen(openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "w");
    if (!stream)
        return false;
    bool written = fwrite(bytes, 1, length, stream) == length;
    return fclose(stream) == 0 && written;
}

static struct picture read_file(int folder, const char *name)
{
    struct text_builder text;
    FILE *copy = text_begin(&text);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    char chunk[BUFSIZ];
    for (ssize_t length; file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0;)
        fwrite(chunk, 1, (size_t)length, copy);
    if (file >= 0)
        close(file);
    char *bytes = text_end(&text);
    return (struct picture){bytes, text.length};
}

static bool write_inputs(const struct gnuplot *plot, int folder)
{
    bool written = write_file(folder, COMMANDS, plot->commands.text, plot->commands.length);
    for (const struct plot_script *script = plot_scripts; written && script->name; script++)
        written = write_file(folder, script->name, script->bytes, script->length);
    for (size_t i = 0; written && i < plot->data_count; i++) {
        char *name = text_format(DATA, i);
        written = write_file(folder, name, plot->data[i]->text, plot->data[i]->length);
        free(name);
    }
    return written;
}

/* The caller frees the command. */
static char *change_folder(const char *path)
{
    struct text_builder command;
    FILE *stream = text_begin(&command);
    fputs("cd \"", stream);
    for (const char *at = path; *at; at++)
        write_escaped(stream, *at);
    fputc('"', stream);
    return text_end(&command);
}

static void redirect(posix_spawn_file_actions_t *actions, int target, const char *path,
                     const char *name)
{
    char *file = text_format("%s/%s", path, name);
    posix_spawn_file_actions_addopen(actions, target, file, O_WRONLY | O_CREAT, 0600);
    free(file);
}

/* Gives 0 and the wait status, or an error number. Users' start-up files are left out, so pictures
 * are the same.
 *
 * Never fork here: libfabric's EFA provider aborts a process that does, even after MPI_Finalize.
 * posix_spawn copies no memory and runs no fork handlers. */
static int run_gnuplot(const char *path, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    redirect(&actions, STDOUT_FILENO, path, PICTURE);
    redirect(&actions, STDERR_FILENO, path, MESSAGES);
    char *enter = change_folder(path);
    char *words[] = {"gnuplot", "--default-settings", "-e", enter, COMMANDS, NULL};
    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    while (error == 0 && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    free(enter);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* gnuplot quotes the command at fault, and then gives the cause in its last line. */
static const char *last_line(struct picture *messages)
{
    while (messages->length > 0 && messages->bytes[messages->length - 1] == '\n')
        messages->bytes[--messages->length] = '\0';
    const char *before = strrchr(messages->bytes, '\n');
    return before ? before + 1 : messages->length ? messages->bytes : "it gave no reason";
}

static bool draw_in(const struct gnuplot *plot, const char *path, int folder,
                    struct picture *picture, struct problem *problem)
{
    if (!write_inputs(plot, folder))
        return FAIL(problem, STATUS_INCOMPLETE, "cannot prepare gnuplot's run: %s",
                    strerror(errno));
    int status = 0;
    int error = run_gnuplot(path, &status);
    if (error == ENOENT || error == EACCES)
        return REFUSE(problem, "pictures need gnuplot, which is not on the PATH; install "
                               "gnuplot-nox (Debian, Ubuntu) or gnuplot (RHEL, SUSE, conda-forge)");
    if (error != 0)
        return FAIL(problem, STATUS_INCOMPLETE, "cannot run gnuplot: %s", strerror(error));
    struct picture messages = read_file(folder, MESSAGES);
    *picture = read_file(folder, PICTURE);
    bool drawn = status == 0 && picture->length > 0;
    if (!drawn)
        problem_set(problem, STATUS_INCOMPLETE, "gnuplot failed: %s", last_line(&messages));
    free(messages.bytes);
    if (!drawn) {
        free(picture->bytes);
        *picture = (struct picture){0};
    }
    return drawn;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

static bool draw(const struct gnuplot *plot, struct picture *picture, struct problem *problem)
{
    const char *parent = getenv("TMPDIR");
    char *path = text_format("%s/pipesweep-XXXXXX", parent && *parent ? parent : "/tmp");
    bool drawn = false;
    if (mkdtemp(path)) {
        int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        drawn = draw_in(plot, path, folder, picture, problem);
        if (folder >= 0)
            close(folder);
        nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    } else {
        problem_set(problem, STATUS_INCOMPLETE, "cannot make the folder \"%s\" (set TMPDIR): %s",
                    path, strerror(errno));
    }
    free(path);
    return drawn;
}

bool gnuplot_draw(struct gnuplot *plot, const char *script, struct picture *picture,
                  struct problem *problem)
{
    *picture = (struct picture){0};
    fprintf(plot->commands.stream, "call '%s'\n", script);
    text_end(&plot->commands);
    for (size_t i = 0; i < plot->data_count; i++)
        text_end(plot->data[i]);
    bool drawn = draw(plot, picture, problem);
    for (size_t i = 0; i < plot->data_count; i++) {
        free(plot->data[i]->text);
        free(plot->data[i]);
    }
    free(plot->data);
    free(plot->commands.text);
    return drawn;
}

bool picture_save(const struct picture *picture, const char *path, struct problem *problem)
{
    struct output output;
    if (!output_open(&output, path ? path : "-", problem))
        return false;
    fwrite(picture->bytes, 1, picture->length, output.stream);
    return output_commit(&output, problem);
}
