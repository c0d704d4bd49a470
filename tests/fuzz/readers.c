#include "readers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "compare/compare.h"
#include "fabric/cabling.h"
#include "fabric/hostlist.h"
#include "folder/limits.h"
#include "folder/readings.h"
#include "folder/run.h"
#include "import/result_read.h"

static void require(bool holds, const char *what, const char *detail)
{
    if (!holds) {
        notify("broken: %s: %s", what, detail);
        abort();
    }
}

/* A reader succeeds, or says why not. Clears the problem for the next one. */
static bool answered(bool read, struct problem *problem)
{
    require(read ? !problem->status : problem->status == STATUS_USAGE && *problem->text,
            "a reader's answer and its problem agree", problem->text);
    *problem = (struct problem){0};
    return read;
}

static bool read_result(const void *bytes, size_t length, struct result *result,
                        struct problem *problem)
{
    struct lines lines;
    struct foreign_options options = {0};
    lines_begin(&lines, fmemopen((void *)bytes, length, "r"), "input", RESULT_LIMIT_BYTES);
    bool read = result_read_lines(&lines, &options, result, problem);
    names_free(&options.remarks);
    return read;
}

static size_t count_points(const struct result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->curve_count; i++)
        count += result->curves[i].point_count;
    return count;
}

static void check_copy(const struct result *result)
{
    struct text_builder text;
    result_write(text_begin(&text), result);
    text_end(&text);
    struct result copy = {0};
    struct problem problem = {0};
    /* Control characters become spaces, which can merge two curves, and a note can grow. */
    if (read_result(text.text, text.length, &copy, &problem))
        require(count_points(&copy) == count_points(result), "a copy has every point", text.text);
    else
        require(strstr(problem.text, "the same curve") || strstr(problem.text, "the limit"),
                "what we write can be read", problem.text);
    result_free(&copy);
    free(text.text);
}

static void check_comparison(const struct result *result)
{
    const struct launches side = {result, (char *[]){"input"}, 1};
    const struct names none = {0};
    struct compare_rules rules = {.tolerance = 0.1, .only = &none, .pairs = &none};
    struct comparison comparison;
    struct problem problem = {0};
    if (answered(compare((struct launches[]){side, side}, &rules, &comparison, &problem),
                 &problem)) {
        struct text_builder text;
        comparison_write(text_begin(&text), &comparison);
        comparison_write_csv(text.stream, &comparison);
        text_end(&text);
        require(!comparison.counts[CHANGE_SLOWER], "nothing is slower than itself", text.text);
        free(text.text);
    }
    comparison_free(&comparison);
}

static bool next_pass(void *context, struct problem *problem)
{
    (void)context, (void)problem;
    return true;
}

/* The caller closes the file. */
static struct label file_in_memory(const void *bytes, size_t length, int *file)
{
    *file = memfd_create("input", MFD_CLOEXEC);
    require(*file >= 0 && write(*file, bytes, length) == (ssize_t)length, "a file in memory", "");
    struct label path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", *file);
    return path;
}

static void check_host_list(const struct topology *topology)
{
    struct names hosts = {0};
    struct names expanded = {0};
    struct problem problem = {0};
    for (size_t i = 0; i < topology->attachment_count; i++)
        if (!strpbrk(topology->attachments[i].host, ",[]") &&
            strlen(topology->attachments[i].host) <= HOST_NAME_LIMIT)
            names_add(&hosts, topology->attachments[i].host);
    char *list = hostlist_compress(&hosts);
    bool same =
        hostlist_expand(list, hosts.count, &expanded, &problem) && expanded.count == hosts.count;
    for (size_t i = 0; same && i < hosts.count; i++)
        same = strcmp(hosts.items[i], expanded.items[i]) == 0;
    require(same, "a host list expands to its names", list);
    free(list);
    names_free(&expanded);
    names_free(&hosts);
}

static void check_routes(const struct topology *topology)
{
    for (int from = 0; from < (int)topology->attachment_count; from++)
        for (int to = 0; to < (int)topology->attachment_count; to++) {
            int hops[ROUTE_HOPS_MAX];
            int count = topology_route(topology, from, to, hops);
            int here = topology->attachments[from].switch_index;
            for (int i = 0; i < count; i++) {
                const int *ends = topology->cables[hops[i] / 2].switches;
                require(ends[hops[i] % 2] == here, "a route's cables join up", "");
                here = ends[!(hops[i] % 2)];
            }
            require(count < 0 || here == topology->attachments[to].switch_index, "a route arrives",
                    "");
        }
}

/* Each reader passes over the other's lines, so one input holds both cabling and routes. */
static void check_topology(const char *path, struct topology *topology)
{
    struct problem problem = {0};
    struct topology copy = {0};
    int file;
    struct label kept = file_in_memory(topology->text, strlen(topology->text), &file);
    require(topology_read_copy(kept.text, &copy, &problem) &&
                copy.switch_count == topology->switch_count &&
                copy.cable_count == topology->cable_count &&
                copy.attachment_count == topology->attachment_count,
            "a topology's text reads back alike", problem.text);
    close(file);
    topology_free(&copy);
    check_host_list(topology);
    if (answered(routes_read(path, topology, &problem), &problem))
        check_routes(topology);

    int *groups = allocate(topology->attachment_count, sizeof *groups);
    for (size_t i = 0; i < topology->attachment_count; i++)
        groups[i] = topology->attachments[i].host[0] == 'n' ? 0 : -1;
    struct oddity *oddities;
    size_t count = cabling_oddities(topology, groups, &oddities);
    oddities_free(oddities, count);
    free(groups);
}

static void read_by_path(const char *path)
{
    struct problem problem = {0};
    struct readings readings = {0};
    answered(readings_read(path, &readings, next_pass, NULL, &problem), &problem);
    readings_free(&readings);
    struct limits limits = {0};
    answered(limits_read(path, &limits, &problem), &problem);
    limits_free(&limits);
    struct topology topology = {0};
    /* An Include would let the input name any file of this machine. */
    if (answered(topology_read_copy(path, &topology, &problem), &problem))
        check_topology(path, &topology);
    topology_free(&topology);
    struct run run = {0};
    answered(run_read(path, &run, &problem), &problem);
    run_free(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct result result = {0};
    struct problem problem = {0};
    if (length > 0 && answered(read_result(bytes, length, &result, &problem), &problem)) {
        require(count_points(&result) > 0, "a result has a point", "");
        check_copy(&result);
        check_comparison(&result);
    }
    result_free(&result);

    int file;
    read_by_path(file_in_memory(bytes, length, &file).text);
    close(file);
    return 0;
}
