/* A verdict for people: a few lines on the terminal, and a page for sign-off. */
#ifndef PIPESWEEP_REPORT_H
#define PIPESWEEP_REPORT_H

#include "plot/gnuplot.h"
#include "verdict/verdict.h"

/* `folder` is where the verdict's files are, or NULL. */
void report_print(FILE *terminal, const struct verdict *verdict, const struct criteria *criteria,
                  const char *folder);
/* Without gnuplot, the page says so where its pictures would be. */
void report_write_page(FILE *stream, const struct verdict *verdict, const struct run *run,
                       const struct criteria *criteria, bool pictures);

/* What both say. The caller frees each. */
char *report_headline(const struct verdict *verdict);
struct notes report_facts(const struct verdict *verdict, const struct criteria *criteria);

/* As PNG. */
bool picture_matrix(const struct map *map, struct picture *picture, struct problem *problem);
bool picture_histogram(const struct map *map, struct picture *picture, struct problem *problem);

#endif
