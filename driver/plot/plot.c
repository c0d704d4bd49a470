#include "plot/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/result_read.h"
#include "plot/figure.h"
#include "results/curve_names.h"
#include "table/cells.h"

#define DASH_KINDS 4

/* The curves to draw. They are shallow copies, so that curve_title sees them together. */
struct selection {
    struct result all;
    size_t sources[FIGURE_LIMIT_CURVES]; /* by curve: its result */
    size_t kinds[FIGURE_LIMIT_CURVES];   /* by curve: the same number for the same keys */
    size_t kind_count;
    struct names remarks;
};

static bool is_drawn(const struct point *point)
{
    return point_is_timing(point) && point->values[VALUE_TIME_US] > 0;
}

static void remark(struct selection *selection, char *text)
{
    *APPEND(selection->remarks.items, selection->remarks.count) = text;
}

static void add_curve(struct selection *selection, const struct curve *curve, size_t source)
{
    struct result *all = &selection->all;
    size_t index = all->curve_count;
    *APPEND(all->curves, all->curve_count) = *curve;
    size_t twin = 0;
    while (curve_order(&all->curves[twin], curve) != 0)
        twin++;
    selection->sources[index] = source;
    selection->kinds[index] = twin < index ? selection->kinds[twin] : selection->kind_count++;
}

static bool select_from(struct selection *selection, const struct plot_request *request,
                        size_t source, struct problem *problem)
{
    const struct result *result = &request->results[source];
    const char *name = request->names[source];
    size_t left_out[POINT_STATUS_COUNT] = {0};
    for (size_t i = 0; i < result->curve_count; i++) {
        const struct curve *curve = &result->curves[i];
        if (!curve_is_chosen(curve, request->only))
            continue;
        bool drawn = false;
        for (size_t j = 0; j < curve->point_count; j++) {
            const struct point *point = &curve->points[j];
            bool marked = point->status == POINT_VERIFY || point->status == POINT_CORRUPT;
            drawn |= is_drawn(point);
            left_out[marked ? point->status : POINT_OK] += !is_drawn(point);
        }
        if (drawn && selection->all.curve_count == FIGURE_LIMIT_CURVES)
            return REFUSE(problem, FIGURE_TOO_MANY, FIGURE_LIMIT_CURVES);
        if (drawn)
            add_curve(selection, curve, source);
    }
    char *shortfall = result_shortfall(result);
    if (shortfall)
        remark(selection, text_format("%s %s", name, shortfall));
    free(shortfall);
    static const char *const causes[POINT_STATUS_COUNT] = {
        [POINT_OK] = "no time was measured",
        [POINT_CORRUPT] = "corrupt data arrived",
        [POINT_VERIFY] = "times under --verify are not timings",
    };
    for (int status = 0; status < POINT_STATUS_COUNT; status++)
        if (left_out[status] > 0)
            remark(selection, text_format("%s: %zu point%s not drawn: %s", name, left_out[status],
                                          left_out[status] > 1 ? "s" : "", causes[status]));
    return true;
}

static bool select_curves(struct selection *selection, const struct plot_request *request,
                          struct problem *problem)
{
    for (size_t source = 0; source < request->result_count; source++)
        if (!select_from(selection, request, source, problem))
            return false;
    if (selection->all.curve_count > 0)
        return true;
    char *why = names_join(&selection->remarks, "; ");
    problem_set(problem, STATUS_USAGE, "nothing to draw: %s",
                *why ? why : "no curve has all the words of --only");
    free(why);
    return false;
}

/* The note's value if every result has the same one, else NULL. */
static const char *shared_note(const struct plot_request *request, const char *key)
{
    const char *value = notes_get(&request->results[0].notes, key);
    for (size_t i = 1; i < request->result_count && value; i++) {
        const char *other = notes_get(&request->results[i].notes, key);
        value = other && strcmp(other, value) == 0 ? value : NULL;
    }
    return value;
}

