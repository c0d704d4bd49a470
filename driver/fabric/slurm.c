/* Slurm's topology.conf, and the output of `scontrol show topology`. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "fabric/formats.h"
#include "fabric/hostlist.h"

#define INCLUDE_DEPTH_MAX 8
#define INCLUDES_MAX 8192

/* A name in a Nodes= or Switches= list. */
struct listing {
    int switch_index;
    bool is_host;
};

struct reader {
    struct topology *topology;
    struct names names; /* of all lists */
    struct listing *listings;
    size_t listing_count; /* as many as names */
    bool upper;           /* scontrol has given this line a level above the leaves */
    bool yaml;
    bool follow_includes;
    int depth, includes;
    FILE *kept; /* becomes the topology's text */
};

static bool read_lines(struct reader *reader, struct lines *lines, struct problem *problem);

/* A spreadsheet quotes the line or cuts it into cells. Leaves only spaces between settings, and
 * only commas within a list. */
static void tidy(char *line)
{
    use_plain_spaces(line);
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
        if (end > line && (before_key || (end[-1] != '=' && at[1] && at[1] != '=')))
            *end++ = before_key ? ' ' : ',';
    }
    *end = '\0';
}

static bool is_key(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

static bool read_list(struct reader *reader, const char *list, bool of_hosts,
                      struct problem *problem)
{
    /* On an upper switch, scontrol repeats all the hosts below it. */
    if (strcmp(list, "(null)") == 0 || (of_hosts && reader->upper))
        return true;
    bool ok = hostlist_expand(list, TOPOLOGY_LIMIT_NAMES, &reader->names, problem);
    struct listing listing = {(int)reader->topology->switch_count - 1, of_hosts};
    while (reader->listing_count < reader->names.count)
        *APPEND(reader->listings, reader->listing_count) = listing;
    return ok;
}

static bool read_setting(struct reader *reader, char *setting, bool first, struct problem *problem)
{
    struct topology *topology = reader->topology;
    char *value = setting;
    const char *key = strsep(&value, "=");
    if (!value)
        return REFUSE(problem, "\"%.60s\" is not a setting such as SwitchName=s1", key);
    if (is_key(key, "LinkSpeed") || is_key(key, "BlockSizes") || is_key(key, "BlockSize") ||
        is_key(key, "BlockIndex"))
        return true;
    if (is_key(key, "Level")) {
        reader->upper = strcmp(value, "0") != 0;
        return true;
    }
    bool aggregated = is_key(key, "AggregatedBlock");
    if (first && (is_key(key, "SwitchName") || is_key(key, "BlockName") || aggregated)) {
        reader->upper = aggregated;
        if (aggregated)
            return true;
        if (topology->switch_count == TOPOLOGY_LIMIT_SWITCHES)
            return REFUSE(problem, "more than %d switches", TOPOLOGY_LIMIT_SWITCHES);
        APPEND(topology->switches, topology->switch_count)->name = text_copy(value);
        return true;
    }
    bool hosts = is_key(key, "Nodes");
    if (first || topology->switch_count == 0 || (!hosts && !is_key(key, "Switches")))
        return REFUSE(problem,
                      "\"%.60s\" is out of place; a line is SwitchName=NAME, then "
                      "Nodes=LIST or Switches=LIST",
                      key);
    return read_list(reader, value, hosts, problem);
}

/* A title, a shell's prompt, or a warning of scontrol's. */
static bool is_aside(const struct reader *reader, const char *line)
{
    return strstr(line, "scontrol:") == line ||
           (!strchr(line, '=') && (reader->topology->switch_count == 0 || strpbrk(line, "@$")));
}

static bool read_settings(struct reader *reader, char *line, struct problem *problem)
{
    tidy(line);
    reader->yaml = reader->yaml || strstr(line, "topology:");
    if (!*line || is_aside(reader, line))
        return true;
    bool ok = true;
    for (char *rest = line; ok && rest;) {
        char *setting = strsep(&rest, " ");
        ok = read_setting(reader, setting, setting == line, problem);
    }
    return ok;
}

/* The FILE of a line "Include FILE", or NULL. */
static const char *included_name(const char *line)
{
    line += strspn(line, " \t");
    size_t word = strcspn(line, " \t");
    if (word != strlen("include") || strncasecmp(line, "include", word) != 0)
        return NULL;
    const char *name = line + word + strspn(line + word, " \t");
    return *name && !strpbrk(name, " \t") ? name : NULL;
}

static bool read_included(struct reader *reader, const char *parent, const char *name,
                          struct problem *problem)
{
    if (reader->depth == INCLUDE_DEPTH_MAX)
        return REFUSE(problem, "Includes are more than %d deep; does a file include itself?",
                      INCLUDE_DEPTH_MAX);
    if (++reader->includes > INCLUDES_MAX)
        return REFUSE(problem, "more than %d Includes", INCLUDES_MAX);
    const char *slash = strrchr(parent, '/');
    char *path = *name == '/' ? text_copy(name)
                 : slash      ? text_format("%.*s/%s", (int)(slash - parent), parent, name)
                              : text_format("./%s", name);
    struct stat file;
    struct lines lines;
    bool ok = (stat(path, &file) != 0 || S_ISREG(file.st_mode) ||
               REFUSE(problem, "\"%s\" is not a plain file", path)) &&
              lines_open(&lines, path, TOPOLOGY_LIMIT_BYTES, problem);
    if (ok) {
        reader->depth++;
        ok = read_lines(reader, &lines, problem);
        reader->depth--;
        lines_close(&lines);
        /* Keeps a backslash at the file's end from joining the next line to it. */
        fputc('\n', reader->kept);
    }
    free(path);
    return ok;
}

/* The next line without comments, joined with those that a backslash continues; NULL at the end.
 * The lines go to `kept` as they are. */
static char *next_line(struct lines *lines, FILE *kept, struct problem *problem)
{
    struct text_builder joined;
    text_begin(&joined);
    bool any = false;
    for (bool continued = true; continued && lines_next(lines, problem); any = true) {
        fprintf(kept, "%s\n", lines->text);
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

static bool read_lines(struct reader *reader, struct lines *lines, struct problem *problem)
{
    for (bool ok = true; ok;) {
        long start = ftell(reader->kept);
        char *line = next_line(lines, reader->kept, problem);
        if (!line)
            break;
        const char *name = included_name(line);
        if ((uint64_t)ftell(reader->kept) > TOPOLOGY_LIMIT_BYTES) {
            ok = REFUSE(problem, "the file and its Includes are larger than the limit of %s",
                        format_bytes(TOPOLOGY_LIMIT_BYTES).text);
        } else if (name) {
            /* What the line includes is kept in its place. */
            fseek(reader->kept, start, SEEK_SET);
            ok = !reader->follow_includes || read_included(reader, lines->name, name, problem);
        } else {
            ok = read_settings(reader, line, problem);
        }
        if (!ok)
            problem_prefix(problem, "%s:%zu", lines->name, lines->number);
        free(line);
    }
    return problem->status == STATUS_DONE;
}

/* These compare pointers to switches. The exact order refines the other, so one sort serves both.
 */
static int compare_in_any_case(const void *first, const void *second)
{
    const struct network_switch *const *a = first;
    const struct network_switch *const *b = second;
    return strcasecmp((*a)->name, (*b)->name);
}

static int compare_exactly(const void *first, const void *second)
{
    const struct network_switch *const *a = first;
    const struct network_switch *const *b = second;
    int order = compare_in_any_case(first, second);
    return order ? order : strcmp((*a)->name, (*b)->name);
}

/* The switch of this name, or else the only one that has it in another letter case, or -1. */
static int find_switch(const struct topology *topology, struct network_switch **sorted, char *name)
{
    size_t count = topology->switch_count;
    const struct network_switch *key = &(struct network_switch){.name = name};
    struct network_switch **found = bsearch(&key, sorted, count, sizeof *sorted, compare_exactly);
    if (!found) {
        found = bsearch(&key, sorted, count, sizeof *sorted, compare_in_any_case);
        if (!found || (found > sorted && compare_in_any_case(&key, found - 1) == 0) ||
            (found + 1 < sorted + count && compare_in_any_case(&key, found + 1) == 0))
            return -1;
    }
    return (int)(*found - topology->switches);
}

static bool connect_listings(struct reader *reader, struct network_switch **sorted,
                             struct problem *problem)
{
    struct topology *topology = reader->topology;
    for (size_t i = 1; i < topology->switch_count; i++)
        if (compare_exactly(&sorted[i - 1], &sorted[i]) == 0)
            return REFUSE(problem, "switch \"%s\" is defined twice", sorted[i]->name);
    for (size_t i = 0; i < reader->listing_count; i++) {
        char *name = reader->names.items[i];
        int parent = reader->listings[i].switch_index;
        if (reader->listings[i].is_host) {
            *APPEND(topology->attachments, topology->attachment_count) =
                (struct attachment){.host = text_copy(name), .switch_index = parent};
            continue;
        }
        int child = find_switch(topology, sorted, name);
        if (child < 0)
            return REFUSE(problem, "switch \"%s\" lists \"%s\", which is not defined",
                          topology->switches[parent].name, name);
        if (child != parent)
            *APPEND(topology->cables, topology->cable_count) =
                (struct cable){.switches = {child, parent}};
    }
    return true;
}

static bool connect_switches(struct reader *reader, struct problem *problem)
{
    struct topology *topology = reader->topology;
    if (topology->switch_count == 0 && reader->yaml)
        return REFUSE(problem, "Slurm's topology.yaml is not read; give the output of "
                               "`scontrol show topology` instead");
    if (topology->switch_count == 0)
        return REFUSE(problem, "no line such as SwitchName=s1 Nodes=n[01-16]; give topology.conf, "
                               "or the output of `scontrol show topology` or of `ibnetdiscover` "
                               "without options");
    struct network_switch **sorted = allocate(topology->switch_count, sizeof *sorted);
    for (size_t i = 0; i < topology->switch_count; i++)
        sorted[i] = &topology->switches[i];
    qsort(sorted, topology->switch_count, sizeof *sorted, compare_exactly);
    bool ok = connect_listings(reader, sorted, problem);
    free(sorted);
    return ok;
}

bool slurm_read(struct lines *lines, bool follow_includes, struct topology *topology,
                struct problem *problem)
{
    struct text_builder kept;
    struct reader reader = {
        .topology = topology, .follow_includes = follow_includes, .kept = text_begin(&kept)};
    if (read_lines(&reader, lines, problem) && !connect_switches(&reader, problem))
        problem_prefix(problem, "%s", lines->name);
    topology->text = text_end(&kept);
    topology->text[kept.length] = '\0';
    names_free(&reader.names);
    free(reader.listings);
    return problem->status == STATUS_DONE;
}
