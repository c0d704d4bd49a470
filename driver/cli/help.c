/* The text of --help, from the tables. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"

#define LINE_WIDTH 80
#define HELP_COLUMN 27

struct option_table command_options(const struct command *command)
{
    struct option_table table = {0};
    for (const struct option_spec *option = command->options; option && option->name; option++)
        *APPEND(table.items, table.count) = *option;
    if (command->more_options)
        command->more_options(&table);
    return table;
}

/* Writes `text` from column `indent`, where the cursor already is. */
static void write_wrapped(FILE *stream, const char *text, int indent)
{
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        column += fprintf(stream, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = fprintf(stream, "\n\n%*s", indent, "") - 2;
        text += *text != '\0';
    }
    fputc('\n', stream);
}

char *command_usage(const struct command *command)
{
    return text_format("%spipesweep %s%s%s%s", command->launched ? "mpiexec -n N " : "",
                       command->name, command->options ? " [OPTION...]" : "",
                       command->operands ? " " : "", command->operands ? command->operands : "");
}

char *option_synopsis(const struct option_spec *option)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return text_format("%s--%s%s%s", option->letter ? letter : "", option->name,
                       option->argument ? " " : "", option->argument ? option->argument : "");
}

char *option_help(const struct option_spec *option)
{
    return option->fallback ? text_format("%s (default: %s)", option->help, option->fallback)
                            : text_copy(option->help);
}

void help_write_option(FILE *stream, const struct option_spec *option)
{
    char *synopsis = option_synopsis(option);
    char *help = option_help(option);
    int column = fprintf(stream, "%*s%s", option->letter ? 2 : 6, "", synopsis);
    if (column >= HELP_COLUMN - 1) {
        fputc('\n', stream);
        column = 0;
    }
    fprintf(stream, "%*s", HELP_COLUMN - column, "");
    write_wrapped(stream, help, HELP_COLUMN);
    free(help);
    free(synopsis);
}

void help_write_command(FILE *stream, const struct command *command)
{
    struct option_table table = command_options(command);
    char *usage = command_usage(command);
    fprintf(stream, "Usage: %s\n\n", usage);
    free(usage);
    write_wrapped(stream, command->description, 0);
    for (size_t i = 0; i < table.count; i++) {
        if (i == 0 || table.items[i].heading)
            fprintf(stream, "\n%s:\n", table.items[i].heading ? table.items[i].heading : "Options");
        help_write_option(stream, &table.items[i]);
    }
    free(table.items);

    fputs("\nExamples:\n", stream);
    struct names lines = names_split(command->examples, "\n");
    for (size_t i = 0; i < lines.count; i++)
        fprintf(stream, "  %s\n", lines.items[i]);
    names_free(&lines);
}

void help_write_overview(FILE *stream, const struct command *const *commands)
{
    fputs("Usage: pipesweep COMMAND [OPTION...]\n\n"
          "Measures a network across message sizes, and tells whether a cluster is sound.\n\n"
          "Commands:\n",
          stream);
    for (; *commands; commands++)
        fprintf(stream, "  %-10s%s\n", (*commands)->name, (*commands)->summary);
    fputs("\nExamples:\n"
          "  mpiexec -n 2 pipesweep sweep mpi -o mpi.csv\n"
          "  pipesweep plot mpi.csv -o mpi.png\n\n"
          "`pipesweep COMMAND --help` explains a command; `pipesweep --version` names the MPI.\n"
          "`pipesweep --srun-mpi` " SRUN_MPI_HELP "\n"
          "Exit status: " EXIT_STATUS_HELP "\n",
          stream);
}