static char *describe_set_up(const struct plot_request *request)
{
    static const char *const keys[] = {"simulated", "source", "mpi", "cpu", "pairs"};
    struct names parts = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *value = shared_note(request, keys[i]);
        if (value && strlen(value) <= 60)
            names_add(&parts, value);
    }
    char *text = names_join(&parts, "  |  ");
    names_free(&parts);
    return text;
}

static char *legend_title(const struct plot_request *request, const struct selection *selection,
                          size_t index)
{
    const struct result *result = &request->results[selection->sources[index]];
    const char *name = request->names[selection->sources[index]];
    bool named = request->result_count > 1 || notes_get(&result->notes, "label");
    char *title = curve_title(&selection->all, &selection->all.curves[index]);
    bool titled = *title && (!named || selection->kind_count > 1);
    bool simulated = notes_get(&result->notes, "simulated") && !shared_note(request, "simulated");
    char *shortfall = result_shortfall(result);
    char *text = text_format("%s%s%s%s%s", named || !titled ? name : "",
                             named && titled ? ": " : "", titled ? title : "",
                             simulated ? " (simulated)" : "", shortfall ? " (incomplete)" : "");
    free(shortfall);
    free(title);
    return text;
}

/* The same curve from several files keeps its colour, and each file has its dashes. */
static size_t look_of(const struct plot_request *request, const struct selection *selection,
                      size_t index)
{
    bool by_kind = selection->kind_count > 1 && selection->kind_count <= FIGURE_TINTS &&
                   selection->all.curve_count >= 2 * selection->kind_count &&
                   request->result_count <= DASH_KINDS;
    return by_kind ? selection->kinds[index] + FIGURE_TINTS * selection->sources[index] : index;
}

/* A point that is not drawn stays as an empty row, which breaks the line. */
static void write_points(FILE *stream, const struct curve *curve)
{
    fputs("bytes,pattern", stream);
    for (int value = 0; value <= VALUE_MSG_PER_S; value++)
        fprintf(stream, ",%s", point_value_names[value]);
    fputs(",status\n", stream);
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct point *point = &curve->points[i];
        fprintf(stream, "%" PRIu64 ",", point->bytes);
        cell_write_text(stream, curve->keys[KEY_PATTERN]);
        for (int value = 0; value <= VALUE_MSG_PER_S; value++) {
            fputc(',', stream);
            cell_write_number(stream, is_drawn(point) ? point->values[value] : NAN);
        }
        fprintf(stream, ",%s\n", point_status_names[point->status]);
    }
}

static bool draw(const struct plot_request *request, const struct selection *selection,
                 enum picture_format format, struct problem *problem)
{
    const struct result *all = &selection->all;
    char *shared = curves_describe(all->curves, all->curve_count);
    char *set_up = describe_set_up(request);
    char *both = text_format("%s%s%s", shared, *shared && *set_up ? "  |  " : "", set_up);
    char *panels = names_join(&request->panels, " ");
    struct figure figure;
    figure_begin(&figure, format, (int)request->panels.count,
                 request->heading ? request->heading : shared, request->heading ? both : set_up);
    gnuplot_text(&figure.plot, "panels", panels);
    gnuplot_number(&figure.plot, "linear", request->linear);
    for (size_t i = 0; i < all->curve_count; i++) {
        char *title = legend_title(request, selection, i);
        write_points(figure_add_curve(&figure, title, look_of(request, selection, i)),
                     &all->curves[i]);
        free(title);
    }
    for (size_t i = 0; i < selection->remarks.count; i++) {
        names_add(&figure.remarks, selection->remarks.items[i]);
        notify("%s", selection->remarks.items[i]);
    }
    free(shared);
    free(set_up);
    free(both);
    free(panels);
    return figure_save(&figure, "sweep.gp", request->path, problem);
}

bool plot_results(const struct plot_request *request, struct problem *problem)
{
    struct selection selection = {0};
    enum picture_format format;
    bool drawn = picture_format_of(request->path, &format, problem) &&
                 select_curves(&selection, request, problem) &&
                 draw(request, &selection, format, problem);
    free(selection.all.curves);
    names_free(&selection.remarks);
    return drawn;
}
