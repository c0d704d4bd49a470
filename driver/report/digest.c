#include "report/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void range_include(struct range *range, double value)
{
    if (value > 0)
        *range = (struct range){range->least > 0 ? fmin(range->least, value) : value,
                                fmax(range->most, value)};
}

struct label format_range(struct range range, double unit)
{
    struct label least = format_number(range.least / unit, 0);
    struct label most = format_number(range.most / unit, 0);
    struct label label = {""};
    if (strcmp(least.text, most.text) != 0)
        snprintf(label.text, sizeof label.text, "%.17s to %.17s", least.text, most.text);
    else if (range.most > 0)
        label = most;
    return label;
}

int percent_of(double part, double whole)
{
    return (int)fmin(100 * part / whole * (1 + ROUNDING), INT32_MAX);
}

struct label format_share(double part, double whole, const char *of)
{
    struct label label = {""};
    if (whole > 0)
        snprintf(label.text, sizeof label.text, " (%d%%%s)", percent_of(part, whole), of);
    return label;
}

struct range range_of_line_rates(const struct acceptance *acceptance, int rail, const bool *chosen)
{
    struct range range = {0};
    for (int host = 0; host < (int)acceptance->readings.hosts.names.count; host++)
        if (!chosen || chosen[host])
            range_include(&range, figures_on(acceptance, rail, host).line_mb_per_s);
    return range;
}

double common_line_rate(const struct acceptance *acceptance, int rail)
{
    struct range range = range_of_line_rates(acceptance, rail, NULL);
    return range.least == range.most ? range.most : 0;
}

/* What the entry's rate is a share of, or 0. */
static double line_rate_of(const struct digest *digest, const struct digest_entry *entry)
{
    const struct finding *finding = entry->finding;
    if (entry->rail == NO_RAIL)
        return 0;
    struct range own = range_of_line_rates(digest->acceptance, entry->rail, entry->concerns);
    if (finding->metric == METRIC_UPLINK)
        return own.least == own.most ? own.most * (double)entry->hosts.count : 0;
    if (finding->metric != METRIC_BANDWIDTH)
        return 0;
    return finding->kind == KIND_HOST || finding->kind == KIND_LINK
               ? own.least
               : common_line_rate(digest->acceptance, entry->rail);
}

static int rail_of(const struct run *run, const struct finding *finding)
{
    if (!finding->rail)
        return run->rails.count == 0 ? 0 : NO_RAIL;
    return is_of_all_rails(finding) ? RAIL_ALL : names_find(&run->rails, finding->rail);
}

static void add_hosts(const struct digest *digest, struct digest_entry *entry,
                      const struct finding *finding)
{
    const struct roster *endpoints = &digest->acceptance->readings.hosts;
    struct names names = finding_hosts(finding);
    for (size_t i = 0; i < names.count; i++) {
        names_add(&entry->hosts, names.items[i]);
        int endpoint = roster_find(endpoints, names.items[i]);
        int host = endpoint < 0 ? roster_find(&digest->states.hosts, names.items[i]) : -1;
        if (endpoint >= 0)
            entry->concerns[endpoint] = true;
        for (size_t rank = 0; host >= 0 && rank < endpoints->names.count; rank++)
            entry->concerns[rank] |= digest->states.host_of[rank] == host;
    }
    names_free(&names);
    entry->findings++;
}

static bool same_text(const char *first, const char *second)
{
    return strcmp(first ? first : "", second ? second : "") == 0;
}

static bool says_the_same(const struct finding *first, const struct finding *second)
{
    return first->kind == KIND_HOST && second->kind == KIND_HOST &&
           first->metric >= METRIC_CABLING && first->metrics == second->metrics &&
           first->severity == second->severity && first->last_s == second->last_s &&
           same_text(first->detail, second->detail) && same_text(first->cause, second->cause) &&
           same_text(first->element, second->element) && same_text(first->rail, second->rail);
}

static void enter(struct digest *digest, const struct finding *finding)
{
    size_t at = 0;
    while (at < digest->count && !says_the_same(digest->entries[at].finding, finding))
        at++;
    if (at == ENTRIES_MOST) {
        digest->findings_left++;
        return;
    }
    if (at == digest->count)
        *APPEND(digest->entries, digest->count) = (struct digest_entry){
            finding, .rail = rail_of(&digest->acceptance->run, finding),
            .concerns = allocate(digest->acceptance->readings.hosts.names.count, sizeof(bool))};
    add_hosts(digest, &digest->entries[at], finding);
}

