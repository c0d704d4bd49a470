/* The report's pictures; plots/matrix.gp and plots/histogram.gp draw them. */
#include <stdlib.h>
#include <sys/param.h>

#include "report/report.h"

#define WIDTH 960
#define LABELS_MOST 32
#define LABEL_BYTES 20

static bool is_latency(const struct map *map)
{
    return map->bytes <= LATENCY_BYTES;
}

static void describe_scale(struct gnuplot *plot, const struct map *map)
{
    gnuplot_text(plot, "quantity", is_latency(map) ? "latency (us)" : "bandwidth (Gb/s)");
    gnuplot_number(plot, "low", map->low);
    gnuplot_number(plot, "high", map->high);
}

/* Cuts a long name between two characters of UTF-8. */
static void set_label(struct gnuplot *plot, int number, const char *name)
{
    char *label = text_copy(name);
    int length = 0;
    while (label[length] && (length < LABEL_BYTES || (label[length] & 0xc0) == 0x80))
        length++;
    label[length] = '\0';
    char *element = text_format("names[%d]", number);
    gnuplot_text(plot, element, label);
    free(element);
    free(label);
}

bool picture_matrix(const struct map *map, struct picture *picture, struct problem *problem)
{
    struct gnuplot plot;
    gnuplot_begin(&plot, PICTURE_PNG, WIDTH, 820);
    describe_scale(&plot, map);
    gnuplot_number(&plot, "high_is_slow", is_latency(map));
    gnuplot_number(&plot, "bins", map->bins);
    int step = howmany(map->bins, LABELS_MOST);
    gnuplot_number(&plot, "step", step);
    gnuplot_array(&plot, "names", howmany(map->bins, step));
    for (int bin = 0; bin < map->bins; bin += step)
        set_label(&plot, bin / step + 1, map->labels.items[bin]);

    FILE *data = gnuplot_data(&plot, "squares");
    for (int row = 0; row < map->bins; row++)
        for (int column = 0; column < map->bins; column++) {
            double time_us = map->worst_us[row * map->bins + column];
            if (time_us > 0)
                fprintf(data, "%d,%d,%.6g\n", column, row, map_value(map->bytes, time_us));
        }
    return gnuplot_draw(&plot, "matrix.gp", picture, problem);
}

bool picture_histogram(const struct map *map, struct picture *picture, struct problem *problem)
{
    struct gnuplot plot;
    gnuplot_begin(&plot, PICTURE_PNG, WIDTH, 260);
    describe_scale(&plot, map);
    double width = (map->high - map->low) / HISTOGRAM_BINS;
    gnuplot_number(&plot, "width", width);
    FILE *data = gnuplot_data(&plot, "counts");
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (map->counts[bin] > 0)
            fprintf(data, "%.9g,%zu\n", map->low + (bin + 0.5) * width, map->counts[bin]);
    return gnuplot_draw(&plot, "histogram.gp", picture, problem);
}
