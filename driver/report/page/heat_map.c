/* Every pair's reading as a heat map in SVG, with the findings marked and the readings' spread. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "report/page/page.h"

/* In pixels. */
#define WIDTH 900
#define HEIGHT 550
#define LEFT 125
#define TOP 105
#define SIDE 420
#define LINE 15
#define SCALE_LEFT 790
#define BAR_MOST 85
#define OUTLINE 2.5

#define LABELS_MOST 32
#define LABEL_BYTES 16
#define MARKS_MOST 12
#define MARK_BYTES 24
#define TICKS_MOST 10

/* From fast to slow, light to dark, which also reads in grey and for colour-blind readers. */
static const char *const shades[] = {"#fff6d5", "#fde0a6", "#fac677", "#f7a545", "#e97f38",
                                     "#d9582b", "#c8321e", "#9e2119", "#741015", "#4a0010"};
#define SHADES ((int)COUNT_OF(shades))

struct canvas {
    FILE *stream;
    const struct digest *digest;
    const struct survey *survey;
    const struct map *map;
    bool latency;
    double square; /* a side of one, in pixels */
};

/* From 0 for the fastest to 1 for the slowest. */
static double slowness(const struct canvas *canvas, double value)
{
    double share = (value - canvas->map->low) / (canvas->map->high - canvas->map->low);
    return canvas->latency ? share : 1 - share;
}

/* -1 where nothing was measured. */
static int shade_at(const struct canvas *canvas, int row, int column)
{
    const struct map *map = canvas->map;
    double time_us = map->worst_us[row * map->bins + column];
    return time_us > 0
               ? MIN((int)(slowness(canvas, map_value(map->bytes, time_us)) * SHADES), SHADES - 1)
               : -1;
}

/* One path for each shade, with a stroke for each run of squares, keeps the page small. */
static void write_squares(const struct canvas *canvas)
{
    int bins = canvas->map->bins;
    fprintf(canvas->stream,
            "<g transform=\"translate(%d %d) scale(%.5f) translate(0 .5)\" "
            "shape-rendering=\"crispEdges\"><rect y=\"-.5\" width=\"%d\" height=\"%d\" "
            "fill=\"#d8d8d8\"/>\n",
            LEFT, TOP, canvas->square, bins, bins);
    for (int shade = 0; shade < SHADES; shade++) {
        fprintf(canvas->stream, "<path fill=\"none\" stroke=\"%s\" d=\"M0 0", shades[shade]);
        int pen[2] = {0, 0};
        for (int row = 0; row < bins; row++)
            for (int column = 0; column < bins; column++) {
                int first = column;
                while (column < bins && shade_at(canvas, row, column) == shade)
                    column++;
                if (column == first)
                    continue;
                fprintf(canvas->stream, "m%d %dh%d", first - pen[0], row - pen[1], column - first);
                pen[0] = column;
                pen[1] = row;
            }
        fputs("\"/>\n", canvas->stream);
    }
    fputs("</g>\n", canvas->stream);
}

/* Ends a <text> element. A long name is cut between two characters of UTF-8. */
static void write_label(FILE *stream, const char *name, int most_bytes)
{
    int length = (int)strnlen(name, most_bytes);
    while ((name[length] & 0xc0) == 0x80)
        length++;
    write_and_free(stream, ">", text_format("%.*s", length, name),
                   name[length] ? "&hellip;</text>\n" : "</text>\n");
}

static void write_axis_label(const struct canvas *canvas, double bin, const char *name)
{
    double at = bin * canvas->square + 4;
    fprintf(canvas->stream, "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\"", LEFT - 6, TOP + at);
    write_label(canvas->stream, name, LABEL_BYTES);
    fprintf(canvas->stream, "<text transform=\"translate(%.0f %d) rotate(-60)\"", LEFT + at,
            TOP - 6);
    write_label(canvas->stream, name, LABEL_BYTES);
}

/* Few hosts get their own names, and many those of their leaves. */
static void write_axes(const struct canvas *canvas)
{
    const struct map *map = canvas->map;
    const struct tree *tree = &canvas->survey->tree;
    int leaves = shows_leaves(canvas->survey) ? tree_count(tree, LEVEL_LEAF) : 0;
    bool by_leaf = leaves > 0 && map->bins > LABELS_MOST && canvas->survey->source == TREE_LISTED;
    for (int bin = 0; !by_leaf && bin < map->bins; bin += howmany(map->bins, LABELS_MOST))
        write_axis_label(canvas, bin + 0.5, map->labels.items[bin]);
    double labelled = -map->bins;
    for (int at = 0; leaves > 0 && at < tree->host_count;) {
        const struct node *leaf = tree_node(tree, LEVEL_LEAF, tree->order[at]);
        double edge = canvas->square * at / map->hosts_per_bin;
        double middle = (at + leaf->count / 2.0) / map->hosts_per_bin;
        if (at > 0 && leaves <= LABELS_MOST)
            fprintf(canvas->stream, "<path stroke=\"#0003\" d=\"M%d %.1fh%dM%.1f %dv%d\"/>\n", LEFT,
                    TOP + edge, SIDE, LEFT + edge, TOP, SIDE);
        if (by_leaf && middle - labelled >= 0.9 * map->bins / LABELS_MOST) {
            write_axis_label(canvas, middle,
                             leaf->name ? leaf->name : map->labels.items[at / map->hosts_per_bin]);
            labelled = middle;
        }
        at += leaf->count;
    }
    fprintf(canvas->stream,
            "<g font-weight=\"600\"><text x=\"0\" y=\"%d\">sender &darr;</text>"
            "<text x=\"0\" y=\"%d\">receiver &rarr;</text></g>\n",
            TOP - 10, TOP - 10 - LINE);
}

