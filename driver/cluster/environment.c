#include "cluster/environment.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/names.h"

static const char *const tuning_prefixes[] = {
    "MPICH_", "MPIR_CVAR_", "MPIR_PARAM_", "MV2_",  "MVP_", "I_MPI_", "OMPI_MCA_", "UCX_",
    "UCC_",   "FI_",        "PSM2_",       "PSM3_", "PSP_", "HCOLL_", NULL,
};

/* What launchers tell their ranks. Open MPI's job key and daemon addresses are among it. */
static const char *const launcher_prefixes[] = {
    "OMPI_MCA_orte_",
    "OMPI_MCA_PREFIXES",
    "OMPI_MCA_plm",
    "OMPI_MCA_mca_base_env_list",
    "OMPI_MCA_ess",
    "OMPI_MCA_pmix",
    "OMPI_MCA_prte",
    "OMPI_MCA_initial_",
    "OMPI_MCA_shmem_RUNTIME",
    "OMPI_MCA_num_procs",
    "OMPI_MCA_cpu_type",
    "I_MPI_HYDRA_",
    "I_MPI_INFO_",
    "MV2_COMM_WORLD_",
    "MPIR_CVAR_CH3_INTERFACE_HOSTNAME",
    NULL,
};

/* Looked for in names and values alike, in any letter case. */
static const char *const secret_words[] = {
    "key",     "token",   "secret", "passw",        "passphrase", "_pass",   "_pw",  "_psk",
    "login",   "cred",    "auth",   "cookie",       "uuid",       "_uri",    "_vni", "job",
    "session", "license", "://",    "precondition", "bearer",     "sshpass", NULL,
};

/* These only look like the above if the value is a small number or a switch: an InfiniBand
 * partition key, settings for remote memory keys, flow control. */
static const char *const number_words[] = {"_pkey", "_rkey", "credit", NULL};
static const char *const switches[] = {"auto", "y", "n", "yes", "no", "on", "off", NULL};

/* In the placement of ranks, an equals sign starts no further variable. */
static const char *const placement_words[] = {":pe=", "map=", "grain=", "shift=", "offset=", NULL};

/* As patterns for NAME=value: command lines and further variables, which can hold anything. */
static const char *const free_texts[] = {
    "*=*=*",   "*=*[[:cntrl:]]*", "*=*[!,;0-9] *", "*=* [-/]*",     "*=[-/]* *",  "*=*[\"'`$|&<>]*",
    "*=*:*@*", "*agent*=* *",     "*cmd*=* *",     "*command*=* *", "*exec*=* *", "*args*=* *",
    NULL,
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static bool is_small_setting(const char *value)
{
    for (const char *const *word = switches; *word; word++)
        if (strcasecmp(value, *word) == 0)
            return true;
    char *unit;
    unsigned long number = strtoul(value, &unit, 0);
    return unit > value && number <= 0xffff && !unit[strspn(unit, "kKmMgGbB")];
}

static void blank_out(char *text, const char *const *words)
{
    for (; *words; words++)
        for (char *at = strcasestr(text, *words); at; at = strcasestr(at, *words))
            memset(at, '_', strlen(*words));
}

static bool looks_secret(const char *variable)
{
    for (const char *const *word = secret_words; *word; word++)
        if (strcasestr(variable, *word))
            return true;
    for (const char *const *pattern = free_texts; *pattern; pattern++)
        if (fnmatch(*pattern, variable, FNM_CASEFOLD) == 0)
            return true;
    /* Sizes and masks aside, no setting is a long run of hexadecimal digits, but many keys are. */
    for (const char *at = variable; *at; at++) {
        size_t run = strspn(at, "0123456789abcdefABCDEF");
        if (run >= 16 && strspn(at, "0123456789") < run && strspn(at, "0fF") < run)
            return true;
    }
    return false;
}

static bool could_be_secret(const char *variable)
{
    char *copy = text_copy(variable);
    char *value = copy + strcspn(copy, "=") + 1;
    if (is_small_setting(value))
        blank_out(copy, number_words);
    if (fnmatch("*_PIN*=*", copy, 0) == 0 || fnmatch("*_rmaps_*=*", copy, 0) == 0)
        blank_out(value, placement_words);
    bool secret = looks_secret(copy);
    free(copy);
    return secret;
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

void environment_record(char *const *variables, struct notes *notes)
{
    struct names kept = {0};
    for (; *variables; variables++)
        if (starts_with_any(*variables, tuning_prefixes) && strchr(*variables, '=') &&
            !starts_with_any(*variables, launcher_prefixes))
            names_add(&kept, *variables);
    if (kept.count > 1)
        qsort(kept.items, kept.count, sizeof *kept.items, compare_texts);
    for (size_t i = 0; i < kept.count; i++) {
        int length = (int)strcspn(kept.items[i], "=");
        char *key = text_format("env %.*s", length, kept.items[i]);
        notes_set(notes, key, "%s",
                  could_be_secret(kept.items[i]) ? NOTE_WITHHELD : kept.items[i] + length + 1);
        free(key);
    }
    names_free(&kept);
}
