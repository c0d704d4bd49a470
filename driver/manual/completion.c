#include <stdlib.h>
#include <string.h>

#include "manual/manual.h"
#include "modules/module.h"

/* What may follow an option: files, its choices, or nothing that can be guessed. */
static void write_value_case(const struct option_spec *option)
{
    printf("        --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    if (option->type == OPTION_PATH || option->type == OPTION_LIST) {
        puts(") files=1 ;;");
        return;
    }
    struct names choices = names_split(option->argument, "|");
    char *words = names_join(&choices, " ");
    printf(") words='%s' ;;\n", choices.count > 1 ? words : "");
    free(words);
    names_free(&choices);
}

static void write_operands(const struct command *command)
{
    if (!command->operands || !strstr(command->operands, "MODULE")) {
        puts("files=1");
        return;
    }
    bool variants = strstr(command->operands, "VARIANT");
    fputs("words='", stdout);
    for (const struct module *const *module = all_modules; *module; module++) {
        printf(" %s", (*module)->name);
        for (size_t i = 0; variants && (*module)->variants[i].name; i++)
            printf(" %s:%s", (*module)->name, (*module)->variants[i].name);
        if (variants)
            printf(" %s:all", (*module)->name);
    }
    puts("'");
}

static void write_command(const struct command *command)
{
    struct option_table table = command_options(command);
    printf("    %s)\n        case ${COMP_WORDS[COMP_CWORD - 1]} in\n", command->name);
    for (size_t i = 0; i < table.count; i++)
        if (table.items[i].argument)
            write_value_case(&table.items[i]);
    fputs("        *) if [[ $typed == -* ]]; then\n            words='--help", stdout);
    for (size_t i = 0; i < table.count; i++)
        printf(" --%s", table.items[i].name);
    fputs("'\n        else\n            ", stdout);
    write_operands(command);
    puts("        fi ;;\n        esac ;;");
    free(table.items);
}

void write_completion(void)
{
    /* Bash breaks words at colons, so the word is cut from the line itself. */
    fputs("# shellcheck shell=bash\n_pipesweep() {\n"
          "    local typed=${COMP_LINE:0:COMP_POINT} words='' files=''\n"
          "    typed=${typed##* }\n"
          "    if ((COMP_CWORD == 1)); then\n        words='--help --version --srun-mpi",
          stdout);
    for (const struct command *const *command = all_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n    else case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = all_commands; *command; command++)
        write_command(*command);
    puts("    esac fi\n"
         "    if [[ $files ]]; then\n        compopt -o default 2>/dev/null\n        return\n    "
         "fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
         "    [[ $typed != *:* ]] || COMPREPLY=(\"${COMPREPLY[@]#*:}\")\n"
         "}\ncomplete -F _pipesweep pipesweep");
}