/* The first of 1, 2, 5, 10 and so on, or their tenths, that is at least this. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* The colour scale, with a bar for the number of pairs at each value. */
static void write_scale(const struct canvas *canvas)
{
    const struct map *map = canvas->map;
    double step = (double)SIDE / HISTOGRAM_BINS;
    size_t most = 1;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        most = MAX(most, map->counts[bin]);
    for (int shade = 0; shade < SHADES; shade++)
        fprintf(canvas->stream,
                "<rect x=\"%d\" y=\"%d\" width=\"14\" height=\"%d\" fill=\"%s\"/>\n", SCALE_LEFT,
                TOP + shade * SIDE / SHADES, SIDE / SHADES, shades[shade]);
    fprintf(canvas->stream, "<path stroke=\"#667\" stroke-width=\"%.0f\" d=\"M0 0", step - 1);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (map->counts[bin] > 0)
            fprintf(canvas->stream, "M%d %.1fh%.0f", SCALE_LEFT + 17,
                    TOP + step * (canvas->latency ? bin + 0.5 : HISTOGRAM_BINS - bin - 0.5),
                    BAR_MOST * log1p((double)map->counts[bin]) / log1p((double)most));
    fputs("\"/>\n", canvas->stream);
    double unit = canvas->latency ? 1 : canvas->digest->unit.mb_per_s;
    double gap = unit * round_step((map->high - map->low) / unit / TICKS_MOST);
    for (int tick = 0; tick <= TICKS_MOST; tick++) {
        double value = (ceil(map->low / gap) + tick) * gap;
        if (value > map->high)
            break;
        fprintf(canvas->stream, "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%s</text>\n",
                SCALE_LEFT - 4, TOP + 4 + SIDE * slowness(canvas, value),
                format_number(value / unit, 0).text);
    }
    fprintf(canvas->stream,
            "<g font-weight=\"600\"><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>"
            "<text x=\"%d\" y=\"%d\">pairs (log)</text></g>\n",
            SCALE_LEFT - 4, TOP - LINE, canvas->latency ? "us" : canvas->digest->unit.name,
            SCALE_LEFT + 17, TOP - LINE);
}

struct mark {
    const struct digest_entry *entry;
    int first; /* the bins of its first and last hosts */
    int last;
    double y; /* of what its label points at */
};

static int compare_heights(const void *first, const void *second)
{
    const struct mark *a = first;
    const struct mark *b = second;
    return a->y != b->y ? (a->y < b->y ? -1 : 1) : a->entry < b->entry ? -1 : 1;
}

/* False if it cannot show in this map, or would take all of it. */
static bool place_mark(const struct canvas *canvas, const struct digest_entry *entry,
                       struct mark *mark)
{
    unsigned bandwidths = 1U << METRIC_DELIVERY | 1U << METRIC_BANDWIDTH | 1U << METRIC_UPLINK |
                          1U << METRIC_CABLE | 1U << METRIC_CABLING;
    const struct tree *tree = &canvas->survey->tree;
    *mark = (struct mark){entry, .first = -1};
    for (int at = 0; at < tree->host_count; at++)
        if (entry->concerns[tree->order[at]]) {
            mark->last = at / canvas->map->hosts_per_bin;
            mark->first = mark->first < 0 ? mark->last : mark->first;
        }
    double middle =
        entry->finding->kind == KIND_LINK ? mark->first : (mark->first + mark->last) / 2.0;
    mark->y = TOP + (middle + 0.5) * canvas->square;
    return mark->first >= 0 && entry->findings == 1 &&
           entry->finding->metrics & (canvas->latency ? 1U << METRIC_LATENCY : bandwidths);
}

/* It goes round the squares, so that it hides none of them, and on white, to show on dark ones. */
static void write_outline(const struct canvas *canvas, int row, int rows, int column, int columns)
{
    for (int layer = 0; layer < 2; layer++)
        fprintf(canvas->stream,
                "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
                layer ? "mark" : "halo", LEFT + column * canvas->square - OUTLINE,
                TOP + row * canvas->square - OUTLINE, columns * canvas->square + 2 * OUTLINE,
                rows * canvas->square + 2 * OUTLINE);
}

