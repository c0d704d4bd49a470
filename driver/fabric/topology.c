#include "fabric/topology.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/lines.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define LIMIT_BYTES (16 * MIB)

/* A spreadsheet quotes the line or cuts it into cells. Leaves only spaces between settings, and
 * only commas within a list. */
static void tidy(char *line)
{
    for (char *space = line; (space = strstr(space, NO_BREAK_SPACE));)
        memset(space, ' ', strlen(NO_BREAK_SPACE));
    char *end = line;
    for (const char *at = line; *at; at++) {
        bool gap = isspace((unsigned char)*at) || *at == '"' || *at == ';' || *at == ',';
        if (!gap) {
            *end++ = *at;
            continue;
        }
        at += strspn(at, " \t\";,\v\f") - 1;
        const char *word_end = at + 1;
        while (isalpha((unsigned char)*word_end))
            word_end++;
        bool before_key = word_end > at + 1 && word_end[strspn(word_end, " \t")] == '=';
        if (end > line && end[-1] != '=' && at[1] && at[1] != '=')
            *end++ = before_key ? ' ' : ',';
    }
    *end = '\0';
}

static bool read_setting(struct topology *topology, char *setting, bool first,
                         struct problem *problem)
{
    char *value = setting;
    const char *key = strsep(&value, "=");
    if (!value)
        return REFUSE(problem, "\"%.60s\" is not a setting such as SwitchName=s1", key);
    if (strcasecmp(key, "LinkSpeed") == 0 || strcasecmp(key, "BlockSizes") == 0)
        return true;
    if (first && (strcasecmp(key, "SwitchName") == 0 || strcasecmp(key, "BlockName") == 0)) {
        if (topology->count == TOPOLOGY_LIMIT_SWITCHES)
            return REFUSE(problem, "more than %d switches", TOPOLOGY_LIMIT_SWITCHES);
        APPEND(topology->switches, topology->count)->name = text_copy(value);
        return true;
    }
    bool hosts = strcasecmp(key, "Nodes") == 0;
    if (first || topology->count == 0 || (!hosts && strcasecmp(key, "Switches") != 0))
        return REFUSE(problem,
                      "\"%.60s\" is out of place; a line is SwitchName=NAME, then "
                      "Nodes=LIST or Switches=LIST",
                      key);
    struct network_switch *last = &topology->switches[topology->count - 1];
    struct names *names = hosts ? &last->hosts : &last->child_names;
    size_t others = topology->name_count - names->count;
    bool ok = hostlist_expand(value, TOPOLOGY_LIMIT_NAMES - others, names, problem);
    topology->name_count = others + names->count;
    return ok;
}

static bool read_line(struct topology *topology, char *line, struct problem *problem)
{
    tidy(line);
    bool title = topology->count == 0 && !strchr(line, '=');
    if (!*line || title)
        return true;
    bool ok = true;
    for (char *rest = line; ok && rest;) {
        char *setting = strsep(&rest, " ");
        ok = read_setting(topology, setting, setting == line, problem);
    }
    return ok;
}

/* The next line without comments, joined with those that a backslash continues; NULL at the end. */
static char *next_line(struct lines *lines, struct problem *problem)
{
    struct text_builder joined;
    text_begin(&joined);
    bool any = false;
    for (bool continued = true; continued && lines_next(lines, problem); any = true) {
        size_t length = strcspn(lines->text, "#");
        while (length > 0 && isspace((unsigned char)lines->text[length - 1]))
            length--;
        continued = length > 0 && lines->text[length - 1] == '\\';
        fwrite(lines->text, 1, length - continued, joined.stream);
    }
    char *line = text_end(&joined);
    if (any && problem->status == STATUS_DONE)
        return line;
    free(line);
    return NULL;
}

static int find_switch(const struct topology *topology, const char *name)
{
    for (size_t i = 0; i < topology->count; i++)
        if (strcasecmp(topology->switches[i].name, name) == 0)
            return (int)i;
    return -1;
}

