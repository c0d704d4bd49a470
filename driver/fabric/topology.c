#include "fabric/topology.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/formats.h"
#include "fabric/neighbours.h"

#define NO_BREAK_SPACE "\xc2\xa0"

void use_plain_spaces(char *line)
{
    char *end = strstr(line, NO_BREAK_SPACE);
    if (!end)
        return;
    for (const char *at = end; *at;) {
        bool space = strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0;
        *end++ = space ? ' ' : *at;
        at += space ? strlen(NO_BREAK_SPACE) : 1;
    }
    *end = '\0';
}

/* The file can be a pipe, so it is read once, and its kind is chosen from the copy. */
static char *load(struct lines *lines, bool *cabled, struct problem *problem)
{
    struct text_builder text;
    FILE *stream = text_begin(&text);
    while (lines_next(lines, problem)) {
        use_plain_spaces(lines->text);
        *cabled = *cabled || ibnetdiscover_wrote(lines->text);
        fprintf(stream, "%s%s", lines->text, lines->terminated ? "\n" : "");
    }
    return text_end(&text);
}

static bool read_file(const char *path, bool follow_includes, struct topology *topology,
                      struct problem *problem)
{
    struct lines lines;
    if (!lines_open(&lines, path, TOPOLOGY_LIMIT_BYTES, problem))
        return false;
    const char *name = lines.name;
    char *text = load(&lines, &topology->cabled, problem);
    lines_close(&lines);
    bool ok =
        problem->status == STATUS_DONE && (*text || REFUSE(problem, "%s: the file is empty", name));
    if (ok) {
        lines_begin(&lines, fmemopen(text, strlen(text), "r"), name, TOPOLOGY_LIMIT_BYTES);
        ok = topology->cabled ? ibnetdiscover_read(&lines, topology, problem)
                              : slurm_read(&lines, follow_includes, topology, problem);
        lines_close(&lines);
    }
    if (topology->text)
        free(text);
    else
        topology->text = text;
    if (!ok)
        topology_free(topology);
    return ok;
}

bool topology_read(const char *path, struct topology *topology, struct problem *problem)
{
    return read_file(path, true, topology, problem);
}

bool topology_read_copy(const char *path, struct topology *topology, struct problem *problem)
{
    return read_file(path, false, topology, problem);
}

void topology_free(struct topology *topology)
{
    for (size_t i = 0; i < topology->switch_count; i++)
        free(topology->switches[i].name);
    for (size_t i = 0; i < topology->attachment_count; i++) {
        free(topology->attachments[i].host);
        free(topology->attachments[i].adapter);
    }
    free(topology->switches);
    free(topology->cables);
    free(topology->attachments);
    free(topology->text);
    free(topology->forwarding);
    free(topology->out_ports);
    *topology = (struct topology){0};
}

void topology_distances(const struct topology *topology, const int *from, size_t count, int *cables)
{
    for (size_t i = 0; i < topology->switch_count; i++)
        cables[i] = -1;
    int *queue = allocate(topology->switch_count, sizeof *queue);
    size_t queued = 0;
    for (size_t i = 0; i < count; i++)
        if (cables[from[i]] < 0) {
            cables[from[i]] = 0;
            queue[queued++] = from[i];
        }
    struct neighbours neighbours = neighbours_of(topology);
    for (size_t next = 0; next < queued; next++) {
        int here = queue[next];
        for (int i = neighbours.first[here]; i < neighbours.first[here + 1]; i++) {
            int there = neighbours.switches[i];
            if (cables[there] < 0) {
                cables[there] = cables[here] + 1;
                queue[queued++] = there;
            }
        }
    }
    neighbours_free(&neighbours);
    free(queue);
}
