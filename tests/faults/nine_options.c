/* The list of modules for a program whose only module has one option too many. */
#include "modules/module.h"

static const struct module_option options[MODULE_OPTIONS_MAX + 2] = {
    {"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}, {"g"}, {"h"}, {"ninth"},
};
static const struct module wordy = {.name = "wordy", .options = options};

const struct module *const all_modules[] = {&wordy, NULL};
