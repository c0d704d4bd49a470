#include <stdlib.h>

#include "manual/manual.h"

/* Writes and frees a text, in which a bar would end the cell. */
static void write_cell(char *text)
{
    for (const char *at = text; *at; at++)
        printf("%s%c", *at == '|' ? "\\" : "", *at);
    free(text);
}

static void write_command(const struct command *command)
{
    char *usage = command_usage(command);
    printf("\n## %s\n\n    %s\n", command->name, usage);
    free(usage);
    struct names paragraphs = names_split(command->description, "\n");
    for (size_t i = 0; i < paragraphs.count; i++)
        printf("\n%s\n", paragraphs.items[i]);
    names_free(&paragraphs);
    printf("\n```sh\n%s\n```\n", command->examples);

    struct option_table table = command_options(command);
    for (size_t i = 0; i < table.count; i++) {
        if (i == 0 || table.items[i].heading)
            printf("\n| %s | |\n|---|---|\n",
                   table.items[i].heading ? table.items[i].heading : "Options");
        fputs("| `", stdout);
        write_cell(option_synopsis(&table.items[i]));
        fputs("` | ", stdout);
        write_cell(option_help(&table.items[i]));
        puts(" |");
    }
    free(table.items);
}

void write_markdown(void)
{
    puts("<!-- From the option tables: build/mpich/driver/manual/manual markdown > docs/options.md "
         "-->\n# Commands and options\n\n"
         "`pipesweep COMMAND --help` and `man pipesweep` say the same. Options cannot be "
         "abbreviated.\n\n`pipesweep --srun-mpi` " SRUN_MPI_HELP
         "\n\nExit status: " EXIT_STATUS_HELP);
    for (const struct command *const *command = all_commands; *command; command++)
        write_command(*command);
}
