#include "measure/method.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/names.h"
#include "cluster/job.h"
#include "modules/support/platform.h"

const char *buffers_name(enum buffers buffers)
{
    static const char *const names[] = {"bounce", "reuse", "cold"};
    return names[buffers];
}

bool method_has(const struct method *method, enum module_flag flag)
{
    return method->module->variants[method->variant].flags & flag;
}

static bool can_overlap(const struct method *method, enum pattern pattern)
{
    return patterns[pattern].windowed || method_has(method, MODULE_NONBLOCKING);
}

enum pattern default_pattern(const struct method *method)
{
    for (int pattern = 0; method->overlap && pattern < PATTERN_COUNT; pattern++)
        if (method_has(method, 1 << pattern) && can_overlap(method, pattern))
            return pattern;
    return (enum pattern)(ffs((int)method->module->variants[method->variant].flags) - 1);
}

int default_variant(struct method method)
{
    for (method.variant = 0; method.module->variants[method.variant].name; method.variant++)
        if ((residence_is_host(method.memory) || method_has(&method, MODULE_ANY_MEMORY)) &&
            (!method.overlap || can_overlap(&method, default_pattern(&method))))
            return method.variant;
    return 0;
}

enum buffers default_buffers(enum pattern pattern)
{
    return patterns[pattern].round_trip ? BUFFERS_BOUNCE : BUFFERS_REUSE;
}

struct module_config method_config(const struct method *method, int ranks)
{
    struct module_config config = {
        .variant = method->variant,
        .pattern = method->pattern,
        .max_bytes = method->max_bytes,
        .ranks = ranks,
        .seed = method->seed,
    };
    int device = MAX(method->memory.kinds[0], method->memory.kinds[1]);
    config.device_copy = device == MEMORY_HOST ? NULL : memory_kinds[device]->copy;
    memcpy(config.options, method->options, sizeof config.options);
    return config;
}

static bool refuse_pattern(const struct method *method, struct problem *problem)
{
    struct names own = {0};
    for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
        if (method_has(method, 1 << pattern))
            names_add(&own, patterns[pattern].name);
    char *list = names_join(&own, ", ");
    problem_set(problem, STATUS_USAGE, "it has no %s pattern, only %s (%s)",
                patterns[method->pattern].name, list,
                method->module->variants[method->variant].description);
    free(list);
    names_free(&own);
    return false;
}

static bool suits_memory(const struct method *method, struct problem *problem)
{
    if (residence_is_host(method->memory))
        return true;
    if (!method_has(method, MODULE_ANY_MEMORY))
        return REFUSE(problem,
                      "it handles the bytes itself, so its buffers must be in host memory");
    if (method->buffers == BUFFERS_COLD)
        return REFUSE(problem,
                      "--buffers cold is sized for the CPU's cache, and so needs host memory");
    return !method_pattern(method)->all_ranks ||
           method->memory.kinds[0] == method->memory.kinds[1] ||
           REFUSE(problem, "it has no two ends, so give one kind of --memory for all ranks");
}

bool method_makes_sense(const struct method *method, int ranks, struct problem *problem)
{
    if (!method_has(method, 1 << method->pattern))
        return refuse_pattern(method, problem);
    if (method->buffers == BUFFERS_BOUNCE && !pattern_has_reply(method_pattern(method)))
        return REFUSE(problem, "the %s pattern has no reply to bounce; use --buffers reuse or cold",
                      patterns[method->pattern].name);
    if (!suits_memory(method, problem))
        return false;
    if (method->overlap && !can_overlap(method, method->pattern))
        return REFUSE(problem,
                      "--overlap needs an operation that returns before it is done, such as "
                      "collective:iallreduce, or mpi with --pattern stream or bidir");
    if (method->overlap && !platform.real_hosts)
        return REFUSE(problem, "--overlap needs real hosts; a simulation leaves computation out");
    if (!platform.real_hosts && method_has(method, MODULE_REAL))
        return REFUSE(problem, "it needs real hosts; a simulation has only MPI's messages");
    if (ranks < 2 && !method_has(method, MODULE_LOCAL | MODULE_ALONE))
        return REFUSE(problem, "it needs at least two ranks, such as mpiexec -n 2 starts");
    if (method_has(method, MODULE_BURST) && method->burst > BURST_MAX)
        return REFUSE(problem, "it posts a receive for every repeat; lower --repeats to %d",
                      BURST_MAX / 2);

    struct module_config config = method_config(method, ranks);
    const char *reason = method->module->Refuse ? method->module->Refuse(&config) : NULL;
    return !reason || REFUSE(problem, "%s", reason);
}

size_t method_round(const struct method *method, int ranks, size_t bytes)
{
    struct module_config config = method_config(method, ranks);
    return method->module->Round ? method->module->Round(&config, bytes) : bytes;
}

size_t method_window(const struct method *method, size_t bytes)
{
    if (!method_pattern(method)->windowed)
        return 1;
    return MIN(method->window, MAX(2, method->window_bytes / MAX(bytes, 1)));
}
