/* A verdict for programs. */
#ifndef PIPESWEEP_REPORT_JSON_H
#define PIPESWEEP_REPORT_JSON_H

#include "report/report.h"

#define VERDICT_FORMAT "verdict"

void report_write_json(FILE *stream, const struct report *report);

#endif
