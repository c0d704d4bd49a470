/* From a command line to a command, and from its problem to the user. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cluster/job.h"
#include "cluster/launcher.h"

extern const struct command sweep_command;
extern const struct command compare_command;
extern const struct command accept_command;
extern const struct command judge_command;
extern const struct command plot_command;
extern const struct command import_command;
extern const struct command modules_command;

const struct command *const all_commands[] = {
    &sweep_command, &accept_command, &judge_command,   &compare_command,
    &plot_command,  &import_command, &modules_command, NULL,
};

static const struct command *find_command(const char *name, struct problem *problem)
{
    struct names names = {0};
    for (const struct command *const *command = all_commands; *command; command++)
        names_add(&names, (*command)->name);
    int index;
    bool known = names_choose(&names, "command", name, &index, problem);
    names_free(&names);
    return known ? all_commands[index] : NULL;
}

static void run_command(const struct command *command, int argc, char **argv,
                        struct problem *problem)
{
    struct option_table table = command_options(command);
    struct invocation invocation = {.argc = argc, .argv = argv};
    void *settings = allocate(1, command->settings_bytes);
    if (!options_parse(&table, &invocation, settings, problem)) {
        if (command->launched)
            job_refuse(problem);
    } else if (!invocation.wants_help) {
        command->run(settings, &invocation, problem);
    } else if (launcher_detect().rank == 0) {
        help_write_command(stdout, command);
    }
    options_free(&table, &invocation, settings);
    free(settings);
    free(table.items);
}

/* `pipesweep help [COMMAND]` and the options that stand in for a command. */
static bool run_builtin(int argc, char **argv, struct problem *problem)
{
    bool version = strcmp(argv[1], "--version") == 0;
    if (!version && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return false;
    if (launcher_detect().rank != 0)
        return true;
    if (version) {
        printf("pipesweep %s\n%s\n", PIPESWEEP_VERSION, mpi_library().text);
    } else if (argc == 2) {
        help_write_overview(stdout, all_commands);
    } else {
        const struct command *command = find_command(argv[2], problem);
        if (command)
            help_write_command(stdout, command);
    }
    return true;
}

enum status commands_run(int argc, char **argv)
{
    struct problem problem = {0};
    if (argc < 2) {
        if (launcher_detect().rank == 0)
            help_write_overview(stderr, all_commands);
        problem.status = STATUS_USAGE;
        job_refuse(&problem);
    } else if (!run_builtin(argc, argv, &problem)) {
        const struct command *command = find_command(argv[1], &problem);
        if (command)
            run_command(command, argc, argv, &problem);
        else
            job_refuse(&problem);
    }
    if ((fflush(stdout) != 0 || ferror(stdout)) && problem.status == STATUS_DONE)
        problem_set(&problem, STATUS_INCOMPLETE, "cannot write the output: %s", strerror(errno));
    return problem_report(&problem);
}
