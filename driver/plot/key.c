/* What each line is called, and how it is told from the others. */
#include <stdlib.h>

#include "plot/chart.h"
#include "results/result_table.h"

#define MEAN "mean over ranks"

size_t chart_launches(const struct chart *chart, size_t side)
{
    size_t most = 1;
    if (chart->request->against == AGAINST_DATE)
        return most;
    for (const struct line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        size_t count = 0;
        const struct mark *first = line->marks;
        for (size_t i = 0; line->side == side && i < line->mark_count; i++)
            count += line->marks[i].position == first->position &&
                     line->marks[i].point->bytes == first->point->bytes;
        most = count > most ? count : most;
    }
    return most;
}

/* What must be known of a side, each in brackets after a space. */
static char *side_marks(const struct chart *chart, size_t index)
{
    const struct plot_request *request = chart->request;
    const struct plot_side *side = &request->sides[index];
    struct text_builder text;
    FILE *stream = text_begin(&text);
    size_t launches = request->side_count > 1 ? chart_launches(chart, index) : 1;
    if (launches > 1)
        fprintf(stream, " (%zu launches)", launches);
    if (plot_shared_note(side, 1, "simulated") &&
        !plot_shared_note(request->sides, request->side_count, "simulated"))
        fputs(" (simulated)", stream);
    char *shortfall = side->count == 1 ? result_shortfall(side->results) : NULL;
    fputs(shortfall ? " (incomplete)" : "", stream);
    free(shortfall);
    return text_end(&text);
}

/* Says which of a kind's lines have only a mean, unless every panel shows like beside like. */
static char *mean_mark(const struct chart *chart, const struct kinds *kinds, size_t kind)
{
    bool mixed = false;
    for (size_t i = 0; i < chart->panel_count; i++)
        mixed |= chart->panels[i].measure == MEASURE_TIME && !chart->panels[i].without_means;
    struct names sides = {0};
    bool all = true;
    for (size_t i = 0; i < chart->line_count; i++) {
        const struct line *line = &chart->lines[i];
        all &= kinds->of_line[i] != kind || line->is_mean;
        if (kinds->of_line[i] == kind && line->is_mean)
            names_add(&sides, chart->request->sides[line->side].name);
    }
    char *list = names_join(&sides, ", ");
    char *mark = all              ? text_copy(" (" MEAN ")")
                 : mixed && *list ? text_format(" (%s: " MEAN ")", list)
                                  : text_copy("");
    free(list);
    names_free(&sides);
    return mark;
}

static char *line_title(const struct chart *chart, const struct kinds *kinds,
                        const struct line *line, const char *marks)
{
    const struct plot_side *side = &chart->request->sides[line->side];
    bool named = chart->request->side_count > 1 || side->labelled;
    char *title = curve_title(&kinds->names, &line->name);
    bool titled = *title && (!named || kinds->names.curve_count > 1);
    char *text =
        text_format("%s%s%s%s%s", named || !titled ? side->name : "", named && titled ? ": " : "",
                    titled ? title : "", line->is_mean ? " (" MEAN ")" : "", marks);
    free(title);
    return text;
}

/* Names each colour and each dash once, in place of every combination. */
static void add_short_key(const struct chart *chart, const struct kinds *kinds,
                          const struct names *marks, struct figure *figure)
{
    for (size_t i = 0; i < chart->line_count; i++) {
        size_t side = chart->lines[i].side;
        if (i > 0 && side == chart->lines[i - 1].side)
            continue;
        char *text = text_format("%s%s", chart->request->sides[side].name, marks->items[side]);
        figure_add_key(figure, text, (struct look){FIGURE_NO_TINT, side});
        free(text);
    }
    for (size_t kind = 0; kind < kinds->names.curve_count; kind++) {
        char *title = curve_title(&kinds->names, &kinds->names.curves[kind]);
        char *mark = mean_mark(chart, kinds, kind);
        char *text = text_format("%s%s", *title ? title : "unnamed", mark);
        figure_add_key(figure, text, (struct look){(int)kind, 0});
        free(text);
        free(mark);
        free(title);
    }
}

void chart_add_lines(struct chart *chart, struct figure *figure)
{
    size_t side_count = chart->request->side_count;
    struct kinds kinds = {0};
    chart_find_kinds(chart, &kinds);
    struct names marks = {allocate(side_count, sizeof(char *)), side_count};
    for (size_t side = 0; side < side_count; side++)
        marks.items[side] = side_marks(chart, side);

    /* With a single kind, the colours are free to tell the sides apart. */
    size_t kind_count = kinds.names.curve_count;
    bool by_kind = kind_count > 1 && kind_count < chart->line_count && side_count <= FIGURE_DASHES;
    for (size_t i = 0; i < chart->line_count; i++) {
        const struct line *line = &chart->lines[i];
        char *title = line_title(chart, &kinds, line, marks.items[line->side]);
        struct look look = {(int)kinds.of_line[i], line->side};
        chart_write_line(chart, line,
                         by_kind ? figure_add_unkeyed_curve(figure, title, look)
                                 : figure_add_curve(figure, title, i));
        free(title);
    }
    if (by_kind)
        add_short_key(chart, &kinds, &marks, figure);
    names_free(&marks);
    free(kinds.names.curves);
}
