#include "cli/module_options.h"

#include <stdlib.h>

#include "base/memory.h"

const struct module *find_module(const char *name, struct problem *problem)
{
    struct names names = {0};
    for (const struct module *const *module = all_modules; *module; module++)
        names_add(&names, (*module)->name);
    int index;
    bool known = names_choose(&names, "module", name, &index, problem);
    names_free(&names);
    return known ? all_modules[index] : NULL;
}

struct option_spec module_option_spec(const struct module_option *option)
{
    static const struct {
        enum option_type type;
        const char *argument;
    } kinds[] = {
        [MODULE_OPTION_COUNT] = {OPTION_COUNT, "N"},
        [MODULE_OPTION_SIZE] = {OPTION_SIZE, "SIZE"},
        [MODULE_OPTION_CHOICE] = {OPTION_CHOICE, NULL},
        [MODULE_OPTION_TEXT] = {OPTION_TEXT, "NAME"},
    };
    return (struct option_spec){
        .name = option->name,
        .type = kinds[option->type].type,
        .argument = option->choices ? option->choices : kinds[option->type].argument,
        .help = option->description,
        .fallback = option->fallback,
        .minimum = option->minimum,
        .maximum = option->maximum,
        .letter = option->letter,
    };
}

/* The build makes the manual from these tables, so a module's author is the one who sees this. */
static void require_room(const struct module *module, const struct module_option *option,
                         size_t count, const char *limit, size_t most)
{
    if (count <= most)
        return;
    notify("module %s: no room for its option --%s; raise %s, which is %zu", module->name,
           option->name, limit, most);
    exit(STATUS_USAGE);
}

struct names module_option_names(void)
{
    struct names names = {0};
    for (const struct module *const *module = all_modules; *module; module++)
        for (const struct module_option *option = (*module)->options; option && option->name;
             option++) {
            if (names_find(&names, option->name) < 0)
                names_add(&names, option->name);
            require_room(*module, option, option - (*module)->options + 1, "MODULE_OPTIONS_MAX",
                         MODULE_OPTIONS_MAX);
            require_room(*module, option, names.count, "MODULE_OPTION_NAMES_MAX",
                         MODULE_OPTION_NAMES_MAX);
        }
    return names;
}

void module_options_append(struct option_table *table, size_t offset)
{
    struct names names = module_option_names();
    for (const struct module *const *module = all_modules; *module; module++) {
        const char *heading = (*module)->name;
        for (const struct module_option *option = (*module)->options; option && option->name;
             option++) {
            /* Kept as text, since it may be a list, and each module has its own default. */
            struct option_spec spec = module_option_spec(option);
            spec.type = OPTION_TEXT;
            spec.offset = offset + names_find(&names, option->name) * sizeof(char *);
            spec.shown_only = true;
            spec.heading = heading;
            *APPEND(table->items, table->count) = spec;
            heading = NULL;
        }
    }
    names_free(&names);
}
