/* The tree of switches, with what each cut carried. It is made of boxes that the browser lays out,
 * so that any number of leaves wraps to the page and breaks between sheets. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/page/page.h"

#define LEAVES_DRAWN_MOST 256
#define CUT_WIDTH_PX 12

struct drawing {
    FILE *stream;
    const struct digest *digest;
    const struct survey *survey;
    double line_mb_per_s; /* of every host; else 0 */
    int *node_of_entry;   /* -1 if it has no place in the picture */
    double widest_mb_per_s[LEVELS];
    int leaves;
    int leaves_left_out;
};

/* The lowest switch above all its hosts. */
static int place_of(const struct tree *tree, const struct digest_entry *entry)
{
    int first = -1;
    int level = LEVEL_LEAF;
    for (int host = 0; host < tree->host_count; host++) {
        first = first < 0 && entry->concerns[host] ? host : first;
        if (entry->concerns[host])
            level = (int)fmax(level, tree_level(tree, first, host));
    }
    if (entry->finding->kind == KIND_HOST && level > LEVEL_LEAF)
        return -1;
    return first < 0 ? (entry->hosts.count ? -1 : tree->node_count - 1)
                     : tree->node_of[level][first];
}

/* The gravest entry on a switch; with `own`, not one on its hosts. NULL if there is none. */
static const struct digest_entry *gravest_at(const struct drawing *drawing, int node, bool own)
{
    for (size_t i = 0; i < drawing->digest->count; i++) {
        const struct digest_entry *entry = &drawing->digest->entries[i];
        bool of_hosts = entry->finding->kind == KIND_HOST || entry->finding->kind == KIND_LINK;
        if (drawing->node_of_entry[i] == node && !(own && of_hosts))
            return entry;
    }
    return NULL;
}

static void write_cut(const struct drawing *drawing, int number, const char *class)
{
    const struct node *node = &drawing->survey->tree.nodes[number];
    const struct cut *cut = &drawing->survey->cuts[number];
    struct rate_unit unit = drawing->digest->unit;
    double carried = fmin(cut->mb_per_s[SENDER], cut->mb_per_s[RECEIVER]);
    double line_mb_per_s = drawing->line_mb_per_s * node->count;
    fprintf(drawing->stream, "<div class=\"cut %s\"><u style=\"width:%.1fpx\"></u><span>", class,
            fmax(1, CUT_WIDTH_PX * carried / drawing->widest_mb_per_s[node->level]));
    if (cut->flows == 0)
        fputs("not loaded", drawing->stream);
    for (enum end end = SENDER; cut->flows > 0 && end <= RECEIVER; end++)
        fprintf(drawing->stream, "%s%s%s%s", end == SENDER ? "&uarr; " : "<br>&darr; ",
                cut->attempts > 0 ? "" : "&ge;",
                format_number(cut->mb_per_s[end] / unit.mb_per_s, 0).text,
                format_share(cut->mb_per_s[end], line_mb_per_s, "").text);
    fputs("</span></div>", drawing->stream);
}

static void write_box(const struct drawing *drawing, int number, const char *class)
{
    FILE *stream = drawing->stream;
    const struct digest *digest = drawing->digest;
    const struct node *node = &drawing->survey->tree.nodes[number];
    const char *role = node->level > LEVEL_LEAF ? (node->parent < 0 ? "top switches" : "pod")
                       : node->parent < 0       ? "one switch, as far as the readings show"
                                                : "leaf";
    fprintf(stream, "<div class=\"box %s\">", class);
    bool above = node->name && node->level > LEVEL_LEAF;
    write_element(stream, above ? "<strong>switches above " : "<strong>",
                  node->name ? node->name : role, "</strong> ");
    for (size_t i = 0; i < digest->count; i++)
        if (drawing->node_of_entry[i] == number)
            write_badge(stream, digest, &digest->entries[i]);
    write_and_free(stream, node->level == LEVEL_LEAF ? "<br>" : " ",
                   roster_brief(&digest->acceptance->readings.hosts, node->hosts, node->count),
                   node->level == LEVEL_LEAF ? "<p>" : "");
    for (int i = 0; node->level == LEVEL_LEAF && i < node->count; i++) {
        enum host_state state = state_of(digest, node->hosts[i]);
        if (state == HOST_SOUND)
            fputs("<i></i>", stream);
        else
            fprintf(stream, "<i class=\"%s\"></i>", state_classes[state]);
    }
    fputs(node->level == LEVEL_LEAF ? "</p></div>" : "</div>", stream);
}

