/* Whether a folder holds the same measurements and criteria as those at hand. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/thresholds.h"
#include "folder/folder.h"

/* Closes `wanted`, which may be NULL. */
static bool holds(const char *folder, const char *name, FILE *wanted)
{
    char *path = folder_file(folder, name);
    FILE *streams[] = {fopen(path, "re"), wanted};
    bool same = streams[0] && streams[1];
    for (size_t length = 1; same && length > 0;) {
        char blocks[2][1 << 14];
        length = fread(blocks[0], 1, sizeof *blocks, streams[0]);
        same = fread(blocks[1], 1, sizeof *blocks, streams[1]) == length &&
               memcmp(blocks[0], blocks[1], length) == 0;
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i])
            fclose(streams[i]);
    free(path);
    return same;
}

bool folder_holds_file(const char *folder, const char *name, const char *path)
{
    return holds(folder, name, fopen(path, "re"));
}

static bool holds_text(const char *folder, const char *name, char *text)
{
    return holds(folder, name, fmemopen(text, strlen(text), "r"));
}

static bool holds_baseline(const char *folder, const struct baseline *baselines)
{
    struct text_builder builder;
    baselines_write(text_begin(&builder), baselines);
    char *text = text_end(&builder);
    bool same = holds_text(folder, BASELINE_FILE, text);
    free(text);
    return same;
}

static bool is_same(double first, double second)
{
    return fabs(first - second) <= ROUNDING * first;
}

static bool has_line_rate(const struct criteria *criteria, const struct line_rate *wanted)
{
    for (size_t i = 0; i < criteria->line_rate_count; i++) {
        const struct line_rate *rate = &criteria->line_rates[i];
        bool same =
            is_same(rate->mb_per_s, wanted->mb_per_s) && rate->hosts.count == wanted->hosts.count;
        for (size_t host = 0; same && host < rate->hosts.count; host++)
            same = strcmp(rate->hosts.items[host], wanted->hosts.items[host]) == 0;
        if (same)
            return true;
    }
    return false;
}

static void compare_settings(const struct run *run, const struct criteria *kept,
                             const struct criteria *now, struct names *differences)
{
    bool same = kept->line_rate_count == now->line_rate_count;
    for (size_t i = 0; same && i < kept->line_rate_count; i++)
        same = has_line_rate(now, &kept->line_rates[i]);
    for (size_t i = 0; !same && i < run->line_rates.count; i++)
        sentence_add(differences, "--line-rate %s", run->line_rates.items[i]);
    if (!same && run->line_rates.count == 0)
        names_add(differences, "no --line-rate");

    same = true;
    for (int level = 0; level < CUT_LEVELS; level++)
        same &= is_same(kept->blocking[level], now->blocking[level]);
    if (!same && run->blocking)
        sentence_add(differences, "--blocking %s", run->blocking);
    else if (!same)
        names_add(differences, "no --blocking");

    const struct {
        const char *option;
        double kept, now;
    } shares[] = {
        {"tolerance", kept->tolerances.bandwidth, now->tolerances.bandwidth},
        {"warning", kept->tolerances.warning, now->tolerances.warning},
        {"latency-tolerance", kept->tolerances.latency, now->tolerances.latency},
        {"line-share", kept->tolerances.line_share, now->tolerances.line_share},
    };
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        if (!is_same(shares[i].kept, shares[i].now))
            sentence_add(differences, "--%s %.9g%%", shares[i].option, 100 * shares[i].kept);
}

static void compare_files(const char *folder, const struct run *run, const struct criteria *now,
                          const struct criteria_options *given, struct names *differences)
{
    const struct {
        const char *option;
        bool kept, now, same;
    } files[] = {
        {"limits", run->has_limits, now->limits_file,
         now->limits_file && folder_holds_file(folder, LIMITS_FILE, now->limits_file)},
        {"baseline", run->has_baseline, baselines_count(now->baselines) > 0,
         !given->baseline || holds_baseline(folder, now->baselines)},
        {"topology", run->has_topology, now->topology.text,
         !given->topology || holds_text(folder, TOPOLOGY_FILE, now->topology.text)},
        {"routes", run->has_routes, now->topology.routed,
         !given->routes || folder_holds_file(folder, ROUTES_FILE, given->routes)},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i].kept != files[i].now || (files[i].kept && !files[i].same))
            sentence_add(differences, "%s --%s", files[i].kept ? "another" : "no", files[i].option);
}

char *folder_other_criteria(const char *folder, const struct criteria *criteria,
                            const struct criteria_options *given)
{
    struct run run = {0};
    struct criteria kept = {0};
    struct names differences = {0};
    struct problem none = {0}; /* whoever needs the folder's run has read it, and reported that */
    if (folder_read_run(folder, &run, &none) &&
        criteria_read(&kept, &(struct criteria_options){0}, &run, NULL, &DEFAULT_TOLERANCES,
                      &none)) {
        compare_settings(&run, &kept, criteria, &differences);
        compare_files(folder, &run, criteria, given, &differences);
    }
    char *list = run.first_criteria      ? text_copy(run.first_criteria)
                 : differences.count > 0 ? names_join(&differences, ", ")
                                         : NULL;
    names_free(&differences);
    criteria_free(&kept);
    run_free(&run);
    return list;
}