static void write_mark(const struct canvas *canvas, const struct mark *mark, double label_y)
{
    const struct finding *finding = mark->entry->finding;
    int number = (int)(mark->entry - canvas->digest->entries) + 1;
    int bins = canvas->map->bins;
    int count = mark->last - mark->first + 1;
    bool link = finding->kind == KIND_LINK;
    unsigned ways = finding->ways && !canvas->latency ? finding->ways : WAY_BOTH;
    if (link) {
        write_outline(canvas, mark->first, 1, mark->last, 1);
        write_outline(canvas, mark->last, 1, mark->first, 1);
    }
    if (!link && ways & WAY_SEND)
        write_outline(canvas, mark->first, count, 0, bins);
    if (!link && ways & WAY_RECEIVE) {
        write_outline(canvas, 0, bins, mark->first, count);
        fprintf(canvas->stream,
                "<text class=\"label\" x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%d</text>\n",
                mark->y - TOP + LEFT, TOP + SIDE + LINE + 2, number);
    }
    int reached = link ? mark->last + 1 : ways & WAY_SEND ? bins : mark->last + 1;
    fprintf(canvas->stream,
            "<path class=\"mark\" stroke-dasharray=\"2 2\" d=\"M%.1f %.1fH%dL%d %.1f\"/>"
            "<text class=\"label\" x=\"%d\" y=\"%.0f\"",
            LEFT + reached * canvas->square + OUTLINE, mark->y, LEFT + SIDE + 5, LEFT + SIDE + 20,
            label_y, LEFT + SIDE + 23, label_y + 4);
    char *label = text_format("%d: %s", number, mark->entry->title);
    /* A switch's hosts and a cable's far end are in the table of findings. */
    char *rest = strstr(label, finding->kind == KIND_CABLE ? " to " : " (");
    if (rest)
        *rest = '\0';
    write_label(canvas->stream, label, MARK_BYTES);
    free(label);
}

/* Gives the number of findings for which there was no room. */
static int write_marks(const struct canvas *canvas, int rail)
{
    struct mark marks[MARKS_MOST + 1];
    int count = 0;
    for (size_t i = 0; i < canvas->digest->count; i++)
        count += canvas->digest->entries[i].rail == rail &&
                 place_mark(canvas, &canvas->digest->entries[i], &marks[MIN(count, MARKS_MOST)]);
    int shown = MIN(count, MARKS_MOST);
    qsort(marks, shown, sizeof *marks, compare_heights);
    double y = 0;
    for (int i = 0; i < shown; i++) {
        y = fmin(fmax(marks[i].y, y + LINE), TOP + SIDE - (shown - 1 - i) * LINE);
        write_mark(canvas, &marks[i], y);
    }
    return count - shown;
}

void write_heat_map(FILE *stream, const struct digest *digest, int rail, const struct map *map,
                    const char *suffix)
{
    if (map->bins == 0)
        return;
    struct canvas canvas = {stream,
                            digest,
                            &digest->acceptance->rails[rail].survey,
                            map,
                            map->bytes <= LATENCY_BYTES,
                            (double)SIDE / map->bins};
    fprintf(stream, "<figure><h2>%s at %s", canvas.latency ? "Latency" : "Bandwidth",
            format_bytes(map->bytes).text);
    write_element(stream, "", suffix, "</h2>\n");
    fprintf(stream,
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"heat map of all pairs\">\n",
            WIDTH, HEIGHT);
    write_squares(&canvas);
    write_axes(&canvas);
    write_scale(&canvas);
    int unmarked = write_marks(&canvas, rail);
    fputs("</svg>\n<figcaption>Each pair's best reading, with the hosts in order of their leaves. "
          "Dark is slow and grey was not measured. A slow host is a whole line. Findings are "
          "outlined in blue, with their numbers.",
          stream);
    if (unmarked > 0)
        fprintf(stream, " There is no room for %d more.", unmarked);
    if (map->hosts_per_bin > 1)
        fprintf(
            stream,
            " A square stands for %d senders and as many receivers, and shows their worst pair.",
            map->hosts_per_bin);
    if (canvas.latency && shows_leaves(canvas.survey))
        fputs(" Ways between leaves are longer, and so darker, by design.", stream);
    if (!canvas.latency && digest->acceptance->verdict.rows[PHASE_PAIRS] > 0 &&
        canvas.survey->tree.depth > LEVEL_LEAF)
        fputs(" <strong>Most readings were taken with all hosts at work, so pairs that share "
              "uplinks can be dark without any fault.</strong>",
              stream);
    fputs("</figcaption></figure>\n", stream);
}
