/* NetPIPE 3.7's switches, in terms of variants, patterns and buffer modes. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/sweep.h"

static bool stands_for(bool given, char letter, const char *option, const char *value,
                       const char **setting, struct problem *problem)
{
    if (!given)
        return true;
    if (*setting && strcmp(*setting, value) != 0)
        return REFUSE(problem, "-%c means --%s %s, which contradicts %s", letter, option, value,
                      *setting);
    *setting = value;
    return true;
}

static bool stands_for_module_option(bool given, char letter, const char *option, const char *value,
                                     struct sweep_settings *settings, struct problem *problem)
{
    struct names names = module_option_names();
    int slot = names_find(&names, option);
    names_free(&names);
    return stands_for(given, letter, option, value, &settings->module_options[slot], problem);
}

/* NULL if the switches choose none. */
static const char *chosen_variant(const struct netpipe_switches *on)
{
    if (on->get || on->no_fence)
        return !on->get ? "put-nofence" : on->no_fence ? "get-nofence" : "get-fence";
    if (on->burst || on->prepost)
        return on->burst ? "burst" : "prepost";
    return on->ssend ? "ssend" : on->anysource ? "anysource" : NULL;
}

/* The first module that has this variant; with NULL, the first of all. */
static const char *module_with(const char *variant)
{
    const char *first = all_modules[0]->name;
    for (const struct module *const *module = all_modules; variant && *module; module++)
        for (size_t i = 0; (*module)->variants[i].name; i++)
            if (strcmp((*module)->variants[i].name, variant) == 0)
                return (*module)->name;
    return first;
}

static bool add_operand(struct names *operands, const char *typed, const char *variant,
                        struct problem *problem)
{
    const char *colon = strchr(typed, ':');
    if (variant && colon && strcmp(colon + 1, variant) != 0)
        return REFUSE(problem, "NetPIPE's switches choose the variant %s, which contradicts %s",
                      variant, typed);
    char *operand = variant && !colon ? text_format("%s:%s", typed, variant) : text_copy(typed);
    names_add(operands, operand);
    free(operand);
    return true;
}

bool netpipe_translate(struct sweep_settings *settings, const struct names *typed,
                       struct names *operands, struct problem *problem)
{
    const struct netpipe_switches *on = &settings->netpipe;
    bool posted = on->burst || on->prepost;
    if ((on->get || on->no_fence) && (posted || on->ssend || on->anysource))
        return REFUSE(problem, "-g and -f are for one-sided transfers, and -a, -B, -S and -z for "
                               "two-sided ones");
    if (settings->format == FORMAT_NETPIPE && !settings->output)
        settings->output = "np.out";

    bool ok = stands_for(on->stream, 's', "pattern", "stream", &settings->patterns, problem) &&
              stands_for(on->bidir, '2', "pattern", "bidir", &settings->patterns, problem) &&
              stands_for(on->cold, 'I', "buffers", "cold", &settings->buffers, problem) &&
              stands_for_module_option(on->ssend && posted, 'S', "send-mode", "synchronous",
                                       settings, problem) &&
              stands_for_module_option(on->anysource && (posted || on->ssend), 'z', "source", "any",
                                       settings, problem);
    const char *variant = chosen_variant(on);
    if (typed->count == 0)
        return ok && add_operand(operands, module_with(variant), variant, problem);
    for (size_t i = 0; ok && i < typed->count; i++)
        ok = add_operand(operands, typed->items[i], variant, problem);
    return ok;
}
