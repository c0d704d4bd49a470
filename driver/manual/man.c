#include <stdlib.h>

#include "manual/manual.h"
#include "modules/module.h"

/* Writes and frees a line of text, with `at_newline` for each newline in it. */
static void write_text(char *text, const char *at_newline)
{
    fputs("\\&", stdout);
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            printf("%s\\&", at_newline);
        else
            printf(*at == '-' ? "\\-" : *at == '\\' ? "\\e" : *at == '\'' ? "\\(aq" : "%c", *at);
    }
    putchar('\n');
    free(text);
}

static void write_entry(char *term, char *text)
{
    puts(".TP\n.B");
    write_text(term, " ");
    write_text(text, " ");
}

static void write_command(const struct command *command)
{
    printf(".SH \"PIPESWEEP %s\"\n.B\n", command->name);
    write_text(command_usage(command), " ");
    puts(".PP");
    write_text(text_copy(command->description), "\n.PP\n");
    struct option_table table = command_options(command);
    for (size_t i = 0; i < table.count; i++) {
        if (table.items[i].heading) {
            puts(".SS");
            write_text(text_copy(table.items[i].heading), " ");
        }
        write_entry(option_synopsis(&table.items[i]), option_help(&table.items[i]));
    }
    free(table.items);
    puts(".SS Examples\n.nf");
    write_text(text_copy(command->examples), "\n");
    puts(".fi");
}

void write_man_page(void)
{
    puts(".TH PIPESWEEP 1 \"\" \"pipesweep " PIPESWEEP_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\npipesweep \\- measure a network, and tell whether a cluster is sound\n"
         ".SH SYNOPSIS\n.B pipesweep\n.I COMMAND\n.RI [ OPTION ...]\n"
         ".SH COMMANDS");
    for (const struct command *const *command = all_commands; *command; command++)
        write_entry(text_copy((*command)->name), text_copy((*command)->summary));
    write_entry(text_copy("--srun-mpi"), text_copy(SRUN_MPI_HELP));
    for (const struct command *const *command = all_commands; *command; command++)
        write_command(*command);

    puts(".SH MODULES");
    for (const struct module *const *module = all_modules; *module; module++) {
        puts(".SS");
        write_text(text_format("%s: %s", (*module)->name, (*module)->description), " ");
        for (const struct module_variant *variant = (*module)->variants; variant->name; variant++)
            write_entry(text_format("%s:%s", (*module)->name, variant->name),
                        text_copy(variant->description));
    }
    puts(".SH EXIT STATUS\n" EXIT_STATUS_HELP "\n.SH SEE ALSO\n.BR mpiexec (1),\n.BR gnuplot (1)");
}
