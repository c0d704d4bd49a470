/* A command of the program. Each is one file in this folder and one line in commands.c. */
#ifndef PIPESWEEP_COMMAND_H
#define PIPESWEEP_COMMAND_H

#include <stdio.h>

#include "cli/options.h"

struct command {
    const char *name;
    const char *summary;     /* one line */
    const char *operands;    /* for the usage line: "FILE..." */
    const char *description; /* paragraphs, separated by a newline; help wraps them */
    const char *examples;    /* one command a line; a line starting with # explains the next */
    bool launched;           /* runs under mpiexec or srun */
    const struct option_spec *options;
    /* Optional: appends options that are only known at run time. */
    void (*more_options)(struct option_table *table);
    size_t settings_bytes;
    /* Leaves the exit status in `problem`, with a text if there is something to say. */
    void (*run)(const void *settings, const struct invocation *invocation, struct problem *problem);
};

/* Every command, ending with NULL. */
extern const struct command *const all_commands[];

/* All of a command's options. The caller frees the items. */
struct option_table command_options(const struct command *command);

/* The parts that help, the man page and the docs share. The caller frees them. */
char *command_usage(const struct command *command);
char *option_synopsis(const struct option_spec *option);
char *option_help(const struct option_spec *option);
#define SRUN_MPI_HELP "prints the value of srun's --mpi option for this build."
#define EXIT_STATUS_HELP                                                                           \
    "0 done or passed, 1 failed or corrupt, 2 bad usage or input, 3 incomplete."

void help_write_overview(FILE *stream, const struct command *const *commands);
void help_write_command(FILE *stream, const struct command *command);
void help_write_option(FILE *stream, const struct option_spec *option);

/* Parses the command line, runs what it asks for, reports, and gives the exit status. */
enum status commands_run(int argc, char **argv);

#endif
