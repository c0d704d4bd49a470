/* From operands and options to the list of curves. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "cli/sweep.h"
#include "measure/pace.h"

#define SERIES_MAX 256
#define OFFSET_MAX (64 * KIB)
/* The watchdog sees no progress within a window, so that is also kept to a share of the timeout. */
#define LONGEST_WINDOW_S 5
#define WINDOWS_IN_TIMEOUT 4

/* What stays the same while the lists of one variant are multiplied out. */
struct planner {
    struct plan *plan;
    const struct sweep_settings *settings;
    const struct invocation *invocation;
    int ranks;         /* in the job, */
    int pairs;         /* and the pairs that they make */
    uint64_t *subsets; /* the numbers of ranks that each get a curve */
    size_t subset_count;
    bool may_skip;
    struct names option_names;
    bool used[MODULE_OPTION_NAMES_MAX];
    struct problem *problem;
};

static bool uses(const struct method *method, const struct module_option *option)
{
    return !option->variants || option->variants & (1U << method->variant);
}

/* "name=value ..." for the options that the variant uses, with or without those for tuning. */
static char *options_text(const struct method *method, bool with_tuning)
{
    struct names parts = {0};
    const struct module_option *options = method->module->options;
    for (size_t i = 0; options && options[i].name; i++) {
        if (!method->options[i].text || (options[i].tuning && !with_tuning))
            continue;
        char *part = text_format("%s=%s", options[i].name, method->options[i].text);
        names_add(&parts, part);
        free(part);
    }
    if (method->send_offset || method->receive_offset) {
        char *part = text_format("send-offset=%zu receive-offset=%zu", method->send_offset,
                                 method->receive_offset);
        names_add(&parts, part);
        free(part);
    }
    if (!residence_is_host(method->memory)) {
        char *name = residence_name(method->memory);
        sentence_add(&parts, OPTION_MEMORY "%s", name);
        free(name);
    }
    char *text = names_join(&parts, " ");
    names_free(&parts);
    return text;
}

static char *contest_of(const struct series *series)
{
    const struct method *method = &series->method;
    char *job = options_text(method, false);
    const char *kind = method->module->variants[method->variant].job;
    char *contest =
        text_format("%d %d %d %s %s %d %s", series->ranks, method->pattern, method->buffers,
                    method_pattern(method)->all_ranks ? method->module->name : "", kind ? kind : "",
                    method_has(method, MODULE_LOCAL) + 2 * method_has(method, MODULE_PARTIAL), job);
    free(job);
    return contest;
}

static bool choose_sizes(const struct planner *planner, const struct module *module,
                         struct sizes *sizes)
{
    const struct sweep_settings *settings = planner->settings;
    bool powers_only = settings->quick || module->default_sizes;
    bool perturbed = !powers_only || option_given(planner->invocation, "perturbation");
    struct ladder ladder = {powers_only, perturbed ? settings->perturbation : 0};
    bool bounded = settings->lower || settings->upper;
    if (bounded && settings->sizes)
        return REFUSE(planner->problem, "give either --sizes or --lower and --upper");
    const char *list = settings->sizes ? settings->sizes : module->default_sizes;
    if (list && !bounded) {
        bool ok = sizes_parse(sizes, ladder, list, planner->problem);
        if (!ok)
            problem_prefix(planner->problem, "--sizes");
        return ok;
    }
    uint64_t upper = settings->upper ? settings->upper : settings->quick ? 4 * MIB : 8 * MIB;
    sizes_add_rungs(sizes, ladder, settings->lower ? settings->lower : 1, upper);
    return sizes->count > 0 || REFUSE(planner->problem, "--lower is above --upper, which is %s",
                                      format_size(upper).text);
}

/* Sizes that become equal count once. */
static void round_sizes(const struct method *method, int ranks, struct sizes *sizes)
{
    size_t kept = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        size_t bytes = method_round(method, ranks, sizes->bytes[i]);
        if (kept == 0 || bytes > sizes->bytes[kept - 1])
            sizes->bytes[kept++] = bytes;
    }
    sizes->count = kept;
}

