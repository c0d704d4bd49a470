#include "folder/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "folder/readings.h"
#include "table/cells.h"
#include "table/table.h"

const char *const scope_names[] = {"table", "all", "screen", "host"};

enum column {
    KEY,
    VALUE,
};

#define FIELD(name) offsetof(struct run, name)

/* A row each, or one per item of a list. Any other row describes the set-up. */
static const struct field {
    const char *key;
    enum {
        SCOPE,
        TEXT,
        LIST,
        COUNT,
        NUMBER,
        FLAG
    } type;
    size_t offset;
} fields[] = {
    {"finished", FLAG, FIELD(finished)},
    {"rows", COUNT, FIELD(rows)},
    {"ports", COUNT, FIELD(ports)},
    {"format_1_passes", COUNT, FIELD(format_1_passes)},
    {"cause", TEXT, FIELD(cause)},
    {"stalled", LIST, FIELD(stalled)},
    {"absent", LIST, FIELD(absent)},
    {"unreachable", LIST, FIELD(unreachable)},
    {"port_down", LIST, FIELD(ports_down)},
    {"scope", SCOPE, FIELD(scope)},
    {"focus", TEXT, FIELD(focus)},
    {"sizes", TEXT, FIELD(sizes)},
    {"repeats", COUNT, FIELD(repeats)},
    {"samples", COUNT, FIELD(samples)},
    {"duration_s", NUMBER, FIELD(duration_s)},
    {"rail", LIST, FIELD(rails)},
    {"adapter", TEXT, FIELD(adapters)},
    {"users_variable", TEXT, FIELD(users_variable)},
    {"per_rank", FLAG, FIELD(per_rank)},
    {"shared_cores", FLAG, FIELD(shared_cores)},
    {"bandwidth_tolerance", NUMBER, FIELD(tolerances.bandwidth)},
    {"warning_tolerance", NUMBER, FIELD(tolerances.warning)},
    {"latency_tolerance", NUMBER, FIELD(tolerances.latency)},
    {"line_rate", LIST, FIELD(line_rates)},
    {"blocking", TEXT, FIELD(blocking)},
    {"line_share", NUMBER, FIELD(tolerances.line_share)},
    {"topology", FLAG, FIELD(has_topology)},
    {"routes", FLAG, FIELD(has_routes)},
    {"limits", FLAG, FIELD(has_limits)},
    {"baseline", FLAG, FIELD(has_baseline)},
    {"inventory", FLAG, FIELD(has_inventory)},
    {"format_1_limits", FLAG, FIELD(format_1_limits)},
    {"baseline_failed", FLAG, FIELD(baseline_failed)},
    {"needs", LIST, FIELD(needs)},
    {"first_criteria", TEXT, FIELD(first_criteria)},
    {"host", LIST, FIELD(hosts)},
};

const char *run_memory(const struct run *run)
{
    const char *memory = notes_get(&run->setup, NOTE_MEMORY);
    return memory ? memory : "host";
}

bool run_judges(const struct run *run, const char *host)
{
    return run->scope != SCOPE_HOST || strcmp(host, run->focus) == 0;
}

char *entry_host(const char *entry)
{
    return text_format("%.*s", (int)strcspn(entry, " "), entry);
}

char *rank_host(const char *rank)
{
    const char *colon = strrchr(rank, ':');
    return colon ? text_format("%.*s", (int)(colon - rank), rank) : text_copy(rank);
}

static void complete(double *value, double from)
{
    if (*value == 0)
        *value = from;
}

void tolerances_complete(struct tolerances *tolerances, const struct tolerances *from)
{
    complete(&tolerances->bandwidth, from->bandwidth);
    complete(&tolerances->warning, from->warning);
    complete(&tolerances->latency, from->latency);
    complete(&tolerances->line_share, from->line_share);
}

static bool read_field(struct table *table, const struct field *field, void *place,
                       struct problem *problem)
{
    const char *text = table_text(table, VALUE);
    switch (field->type) {
    case SCOPE:
        for (size_t scope = 0; scope < COUNT_OF(scope_names); scope++)
            if (strcasecmp(text, scope_names[scope]) == 0) {
                *(enum scope *)place = (enum scope)scope;
                return true;
            }
        return TABLE_REFUSE(table, problem, "unknown scope \"%s\"", text);
    case TEXT:
        free(*(char **)place);
        *(char **)place = text_copy(text);
        return true;
    case LIST:
        names_add(place, text);
        return ((struct names *)place)->count <= HOSTS_MAX ||
               TABLE_REFUSE(table, problem, "more than %d hosts", HOSTS_MAX);
    case COUNT:
        return table_count(table, VALUE, place, problem);
    case NUMBER:
        return table_number(table, VALUE, place, problem);
    case FLAG:
        *(bool *)place = strcasecmp(text, "yes") == 0;
        return true;
    }
    abort();
}

