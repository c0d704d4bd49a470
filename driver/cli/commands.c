/* From a command line to a command, and from its problem to the user. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
/* Whether Open MPI was built with Slurm's or Cray's PMI. A child asks, because the asking makes
 * Open MPI read its settings, which are not complete yet. */
static bool speaks_pmi(void)
{
    pid_t child = fork();
    if (child == 0) {
        int unused;
        MPI_T_init_thread(MPI_THREAD_SINGLE, &unused);
        _exit(MPI_T_cvar_get_index("pmix_s1_priority", &unused) == MPI_SUCCESS ||
              MPI_T_cvar_get_index("pmix_s2_priority", &unused) == MPI_SUCCESS ||
              MPI_T_cvar_get_index("pmix_cray_priority", &unused) == MPI_SUCCESS);
    }
    int status;
    return child < 0 || waitpid(child, &status, 0) != child || status != 0;
}

/* In a step that it cannot join, Open MPI before version 5 exits with 1, which is a failed verdict.
 * Without the variable it starts alone, as other MPIs do, and the wrong launch is noticed. */
static void survive_wrong_step(void)
{
    if (getenv("SLURM_STEP_ID") && !getenv("PMIX_RANK") && !speaks_pmi())
        unsetenv("SLURM_STEP_ID");
}
#else
static void survive_wrong_step(void)
{
}
#endif

static void run_command(const struct command *command, int argc, char **argv,
                        struct problem *problem)
{
    struct option_table table = command_options(command);
    struct invocation invocation = {.argc = argc, .argv = argv};
    void *settings = allocate(1, command->settings_bytes);
    if (command->launched)
        survive_wrong_step();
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
    bool srun_mpi = strcmp(argv[1], "--srun-mpi") == 0;
    if (!version && !srun_mpi && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return false;
    if (launcher_detect().rank != 0)
        return true;
    if (srun_mpi) {
        const char *plugin = launcher_srun_mpi(mpi_library().text, problem);
        if (plugin)
            puts(plugin);
    } else if (version) {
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
    launcher_leave_interactive_step();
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