static bool connect_switches(struct topology *topology, const char *path, struct problem *problem)
{
    if (topology->count == 0)
        return REFUSE(problem, "%s: no line such as SwitchName=s1 Nodes=n[01-16]", path);
    for (size_t i = 0; i < topology->count; i++) {
        struct network_switch *parent = &topology->switches[i];
        if (find_switch(topology, parent->name) != (int)i)
            return REFUSE(problem, "%s: switch \"%s\" is defined twice", path, parent->name);
        for (size_t j = 0; j < parent->child_names.count; j++) {
            int index = find_switch(topology, parent->child_names.items[j]);
            if (index < 0)
                return REFUSE(problem, "%s: switch \"%s\" lists \"%s\", which is not defined", path,
                              parent->name, parent->child_names.items[j]);
            struct network_switch *child = &topology->switches[index];
            *APPEND(parent->neighbours, parent->neighbour_count) = index;
            *APPEND(child->neighbours, child->neighbour_count) = (int)i;
        }
    }
    return true;
}

bool topology_read(const char *path, struct topology *topology, struct problem *problem)
{
    struct lines lines;
    if (!lines_open(&lines, path, LIMIT_BYTES, problem))
        return false;
    for (char *line; problem->status == STATUS_DONE && (line = next_line(&lines, problem));) {
        if (!read_line(topology, line, problem))
            problem_prefix(problem, "%s:%zu", lines.name, lines.number);
        free(line);
    }
    lines_close(&lines);
    return problem->status == STATUS_DONE && connect_switches(topology, path, problem);
}

void topology_free(struct topology *topology)
{
    for (size_t i = 0; i < topology->count; i++) {
        free(topology->switches[i].name);
        free(topology->switches[i].neighbours);
        names_free(&topology->switches[i].hosts);
        names_free(&topology->switches[i].child_names);
    }
    free(topology->switches);
    *topology = (struct topology){0};
}

struct listing {
    const char *host;
    int switch_index;
};

/* By the name without its domain, in any letter case. */
static int compare_stems(const char *first, const char *second)
{
    size_t lengths[] = {strcspn(first, "."), strcspn(second, ".")};
    if (lengths[0] != lengths[1])
        return lengths[0] < lengths[1] ? -1 : 1;
    return strncasecmp(first, second, lengths[0]);
}

static int compare_listings(const void *first, const void *second)
{
    const struct listing *a = first;
    const struct listing *b = second;
    int order = compare_stems(a->host, b->host);
    return order ? order : a->switch_index - b->switch_index;
}

static int locate(const struct listing *listings, size_t count, const char *host)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_stems(listings[middle].host, host) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    int found = -1;
    for (size_t i = low; i < count && compare_stems(listings[i].host, host) == 0; i++) {
        if (strcmp(listings[i].host, host) == 0)
            return listings[i].switch_index;
        bool one_has_no_domain = !strchr(host, '.') || !strchr(listings[i].host, '.');
        if (found < 0 && (one_has_no_domain || strcasecmp(listings[i].host, host) == 0))
            found = listings[i].switch_index;
    }
    return found;
}

bool topology_locate(const struct topology *topology, const struct names *hosts, int *switch_of,
                     struct problem *problem)
{
    struct listing *listings = allocate(topology->name_count, sizeof *listings);
    size_t count = 0;
    for (size_t i = 0; i < topology->count; i++)
        for (size_t j = 0; j < topology->switches[i].hosts.count; j++)
            listings[count++] = (struct listing){topology->switches[i].hosts.items[j], (int)i};
    qsort(listings, count, sizeof *listings, compare_listings);

    bool ok = true;
    for (size_t host = 0; ok && host < hosts->count; host++) {
        switch_of[host] = locate(listings, count, hosts->items[host]);
        ok = switch_of[host] >= 0 ||
             REFUSE(problem, "--topology: no switch lists the host \"%s\"", hosts->items[host]);
    }
    free(listings);
    return ok;
}

void topology_distances(const struct topology *topology, int from, int *cables)
{
    for (size_t i = 0; i < topology->count; i++)
        cables[i] = -1;
    int *queue = allocate(topology->count, sizeof *queue);
    size_t count = 1;
    queue[0] = from;
    cables[from] = 0;
    for (size_t next = 0; next < count; next++) {
        const struct network_switch *here = &topology->switches[queue[next]];
        for (size_t i = 0; i < here->neighbour_count; i++)
            if (cables[here->neighbours[i]] < 0) {
                cables[here->neighbours[i]] = cables[queue[next]] + 1;
                queue[count++] = here->neighbours[i];
            }
    }
    free(queue);
}