static bool read_row(struct table *table, struct run *run, struct problem *problem)
{
    const char *key = table_text(table, KEY);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        if (strcasecmp(key, field->key) == 0)
            return read_field(table, field, (char *)run + field->offset, problem);
    if (strcasecmp(key, "line_rate_mb_per_s") == 0) { /* format 1 had one, as a number */
        double mb_per_s;
        if (!table_number(table, VALUE, &mb_per_s, problem))
            return false;
        sentence_add(&run->line_rates, "%.6fMB/s", mb_per_s);
        return true;
    }
    if (run->setup.count == TABLE_LIMIT_NOTES)
        return TABLE_REFUSE(table, problem, "more than %d notes", TABLE_LIMIT_NOTES);
    notes_set(&run->setup, key, "%s", table_text(table, VALUE));
    return true;
}

static bool read_version(struct table *table, uint64_t *version, struct problem *problem)
{
    if (!table_next(table, problem) || strcasecmp(table_text(table, KEY), "format") != 0)
        return TABLE_REFUSE(table, problem, "the first row should give the folder's format");
    if (!table_count(table, VALUE, version, problem))
        return false;
    return *version <= FOLDER_FORMAT_VERSION ||
           TABLE_REFUSE(table, problem,
                        "the folder has format %" PRIu64 ", and this pipesweep reads up to %d",
                        *version, FOLDER_FORMAT_VERSION);
}

bool run_read(const char *path, struct run *run, struct problem *problem)
{
    static const char *const columns[] = {"key", "value"};
    static const struct table_spec spec = {columns, 2, 2};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    bool whole = false;
    if (read_version(table, &run->format, problem))
        while (table_next(table, problem)) {
            whole = strcasecmp(table_text(table, KEY), "end") == 0;
            if (!whole && !read_row(table, run, problem))
                break;
        }
    table_close(table);
    if (problem->status != STATUS_DONE)
        return false;
    if (run->rails.count > RAILS_MAX)
        return REFUSE(problem, "%s: more than %d rails", path, RAILS_MAX);
    if (!whole || (run->scope != SCOPE_TABLE && !run->sizes) ||
        (run->scope == SCOPE_HOST && (!run->focus || names_find(&run->hosts, run->focus) < 0)))
        return REFUSE(problem, "%s: rows are missing from it", path);
    run->format_1_limits |= run->format == 1 && run->has_limits;
    return true;
}

static void write_text(FILE *stream, const char *key, const char *value)
{
    cell_write_text(stream, key);
    fputc(',', stream);
    cell_write_text(stream, value);
    fputc('\n', stream);
}

static void write_field(FILE *stream, const struct field *field, const void *place)
{
    if (field->type == SCOPE)
        write_text(stream, field->key, scope_names[*(const enum scope *)place]);
    if (field->type == TEXT && *(char *const *)place)
        write_text(stream, field->key, *(char *const *)place);
    for (size_t i = 0; field->type == LIST && i < ((const struct names *)place)->count; i++)
        write_text(stream, field->key, ((const struct names *)place)->items[i]);
    if (field->type == COUNT && *(const uint64_t *)place)
        fprintf(stream, "%s,%" PRIu64 "\n", field->key, *(const uint64_t *)place);
    if (field->type == NUMBER && *(const double *)place != 0)
        fprintf(stream, "%s,%.9g\n", field->key, *(const double *)place);
    if (field->type == FLAG)
        write_text(stream, field->key, *(const bool *)place ? "yes" : "no");
}

void run_write(FILE *stream, const struct run *run)
{
    fprintf(stream, "key,value\nformat,%d\n", FOLDER_FORMAT_VERSION);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        write_field(stream, field, (const char *)run + field->offset);
    for (size_t i = 0; i < run->setup.count; i++)
        write_text(stream, run->setup.items[i].key, run->setup.items[i].value);
    fputs("end,\n", stream);
}

void run_free(struct run *run)
{
    free(run->focus);
    free(run->sizes);
    free(run->cause);
    free(run->blocking);
    free(run->first_criteria);
    names_free(&run->needs);
    names_free(&run->line_rates);
    names_free(&run->hosts);
    names_free(&run->stalled);
    names_free(&run->absent);
    names_free(&run->unreachable);
    names_free(&run->ports_down);
    names_free(&run->rails);
    free(run->adapters);
    free(run->users_variable);
    notes_free(&run->setup);
    *run = (struct run){0};
}
