/* Modules and their options, as the command line knows them. */
#ifndef PIPESWEEP_MODULE_OPTIONS_H
#define PIPESWEEP_MODULE_OPTIONS_H

#include "cli/options.h"
#include "modules/module.h"

#define MODULE_OPTION_NAMES_MAX 64

const struct module *find_module(const char *name, struct problem *problem);

/* How one of a module's options is parsed and shown. It stores at offset 0. */
struct option_spec module_option_spec(const struct module_option *option);

/* The distinct names of all modules' options. Exits if there are more than the tables hold. */
struct names module_option_names(void);

/* Appends every module's options, so that help gives each meaning and default of a shared name.
 * They store what was typed, in the order of those names, in an array of texts at `offset` in the
 * settings. */
void module_options_append(struct option_table *table, size_t offset);

#endif