static bool is_planned(const struct plan *plan, const struct series *series)
{
    const struct method *method = &series->method;
    for (size_t i = 0; i < plan->count; i++) {
        const struct method *other = &plan->series[i].method;
        if (other->module == method->module && other->variant == method->variant &&
            other->pattern == method->pattern && other->buffers == method->buffers &&
            plan->series[i].ranks == series->ranks &&
            strcmp(plan->series[i].options, series->options) == 0)
            return true;
    }
    return false;
}

static void series_free(struct series *series)
{
    free(series->sizes.bytes);
    free(series->options);
    free(series->contest);
}

/* Under `:all`, what makes no sense is skipped with the reason. */
static bool refuse_or_skip(struct planner *planner, const struct method *method,
                           struct problem *reason)
{
    problem_prefix(reason, "%s:%s", method->module->name,
                   method->module->variants[method->variant].name);
    if (!planner->may_skip)
        *planner->problem = *reason;
    else if (names_find(&planner->plan->skipped, reason->text) < 0)
        names_add(&planner->plan->skipped, reason->text);
    return planner->may_skip;
}

/* Says who takes part, of `ranks`. */
static void seat(const struct planner *planner, struct series *series, int ranks)
{
    bool all = method_pattern(&series->method)->all_ranks;
    bool paired = method_is_paired(&series->method);
    series->copies = all ? 1 : MAX(MIN(ranks / 2, planner->pairs), 1);
    series->ranks = all ? ranks : (paired ? 2 : 1) * series->copies;
    if (planner->settings->ranks && paired && series->ranks < ranks)
        sentence_add(&planner->plan->remarks, "--ranks %d: only %d of them make pairs", ranks,
                     series->ranks);
}

static bool add_series(struct planner *planner, const struct method *method, int ranks)
{
    struct plan *plan = planner->plan;
    struct series series = {.method = *method, .options = options_text(method, true)};
    seat(planner, &series, ranks);
    series.contest = contest_of(&series);
    bool ok = choose_sizes(planner, method->module, &series.sizes);
    struct problem reason;
    if (ok) {
        round_sizes(method, ranks, &series.sizes);
        series.method.max_bytes = series.sizes.bytes[series.sizes.count - 1];
    }
    if (ok && !method_makes_sense(&series.method, ranks, &reason)) {
        if (ranks < planner->ranks)
            problem_prefix(&reason, "with --ranks %d", ranks);
        ok = refuse_or_skip(planner, method, &reason);
    } else if (ok && !is_planned(plan, &series)) {
        ok = plan->count < SERIES_MAX ||
             REFUSE(planner->problem, "these lists make more than %d curves", SERIES_MAX);
        if (ok) {
            *APPEND(plan->series, plan->count) = series;
            return true;
        }
    }
    series_free(&series);
    return ok;
}

static bool add_rank_counts(struct planner *planner, const struct method *method)
{
    bool ok = true;
    for (size_t i = 0; ok && i < planner->subset_count; i++)
        ok = add_series(planner, method, (int)planner->subsets[i]);
    return ok;
}

/* The value's text is spelled one way however it was typed, so that equal curves match. */
static bool read_value(struct planner *planner, const struct module_option *option,
                       const char *text, struct module_value *value)
{
    struct option_spec spec = module_option_spec(option);
    union {
        uint64_t number;
        int choice;
        const char *text;
    } field = {0};
    if (!option_store(&spec, text, &field, planner->problem))
        return false;
    value->number = spec.type == OPTION_CHOICE ? (uint64_t)field.choice
                    : spec.type == OPTION_TEXT ? 0
                                               : field.number;
    struct label number = format_size(value->number);
    if (spec.type == OPTION_COUNT)
        snprintf(number.text, sizeof number.text, "%" PRIu64, value->number);
    struct names *texts = &planner->plan->texts;
    names_add(texts, spec.type == OPTION_COUNT || spec.type == OPTION_SIZE ? number.text : text);
    value->text = texts->items[texts->count - 1];
    return true;
}