static void write_switch(struct drawing *drawing, int number)
{
    const struct tree *tree = &drawing->survey->tree;
    const struct node *node = &tree->nodes[number];
    bool leaf = node->level == LEVEL_LEAF;
    if (leaf && drawing->leaves++ >= LEAVES_DRAWN_MOST && !gravest_at(drawing, number, false)) {
        drawing->leaves_left_out++;
        return;
    }
    const struct digest_entry *entry = gravest_at(drawing, number, true);
    const char *class = entry ? severity_names[entry->finding->severity] : "";
    fprintf(drawing->stream, "<div class=\"%s\">", leaf ? "leaf" : "pod");
    if (node->parent >= 0)
        write_cut(drawing, number, class);
    write_box(drawing, number, class);
    fputs(leaf ? "" : "<div class=\"below\">\n", drawing->stream);
    for (int child = tree->host_count; !leaf && child < number; child++)
        if (tree->nodes[child].parent == number)
            write_switch(drawing, child);
    fputs(leaf ? "</div>\n" : "</div></div>\n", drawing->stream);
}

static void write_legend(const struct drawing *drawing)
{
    FILE *stream = drawing->stream;
    const struct survey *survey = drawing->survey;
    fputs("<p class=\"aside\">", stream);
    if (shows_leaves(survey))
        fprintf(stream,
                "%s. Above each switch is what its uplinks carried under load, up and down, in "
                "%s%s.<br>",
                survey->source == TREE_LISTED ? "From the topology" : "Inferred from latency",
                drawing->digest->unit.name,
                drawing->line_mb_per_s > 0 ? " and as a share of its hosts' line rate" : "");
    fputs("Hosts:", stream);
    for (enum host_state state = 0; state < HOST_STATES; state++)
        fprintf(stream, " <i class=\"%s\"></i>&nbsp;%s", state_classes[state],
                host_state_names[state]);
    fputs("</p>\n", stream);
}

void write_switches(FILE *stream, const struct digest *digest, int rail, const char *suffix)
{
    const struct survey *survey = &digest->acceptance->rails[rail].survey;
    const struct tree *tree = &survey->tree;
    if (!is_tree_known(survey) || digest->acceptance->run.per_rank)
        return;
    struct drawing drawing = {stream, digest, survey, common_line_rate(digest->acceptance, rail),
                              allocate(digest->count, sizeof(int))};
    for (size_t i = 0; i < digest->count; i++) {
        const struct digest_entry *entry = &digest->entries[i];
        bool here = entry->rail == rail || entry->rail == NO_RAIL || entry->rail == RAIL_ALL;
        drawing.node_of_entry[i] = here ? place_of(tree, entry) : -1;
    }
    for (int node = tree->host_count; node < tree->node_count; node++) {
        double *widest = &drawing.widest_mb_per_s[tree->nodes[node].level];
        *widest = fmax(*widest, fmax(survey->cuts[node].mb_per_s[SENDER],
                                     survey->cuts[node].mb_per_s[RECEIVER]));
    }
    write_element(stream, "<h2>Switches", suffix, "</h2>\n");
    write_legend(&drawing);
    fputs("<div class=\"tree\">\n", stream);
    write_switch(&drawing, tree->node_count - 1);
    fputs("</div>\n", stream);
    if (drawing.leaves_left_out > 0)
        fprintf(stream, "<p class=\"aside\">Further leaves without a finding: %d.</p>\n",
                drawing.leaves_left_out);
    free(drawing.node_of_entry);
}
