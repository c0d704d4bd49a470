#include "cluster/launcher.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/names.h"
#include "modules/support/platform.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The step's task leads the terminal's session, and only an interactive shell gives each command
 * a process group of its own. An mpiexec that was typed there has set variables of its own. */
static bool typed_in_a_step(void)
{
    const char *task = getenv("SLURM_TASK_PID");
    return task && strtol(task, NULL, 10) == getsid(0) && getpgrp() != getsid(0) &&
           !getenv("OMPI_COMM_WORLD_RANK") && !getenv("MPI_LOCALRANKID");
}

void launcher_leave_interactive_step(void)
{
    static const char *const prefixes[] = {"SLURM_STEP", "SLURM_PROCID=", "PMI_", "PMIX_"};
    if (!typed_in_a_step())
        return;
    struct names names = {0};
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            if (starts_with(*variable, prefixes[i]))
                names_add(&names, *variable);
    for (size_t i = 0; i < names.count; i++) {
        names.items[i][strcspn(names.items[i], "=")] = '\0';
        unsetenv(names.items[i]);
    }
    names_free(&names);
}

struct launcher launcher_detect(void)
{
    /* Slurm comes last, since an mpiexec inside a job starts its own helpers with srun. A batch
     * script has SLURM_PROCID too, but only a step has SLURM_STEP_NUM_TASKS. */
    static const struct {
        const char *name, *rank, *ranks;
    } known[] = {
        {"Open MPI's mpiexec", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"MPICH's mpiexec, or another that speaks PMI,", "PMI_RANK", "PMI_SIZE"},
        {"Slurm's srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *rank = getenv(known[i].rank);
        const char *ranks = getenv(known[i].ranks);
        if (rank && ranks)
            return (struct launcher){known[i].name, strtol(rank, NULL, 10),
                                     strtol(ranks, NULL, 10)};
    }
    return (struct launcher){NULL, 0, 1};
}

/* What follows `key` in a file of /proc/PROCESS whose entries close with `end`, or NULL. The caller
 * frees it. */
static char *process_entry(long process, const char *file, const char *key, char end)
{
    char *path = text_format("/proc/%ld/%s", process, file);
    FILE *stream = fopen(path, "re");
    free(path);
    if (!stream)
        return NULL;
    char *entry = NULL;
    char *value = NULL;
    for (size_t room = 0; !value && getdelim(&entry, &room, end, stream) > 0;)
        if (starts_with(entry, key))
            value = text_copy(entry + strlen(key));
    free(entry);
    fclose(stream);
    return value;
}

/* -1 without the entry. */
static long process_number(long process, const char *file, const char *key, char end)
{
    char *text = process_entry(process, file, key, end);
    long number = text ? strtol(text, NULL, 10) : -1;
    free(text);
    return number;
}

/* Whether this user may look into the process, and it runs under the same host name. */
static bool on_this_host(long process)
{
    char *path = text_format("/proc/%ld/ns/uts", process);
    struct stat own, other;
    bool same = stat("/proc/self/ns/uts", &own) == 0 && stat(path, &other) == 0 &&
                own.st_ino == other.st_ino;
    free(path);
    return same;
}

/* The process that slurmstepd started, if this one descends from it. Else the oldest in sight. */
static long oldest_ancestor(void)
{
    for (long process = getpid();;) {
        long parent = process_number(process, "status", "PPid:", '\n');
        char *slurm = process_entry(parent, "comm", "slurmstepd", '\n');
        bool oldest = slurm || !on_this_host(parent);
        free(slurm);
        if (oldest)
            return process;
        process = parent;
    }
}

/* An mpiexec copies its own environment to the ranks of every host, so their SLURMD_NODENAME can be
 * the first node's. Only a task's, which slurmstepd wrote on this host, is to be believed. */
const char *launcher_node_name(void)
{
    static char name[256];
    if (!platform.real_hosts)
        return NULL;
    long task = oldest_ancestor();
    if (process_number(task, "environ", "SLURM_TASK_PID=", '\0') != task)
        return NULL;
    char *value = process_entry(task, "environ", "SLURMD_NODENAME=", '\0');
    snprintf(name, sizeof name, "%s", value ? value : "");
    free(value);
    return *name ? name : NULL;
}

/* Slurm's MPI plugins that can start a library. */
struct plugins {
    const char *best;
    const char *second; /* or NULL */
};

static int is_pmix(struct dl_phdr_info *library, size_t bytes, void *unused)
{
    (void)bytes;
    (void)unused;
    return strstr(library->dlpi_name, "/libpmix.so") != NULL;
}

static struct plugins plugins_for(const char *library)
{
    if (strstr(library, "CRAY MPICH"))
        return (struct plugins){"cray_shasta"};
    /* Before version 5 it could be built with Slurm's PMI-2 library. */
    if (starts_with(library, "Open MPI v"))
        return (struct plugins){
            "pmix", strtol(library + strlen("Open MPI v"), NULL, 10) < 5 ? "pmi2" : NULL};
    /* MPICH and its derivatives speak PMI, unless they were built with the PMIx library. */
    return (struct plugins){dl_iterate_phdr(is_pmix, NULL) ? "pmix" : "pmi2"};
}

const char *launcher_srun_mpi(const char *library, struct problem *problem)
{
    /* Older versions list them on standard error. */
    FILE *srun = popen("srun --mpi=list 2>&1", "re");
    char answer[2048] = {0};
    bool answered = srun && fread(answer, 1, sizeof answer - 1, srun) > 0;
    answered = srun && pclose(srun) == 0 && answered;
    struct plugins plugins = plugins_for(library);
    struct names words = names_split(answer, " \t\n");
    const char *plugin = names_find(&words, plugins.best) >= 0 ? plugins.best : plugins.second;
    bool offered = answered && plugin && names_find(&words, plugin) >= 0;
    names_free(&words);
    if (offered)
        return plugin;
    if (answered)
        problem_set(problem, STATUS_USAGE,
                    "%s needs srun --mpi=%s, which this Slurm lacks; use that MPI's mpiexec inside "
                    "a job",
                    library, plugins.best);
    else
        problem_set(problem, STATUS_USAGE, "srun --mpi=list failed: %.*s",
                    (int)strcspn(answer, "\n"), answer);
    return NULL;
}

void launcher_refuse(const char *library, struct problem *problem)
{
    struct launcher launcher = launcher_detect();
    problem_set(problem, STATUS_USAGE,
                "wrong launcher: %s started %ld processes, but each is a job of one rank. This "
                "program is built with %s; use that MPI's mpiexec, or srun --mpi=%s",
                launcher.name, launcher.ranks, library, plugins_for(library).best);
}