/* A series for every combination of the values of the module's options from `index` on. */
static bool add_options(struct planner *planner, struct method method, size_t index)
{
    const struct module_option *options = method.module->options;
    if (!options || !options[index].name)
        return add_rank_counts(planner, &method);
    const struct module_option *option = &options[index];
    int slot = names_find(&planner->option_names, option->name);
    const char *typed = planner->settings->module_options[slot];
    const char *list = typed ? typed : option->fallback;
    /* --adapter also steers a module that opens its own sockets. */
    if (!list && strcmp(option->name, "interface") == 0)
        list = planner->settings->interface;
    if (!uses(&method, option) || !list)
        return add_options(planner, method, index + 1);

    planner->used[slot] = true;
    struct names values = names_split(list, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < values.count; i++)
        ok = read_value(planner, option, values.items[i], &method.options[index]) &&
             add_options(planner, method, index + 1);
    names_free(&values);
    return ok;
}

/* The choices in a list, as a bit each; 0 without a list. */
static bool read_choices(const char *name, const char *choices, const char *list, unsigned *chosen,
                         struct problem *problem)
{
    *chosen = 0;
    if (!list)
        return true;
    struct option_spec spec = {.name = name, .type = OPTION_CHOICE, .argument = choices};
    struct names items = names_split(list, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        int index = 0;
        ok = option_store(&spec, items.items[i], &index, problem);
        *chosen |= ok ? 1U << index : 0;
    }
    names_free(&items);
    return ok;
}

static bool add_variant(struct planner *planner, struct method method)
{
    unsigned wanted;
    unsigned buffers;
    if (!read_choices("pattern", PATTERN_CHOICES, planner->settings->patterns, &wanted,
                      planner->problem) ||
        !read_choices("buffers", BUFFERS_CHOICES, planner->settings->buffers, &buffers,
                      planner->problem))
        return false;
    if (!wanted)
        wanted = 1U << default_pattern(&method);
    for (method.pattern = 0; method.pattern < PATTERN_COUNT; method.pattern++) {
        unsigned modes = buffers ? buffers : 1U << default_buffers(method.pattern);
        for (method.buffers = 0; method.buffers <= BUFFERS_COLD; method.buffers++)
            if ((wanted >> method.pattern) & (modes >> method.buffers) & 1 &&
                !add_options(planner, method, 0))
                return false;
    }
    return true;
}

static bool add_everything(struct planner *planner, struct method method)
{
    bool ok = true;
    planner->may_skip = true;
    for (const struct module *const *module = all_modules; *module; module++) {
        method.module = *module;
        for (method.variant = 0; ok && (*module)->variants[method.variant].name; method.variant++)
            if (method.variant == default_variant(method) ||
                method_has(&method, method.overlap ? MODULE_NONBLOCKING : MODULE_MAIN))
                ok = add_variant(planner, method);
    }
    return ok;
}

static bool add_operand(struct planner *planner, struct method method, const char *operand)
{
    if (strcmp(operand, "all") == 0)
        return add_everything(planner, method);
    char *variant = text_copy(operand);
    char *name = strsep(&variant, ":");
    struct names variants = {0};
    method.module = find_module(name, planner->problem);
    bool ok = method.module != NULL;
    for (size_t i = 0; ok && method.module->variants[i].name; i++)
        names_add(&variants, method.module->variants[i].name);
    int all = (int)variants.count;
    names_add(&variants, "all");
    int chosen = ok ? default_variant(method) : 0;
    ok = ok && (!variant || names_choose(&variants, "variant", variant, &chosen, planner->problem));
    planner->may_skip = chosen == all;
    for (method.variant = 0; ok && method.variant < all; method.variant++)
        if (chosen == all || chosen == method.variant)
            ok = add_variant(planner, method);
    names_free(&variants);
    free(name);
    return ok;
}

