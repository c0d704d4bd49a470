/* pipesweep modules: what can be measured. */
#include "cli/command.h"
#include "cli/module_options.h"
#include "measure/method.h"

static void write_module(const struct module *module)
{
    printf("%s: %s\n", module->name, module->description);
    for (const struct module_variant *variant = module->variants; variant->name; variant++) {
        printf("  %-19s %s\n%22s[", variant->name, variant->description, "");
        for (int pattern = 0, count = 0; pattern < PATTERN_COUNT; pattern++)
            if (variant->flags & (1U << pattern))
                printf("%s%s", count++ ? ", " : "", patterns[pattern].name);
        puts("]");
    }
    for (const struct module_option *option = module->options; option && option->name; option++) {
        struct option_spec spec = module_option_spec(option);
        help_write_option(stdout, &spec);
    }
}

static void run(const void *settings, const struct invocation *invocation, struct problem *problem)
{
    (void)settings;
    const struct names *wanted = &invocation->operands;
    for (size_t i = 0; i < wanted->count; i++)
        if (!find_module(wanted->items[i], problem))
            return;
    for (const struct module *const *module = all_modules; *module; module++) {
        if (wanted->count == 0 || names_find(wanted, (*module)->name) >= 0) {
            write_module(*module);
            putchar('\n');
        }
    }
    puts("MODULE runs its first variant, MODULE:VARIANT one, and MODULE:all each.\n"
         "A variant's first pattern is its default.");
}

const struct command modules_command = {
    .name = "modules",
    .summary = "list the modules, their variants and their options",
    .operands = "[MODULE...]",
    .description = "Lists what `pipesweep sweep` can measure: each module with its variants, the "
                   "patterns that each variant has, and the module's options.",
    .examples = "pipesweep modules\n"
                "pipesweep modules mpi",
    .run = run,
};
