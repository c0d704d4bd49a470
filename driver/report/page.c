/* report.html: one page that needs no other file, no network and no script. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "fabric/hostlist.h"
#include "report/report.h"

#define FINDINGS_SHOWN 500

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;\n"
    "       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }\n"
    "h1 { font-size: 1.6rem; padding: .7rem 1rem; border-left: .5rem solid; margin: .4rem 0 }\n"
    "h1.pass { color: #0b5a2a; background: #e6f4ea }\n"
    "h1.fail { color: #a11212; background: #fce8e6 }\n"
    "h1.incomplete { color: #7a4a00; background: #fef3d6 }\n"
    "h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; break-after: avoid }\n"
    "table { border-collapse: collapse; width: 100% }\n"
    "th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0;\n"
    "         border-top: 1px solid #ddd }\n"
    "th { font-weight: 600; white-space: nowrap }\n"
    "td:last-child, td.hosts { overflow-wrap: anywhere; min-width: 9rem }\n"
    "tbody th:first-child { width: 9rem }\n"
    "td.fail { color: #a11212; font-weight: 600 }\ntd.warn { color: #7a4a00; font-weight: 600 }\n"
    "td div { max-height: 6em; overflow: auto }\n"
    "figure { margin: 0; break-inside: avoid }\nimg { max-width: 100%; height: auto }\n"
    "figcaption, .aside { color: #555 }\n"
    "@media print { td div { max-height: none } }\n</style>\n";

static void write_text(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
}

static void write_element(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    write_text(stream, text);
    fputs(after, stream);
}

static void write_list(FILE *stream, const char *heading, const struct names *items)
{
    if (items->count == 0)
        return;
    write_element(stream, "<h2>", heading, "</h2>\n<ul>\n");
    for (size_t i = 0; i < items->count; i++)
        write_element(stream, "<li>", items->items[i], "</li>\n");
    fputs("</ul>\n", stream);
}

static void write_notes(FILE *stream, const char *heading, const struct notes *notes)
{
    if (notes->count == 0)
        return;
    write_element(stream, "<h2>", heading, "</h2>\n<table>\n");
    for (size_t i = 0; i < notes->count; i++) {
        write_element(stream, "<tr><th>", notes->items[i].key, "</th>");
        write_element(stream, "<td><div>", notes->items[i].value, "</div></td></tr>\n");
    }
    fputs("</table>\n", stream);
}

static void write_hosts(FILE *stream, const char *list)
{
    struct names names = names_split(list, " ");
    char *hosts = hostlist_compress(&names);
    write_element(stream, "<td class=\"hosts\"><div>", hosts, "</div></td>");
    free(hosts);
    names_free(&names);
}

static void write_findings(FILE *stream, const struct findings *findings)
{
    fputs("<h2>Findings</h2>\n", stream);
    if (findings->count == 0) {
        fputs("<p>None.</p>\n", stream);
        return;
    }
    fputs("<table>\n<thead><tr><th>severity</th><th>kind</th><th>element</th><th>hosts</th>"
          "<th>evidence</th></tr></thead>\n",
          stream);
    for (size_t i = 0; i < findings->count && i < FINDINGS_SHOWN; i++) {
        const struct finding *finding = &findings->items[i];
        const char *severity = severity_names[finding->severity];
        char *evidence = finding_evidence(finding);
        fprintf(stream, "<tr><td class=\"%s\">%s</td><td>%s</td>", severity, severity,
                kind_names[finding->kind]);
        write_element(stream, "<td>", finding->element ? finding->element : "", "</td>");
        write_hosts(stream, finding->subject);
        write_element(stream, "<td>", evidence, "</td></tr>\n");
        free(evidence);
    }
    fputs("</table>\n", stream);
    if (findings->count > FINDINGS_SHOWN)
        fprintf(stream, "<p>findings.csv has %zu more.</p>\n", findings->count - FINDINGS_SHOWN);
}

static void write_base64(FILE *stream, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        unsigned group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < length ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= length ? digits[group >> (18 - 6 * i) & 63] : '=', stream);
    }
}

static void write_picture(FILE *stream, struct picture *picture, const char *caption)
{
    write_element(stream, "<figure><img alt=\"", caption, "\" src=\"data:image/png;base64,");
    write_base64(stream, (const unsigned char *)picture->bytes, picture->length);
    write_element(stream, "\">\n<figcaption>", caption, "</figcaption></figure>\n");
    free(picture->bytes);
}

static bool write_map(FILE *stream, const struct verdict *verdict, const struct map *map,
                      struct problem *problem)
{
    bool latency = map->bytes <= LATENCY_BYTES;
    struct picture picture;
    if (!picture_matrix(map, &picture, problem))
        return false;
    fprintf(stream, "<h2>%s at %s</h2>\n", latency ? "Latency" : "Bandwidth",
            format_bytes(map->bytes).text);
    struct text_builder caption;
    fputs("Each pair's best reading, with the hosts in order of their leaves. Dark is slow and "
          "grey was not measured. A slow host is a whole line. A slow cable between switches "
          "leaves the pairs within each leaf light.",
          text_begin(&caption));
    if (map->hosts_per_bin > 1)
        fprintf(caption.stream,
                " A square stands for %d senders and as many receivers, and shows "
                "their worst pair.",
                map->hosts_per_bin);
    if (!latency && verdict->rows[PHASE_PAIRS] > 0)
        fputs(" Most readings were taken under load, so shared uplinks show here without being "
              "faults.",
              caption.stream);
    char *text = text_end(&caption);
    write_picture(stream, &picture, text);
    free(text);
    if (!picture_histogram(map, &picture, problem))
        return false;
    write_picture(stream, &picture, "The same readings by value, on a scale that shows one pair.");
    return true;
}

static void write_maps(FILE *stream, const struct report *report)
{
    const struct survey *survey = &report->acceptance->rails[0].survey;
    struct problem problem = {0};
    for (size_t i = 0; i < COUNT_OF(survey->maps); i++)
        if (survey->maps[i].bins > 0 &&
            !write_map(stream, &report->acceptance->verdict, &survey->maps[i], &problem)) {
            notify("the report has no pictures: %s", problem.text);
            write_element(stream, "<p class=\"aside\">No pictures: ", problem.text, "</p>\n");
            return;
        }
}

static void write_node(FILE *stream, const struct report *report, int number)
{
    const struct node *node = &report->acceptance->rails[0].survey.tree.nodes[number];
    const struct cut *cut = &report->acceptance->rails[0].survey.cuts[number];
    bool shown = report->acceptance->rails[0].survey.source != TREE_GUESSED &&
                 (node->parent >= 0 || node->name);
    fputs(node->level > LEVEL_LEAF && shown ? "<tr><th>pod " : "<tr><th>", stream);
    write_element(stream, "",
                  !shown                      ? "all"
                  : node->name                ? node->name
                  : node->level == LEVEL_LEAF ? "leaf"
                                              : "",
                  "</th><td>");
    if (cut->flows > 0)
        fprintf(stream, "%s%s out, %s in, with %d flows", cut->attempts > 0 ? "" : "at least ",
                format_bit_rate(cut->mb_per_s[SENDER]).text,
                format_bit_rate(cut->mb_per_s[RECEIVER]).text, cut->flows);
    else
        fputs("not loaded", stream);
    fputs("</td>", stream);
    char *list = roster_list(&report->acceptance->readings.hosts, node->hosts, node->count);
    write_hosts(stream, list);
    free(list);
    fputs("</tr>\n", stream);
}

static void write_tree(FILE *stream, const struct report *report)
{
    const struct tree *tree = &report->acceptance->rails[0].survey.tree;
    if (tree->host_count == 0)
        return;
    fputs("<h2>Hosts</h2>\n<table>\n<thead><tr><th>group</th><th>its uplinks under load</th>"
          "<th>hosts</th></tr></thead>\n",
          stream);
    if (tree->depth == LEVEL_LEAF || report->acceptance->rails[0].survey.source == TREE_GUESSED)
        write_node(stream, report, tree->node_count - 1);
    else
        for (int node = tree->host_count; node < tree->node_count - 1; node++)
            write_node(stream, report, node);
    fputs("</table>\n", stream);
}

void report_write_page(FILE *stream, const struct report *report, bool pictures)
{
    const struct verdict *verdict = &report->acceptance->verdict;
    const struct run *run = &report->acceptance->run;
    enum status status = verdict_status(verdict);
    char *headline = report_headline(verdict);
    fputs(head, stream);
    write_element(stream, "<title>", headline, PAGE_MARK "\n</head>\n<body>\n");
    fputs("<p class=\"aside\">Network acceptance by pipesweep " PIPESWEEP_VERSION, stream);
    if (notes_get(&run->setup, "date"))
        write_element(stream, ", measured ", notes_get(&run->setup, "date"), "");
    if (notes_get(&run->setup, "simulated"))
        fputs(". <strong>All times are simulated.</strong>", stream);
    fprintf(stream, "</p>\n<h1 class=\"%s\">",
            status == STATUS_FAILED ? "fail"
            : status == STATUS_DONE ? "pass"
                                    : "incomplete");
    write_element(stream, "", headline, "</h1>\n");
    free(headline);
    if (report->run_criteria)
        write_element(stream, "<p><strong>" JUDGED_AGAIN, report->run_criteria, ".</strong></p>\n");

    write_findings(stream, &verdict->findings);
    struct notes facts = report_facts(report);
    write_notes(stream, "Coverage and criteria", &facts);
    notes_free(&facts);
    write_list(stream, "What this verdict does not say", &verdict->remarks);
    if (pictures)
        write_maps(stream, report);
    else
        fputs("<p class=\"aside\">pipesweep judge on this folder adds the pictures.</p>\n", stream);
    write_tree(stream, report);
    write_notes(stream, "Set-up", &run->setup);
    fputs("</body>\n</html>\n", stream);
}