static bool read_offsets(const char *list, struct method *method, struct problem *problem)
{
    struct option_spec spec = {.name = "offset", .type = OPTION_SIZE, .maximum = OFFSET_MAX};
    struct names items = names_split(list, ",");
    uint64_t send = 0;
    uint64_t receive = 0;
    bool ok = (items.count <= 2 || REFUSE(problem, "--offset: give one offset or two")) &&
              option_store(&spec, items.items[0], &send, problem) &&
              option_store(&spec, items.items[items.count - 1], &receive, problem);
    method->send_offset = send;
    method->receive_offset = receive;
    names_free(&items);
    return ok;
}

static bool read_rank_counts(struct planner *planner)
{
    if (!planner->settings->ranks) {
        *APPEND(planner->subsets, planner->subset_count) = planner->ranks;
        return true;
    }
    struct option_spec spec = {.name = "ranks", .type = OPTION_COUNT, .minimum = 1};
    struct names items = names_split(planner->settings->ranks, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        uint64_t *count = APPEND(planner->subsets, planner->subset_count);
        ok = option_store(&spec, items.items[i], count, planner->problem) &&
             (*count <= (uint64_t)planner->ranks ||
              REFUSE(planner->problem, "--ranks: %" PRIu64 " is more than the %d that were started",
                     *count, planner->ranks));
    }
    names_free(&items);
    return ok;
}

/* An option that changes nothing is a mistake, and the user should hear of it. */
static bool all_options_matter(const struct planner *planner)
{
    for (size_t i = 0; i < planner->option_names.count; i++)
        if (!planner->used[i] && planner->settings->module_options[i])
            return REFUSE(planner->problem,
                          "--%s is not an option of these variants (see pipesweep modules)",
                          planner->option_names.items[i]);
    bool windowed = false;
    for (size_t i = 0; i < planner->plan->count; i++)
        windowed |= method_pattern(&planner->plan->series[i].method)->windowed;
    if (!windowed && (option_given(planner->invocation, "window") ||
                      option_given(planner->invocation, "window-bytes")))
        return REFUSE(planner->problem,
                      "--window and --window-bytes need --pattern stream or bidir");
    return true;
}

bool plan_create(struct plan *plan, const struct sweep_settings *settings,
                 const struct names *operands, const struct invocation *invocation, int ranks,
                 int pairs, struct problem *problem)
{
    *plan = (struct plan){0};
    struct planner planner = {
        .plan = plan,
        .settings = settings,
        .invocation = invocation,
        .ranks = ranks,
        .pairs = pairs,
        .option_names = module_option_names(),
        .problem = problem,
    };
    uint64_t repeats = settings->sampling.repeats;
    struct method common = {
        .seed = settings->sampling.seed,
        .overlap = settings->overlap,
        .window = settings->overlap && !option_given(invocation, "window") ? 1 : settings->window,
        .window_bytes = settings->window_bytes,
        .longest_window_s = option_given(invocation, "window-bytes")
                                ? 0
                                : fmin(LONGEST_WINDOW_S, settings->timeout_s / WINDOWS_IN_TIMEOUT),
        .burst = repeats ? repeats + most_warm_operations(repeats) : 0,
    };
    bool ok = read_offsets(settings->offsets, &common, problem) && read_rank_counts(&planner);
    struct names memories = names_split(settings->memory, ",");
    for (size_t i = 0; ok && i < operands->count; i++)
        for (size_t j = 0; ok && j < memories.count; j++)
            ok = residence_parse(memories.items[j], &common.memory, problem) &&
                 add_operand(&planner, common, operands->items[i]);
    names_free(&memories);
    if (ok && plan->count == 0)
        ok = REFUSE(problem, "nothing is left to measure: %s", plan->skipped.items[0]);
    ok = ok && all_options_matter(&planner);
    names_free(&planner.option_names);
    free(planner.subsets);
    return ok;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        series_free(&plan->series[i]);
    free(plan->series);
    names_free(&plan->texts);
    names_free(&plan->skipped);
    names_free(&plan->remarks);
}
