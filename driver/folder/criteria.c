#include "folder/criteria.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/hostlist.h"
#include "folder/folder.h"

#define BLOCKING_MOST 1000
#define LISTED_HOSTS_MAX 262144

/* RATE, or HOSTS=RATE. */
static bool add_line_rate(struct criteria *criteria, const char *text, struct problem *problem)
{
    if (criteria->line_rate_count == LINE_RATES_MAX)
        return REFUSE(problem, "there are more than %d", LINE_RATES_MAX);
    struct line_rate *rate = APPEND(criteria->line_rates, criteria->line_rate_count);
    const char *sign = strrchr(text, '=');
    char *list = text_format("%.*s", sign ? (int)(sign - text) : 0, text);
    bool ok = hostlist_expand(list, LISTED_HOSTS_MAX, &rate->hosts, problem) &&
              parse_rate(sign ? sign + 1 : text, &rate->mb_per_s, problem) &&
              (rate->mb_per_s > 0 || REFUSE(problem, "%s is too small (it must be above 0)", text));
    free(list);
    for (const struct line_rate *other = criteria->line_rates; ok && other < rate; other++)
        if (rate->hosts.count == 0 && other->hosts.count == 0)
            return REFUSE(problem, "two are for all hosts; say which hosts have one of them, as in "
                                   "n[01-16]=200Gb/s");
    return ok;
}

/* Such as 2:1, 3:2 or 2, with a comma between levels. */
static bool parse_blocking(struct criteria *criteria, const char *text, struct problem *problem)
{
    for (const char *at = text; criteria->blocking_count < CUT_LEVELS; at++) {
        char *end;
        double ratio = strtod(at, &end);
        if (*end == ':')
            ratio /= strtod(end + 1, &end);
        if (!(ratio >= 1.0 / BLOCKING_MOST && ratio <= BLOCKING_MOST) || (*end && *end != ','))
            break;
        criteria->blocking[criteria->blocking_count++] = ratio;
        at = end;
        if (!*at)
            return true;
    }
    return REFUSE(problem,
                  "--blocking: \"%s\" is not a ratio such as 2:1, or one for each of up to %d "
                  "levels, such as 1:1,2:1",
                  text, CUT_LEVELS);
}

static bool read_settings(struct criteria *criteria, const struct criteria_options *given,
                          struct run *run, const struct tolerances *defaults,
                          struct problem *problem)
{
    criteria->tolerances = given->tolerances;
    tolerances_complete(&criteria->tolerances, &run->tolerances);
    tolerances_complete(&criteria->tolerances, defaults);
    run->tolerances = criteria->tolerances;
    if (criteria->tolerances.bandwidth >= 1 || criteria->tolerances.warning >= 1)
        return REFUSE(problem, "a tolerance on bandwidth must be under 100%%");

    if (given->line_rates.count > 0)
        names_free(&run->line_rates);
    for (size_t i = 0; i < given->line_rates.count; i++)
        sentence_add(&run->line_rates, "%s", given->line_rates.items[i]);
    for (size_t i = 0; i < run->line_rates.count; i++)
        if (!add_line_rate(criteria, run->line_rates.items[i], problem)) {
            problem_prefix(problem, "--line-rate");
            return false;
        }
    if (given->blocking) {
        free(run->blocking);
        run->blocking = text_copy(given->blocking);
    }
    return !run->blocking || parse_blocking(criteria, run->blocking, problem);
}

/* The file that the user gave, else the folder's copy, else NULL. The caller frees it. */
static char *choose(const char *given, bool kept, const char *folder, const char *name)
{
    return given ? text_copy(given) : kept && folder ? folder_file(folder, name) : NULL;
}

bool criteria_read(struct criteria *criteria, const struct criteria_options *given, struct run *run,
                   const char *folder, const struct tolerances *defaults, struct problem *problem)
{
    char *topology = choose(given->topology, run->has_topology, folder, TOPOLOGY_FILE);
    char *routes = choose(given->routes, run->has_routes, folder, ROUTES_FILE);
    if (!criteria->limits_file)
        criteria->limits_file = choose(given->limits, run->has_limits, folder, LIMITS_FILE);
    const char *limits = criteria->limits_file;
    run->format_1_limits &= !given->limits;
    char *baseline = choose(NULL, run->has_baseline && !given->baseline, folder, BASELINE_FILE);
    bool ok = read_settings(criteria, given, run, defaults, problem) &&
              (!topology || (given->topology ? topology_read : topology_read_copy)(
                                topology, &criteria->topology, problem)) &&
              (!routes || routes_read(routes, &criteria->topology, problem)) &&
              (!limits || (run->format_1_limits ? limits_read_format_1 : limits_read)(
                              limits, &criteria->limits, problem)) &&
              (!baseline || baselines_read(baseline, criteria->baselines, problem));
    free(topology);
    free(routes);
    free(baseline);
    return ok;
}

void criteria_free(struct criteria *criteria)
{
    for (size_t i = 0; i < criteria->line_rate_count; i++)
        names_free(&criteria->line_rates[i].hosts);
    free(criteria->line_rates);
    topology_free(&criteria->topology);
    limits_free(&criteria->limits);
    free(criteria->limits_file);
    for (int rail = 0; rail < RAIL_SLOTS; rail++)
        baseline_free(&criteria->baselines[rail]);
    *criteria = (struct criteria){0};
}

bool criteria_assign_rates(const struct criteria *criteria, const struct roster *hosts,
                           int **rate_of, struct problem *problem)
{
    int count = (int)criteria->line_rate_count;
    int general = count;
    for (int rate = 0; rate < count; rate++)
        general = criteria->line_rates[rate].hosts.count == 0 ? rate : general;
    *rate_of = allocate(hosts->names.count, sizeof **rate_of);
    for (size_t host = 0; host < hosts->names.count; host++)
        (*rate_of)[host] = general;
    for (int rate = 0; rate < count; rate++) {
        const struct names *listed = &criteria->line_rates[rate].hosts;
        for (size_t i = 0; i < listed->count; i++) {
            int host = roster_find(hosts, listed->items[i]);
            if (host >= 0 && (*rate_of)[host] != general && (*rate_of)[host] != rate)
                return REFUSE(problem, "--line-rate: \"%s\" is in two lists", listed->items[i]);
            if (host >= 0)
                (*rate_of)[host] = rate;
        }
    }
    return true;
}