/* A cable or switch is known by its own name, and anything else by its hosts. */
static char *title_of(const struct digest_entry *entry)
{
    const struct finding *finding = entry->finding;
    /* A pod's name is the list of its leaves. */
    bool above = shown_kind(finding) != finding->kind &&
                 (!finding->element || strpbrk(finding->element, "[,"));
    const char *kind = above ? "switch above" : kind_names[shown_kind(finding)];
    char *hosts = finding->kind == KIND_LINK ? names_join(&entry->hosts, " and ")
                                             : names_brief(&entry->hosts);
    char *title;
    if (finding->kind == KIND_HOST && finding->element)
        title =
            text_format("host%s %s (%s)", entry->findings > 1 ? "s" : "", hosts, finding->element);
    else if (finding->element && finding->kind == KIND_CABLE)
        title = text_format("%s %s", kind, finding->element);
    else if (finding->element)
        title = text_format("%s %s (%s)", kind, finding->element, hosts);
    else
        title =
            text_format("%s%s%s%s", kind, entry->findings > 1 ? "s" : "", *hosts ? " " : "", hosts);
    free(hosts);
    return title;
}

static char *tally_of(const struct host_states *states, const struct verdict *verdict)
{
    static const char *const words[HOST_STATES] = {"", "with warnings", "not judged", "failed"};
    size_t hosts = states->hosts.names.count;
    struct text_builder line;
    FILE *stream = text_begin(&line);
    if (hosts > 0)
        fprintf(stream, "%d of %zu host%s sound", states->counts[HOST_SOUND], hosts,
                hosts == 1 ? "" : "s");
    for (enum host_state state = HOST_FAILED; state > HOST_SOUND; state--)
        if (states->counts[state] > 0)
            fprintf(stream, ", %d %s", states->counts[state], words[state]);
    const struct finding *gravest = verdict->findings.items;
    bool failed = hosts > 0 && verdict_status(verdict) == STATUS_FAILED;
    if (failed && gravest->kind == KIND_FABRIC && states->counts[HOST_SOUND] == 0)
        fputs(": no single host can be blamed", stream);
    else if (failed && states->counts[HOST_SOUND] > 0 &&
             (gravest->kind != KIND_HOST || states->counts[HOST_FAILED] == 0))
        fputs(states->counts[HOST_FAILED] > 0 ? "; the network between them fails too"
                                              : "; the network between them fails",
              stream);
    return text_end(&line);
}

static struct rate_unit unit_of(const struct run *run)
{
    const char *text = run->line_rates.count > 0 ? run->line_rates.items[0] : "";
    const char *sign = strrchr(text, '=');
    return rate_unit_of(sign ? sign + 1 : text);
}

void digest_create(struct digest *digest, const struct report *report)
{
    const struct verdict *verdict = &report->acceptance->verdict;
    *digest = (struct digest){report->acceptance, unit_of(&report->acceptance->run),
                              report_host_states(report), report_headline(verdict)};
    digest->tally = tally_of(&digest->states, verdict);
    digest->facts = gather_facts(digest);
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->kind != KIND_FABRIC || finding->metric != METRIC_COVERAGE)
            enter(digest, finding);
    }
    for (size_t i = 0; i < digest->count; i++) {
        struct digest_entry *entry = &digest->entries[i];
        names_sort(&entry->hosts);
        entry->title = title_of(entry);
        entry->evidence =
            describe_evidence(entry->finding, digest->unit, line_rate_of(digest, entry));
        entry->advice = describe_advice(entry->finding, entry->findings > 1);
    }
}

void digest_free(struct digest *digest)
{
    for (size_t i = 0; i < digest->count; i++) {
        struct digest_entry *entry = &digest->entries[i];
        names_free(&entry->hosts);
        free(entry->concerns);
        free(entry->title);
        free(entry->evidence);
        free(entry->advice);
    }
    free(digest->entries);
    free(digest->headline);
    free(digest->tally);
    notes_free(&digest->facts);
    host_states_free(&digest->states);
}
