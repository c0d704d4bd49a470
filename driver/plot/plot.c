#include "plot/plot.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "plot/chart.h"
#include "results/curve_names.h"
#include "results/patterns.h"

static char *describe_set_up(const struct chart *chart)
{
    const struct plot_request *request = chart->request;
    static const char *const keys[] = {"simulated", "source", "mpi", "cpu", "pairs"};
    struct names parts = {0};
    size_t launches = request->side_count == 1 ? chart_launches(chart, 0) : 1;
    if (launches > 1)
        sentence_add(&parts, "%zu launches", launches);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = plot_shared_note(request->sides, request->side_count, keys[i]);
        if (value && strlen(value) <= 60)
            names_add(&parts, value);
    }
    char *text = names_join(&parts, "  |  ");
    names_free(&parts);
    return text;
}

/* What the lines share. If that is not even a module, it says little, and the sides' names lead. */
static char *describe_shared(const struct chart *chart)
{
    struct curve *names = allocate(chart->line_count, sizeof *names);
    bool named = false;
    for (size_t i = 0; i < chart->line_count; i++) {
        names[i] = chart->lines[i].name;
        named |= strcmp(names[i].keys[KEY_MODULE], names[0].keys[KEY_MODULE]) != 0;
    }
    const struct plot_side *sides = chart->request->sides;
    named &= chart->request->side_count <= 2;
    bool both = named && chart->request->side_count == 2;
    char *shared = curves_describe(names, chart->line_count);
    char *text = text_format("%s%s%s%s%s", named ? sides[0].name : "", both ? " vs " : "",
                             both ? sides[1].name : "", named && *shared ? ": " : "", shared);
    free(shared);
    free(names);
    return text;
}

static void begin_figure(const struct chart *chart, enum picture_format format,
                         struct figure *figure)
{
    const struct plot_request *request = chart->request;
    char *shared = describe_shared(chart);
    char *set_up = describe_set_up(chart);
    char *both = text_format("%s%s%s", shared, *shared && *set_up ? "  |  " : "", set_up);
    size_t count = chart->panel_count;
    size_t columns = count <= 3 ? count : count % 3 != 0 && count % 2 == 0 ? 2 : 3;
    figure_begin(figure, format, (int)columns, request->heading ? request->heading : shared,
                 request->heading ? both : set_up);
    free(shared);
    free(set_up);
    free(both);
}

/* The word at `index` of "first|second". */
static void set_choice(struct gnuplot *plot, const char *variable, const char *choices, int index)
{
    struct names words = names_split(choices, "|");
    gnuplot_text(plot, variable, words.items[index]);
    names_free(&words);
}

static void describe_panels(const struct chart *chart, struct gnuplot *plot)
{
    set_choice(plot, "against", PLOT_AXES, chart->request->against);
    gnuplot_number(plot, "linear", chart->request->linear);
    gnuplot_number(plot, "panel_count", (double)chart->panel_count);
    gnuplot_array(plot, "measures", chart->panel_count);
    gnuplot_array(plot, "panel_sizes", chart->panel_count);
    for (size_t i = 0; i < chart->panel_count; i++) {
        const struct panel *panel = &chart->panels[i];
        set_choice(plot, gnuplot_element("measures", i).text, PLOT_MEASURES, panel->measure);
        gnuplot_text(plot, gnuplot_element("panel_sizes", i).text,
                     panel->one_size ? format_bytes(panel->bytes).text : "");
    }
}

static void describe_lines(const struct chart *chart, struct figure *figure)
{
    bool is_latency = true;
    size_t means = 0;
    for (const struct line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        /* Messages that overlap follow each other sooner than any of them arrives. */
        const struct pattern_rules *pattern = pattern_named(line->name.keys[KEY_PATTERN]);
        is_latency &= !pattern->windowed && !pattern->all_ranks;
        means += line->is_mean;
        figure_note_module(figure, line->name.keys[KEY_MODULE]);
    }
    gnuplot_number(&figure->plot, "is_latency", is_latency);
    gnuplot_number(&figure->plot, "mean_curves", (double)means);
    gnuplot_number(&figure->plot, "has_ranges", chart->has_ranges);
    gnuplot_number(&figure->plot, "has_intervals", chart->has_intervals);
}

static bool draw(struct chart *chart, enum picture_format format, struct problem *problem)
{
    struct figure figure;
    begin_figure(chart, format, &figure);
    describe_panels(chart, &figure.plot);
    chart_add_lines(chart, &figure);
    describe_lines(chart, &figure);
    for (size_t i = 0; i < chart->remarks.count; i++) {
        names_add(&figure.remarks, chart->remarks.items[i]);
        notify("%s", chart->remarks.items[i]);
    }
    return figure_save(&figure, "merged.gp", chart->request->path, problem);
}

bool plot_results(const struct plot_request *request, struct problem *problem)
{
    struct chart *chart = allocate(1, sizeof *chart);
    chart->request = request;
    enum picture_format format;
    bool drawn = picture_format_of(request->path, &format, problem) &&
                 chart_find_lines(chart, problem) && chart_choose_panels(chart, problem) &&
                 draw(chart, format, problem);
    while (chart->line_count > 0)
        chart_drop_line(chart, chart->line_count - 1);
    names_free(&chart->remarks);
    free(chart);
    return drawn;
}
