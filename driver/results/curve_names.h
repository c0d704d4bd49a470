/* Curves in words, beyond curve_title. The caller frees every text. */
#ifndef PIPESWEEP_CURVE_NAMES_H
#define PIPESWEEP_CURVE_NAMES_H

#include "base/names.h"
#include "results/result.h"

/* Orders curves by their keys; 0 for the same curve. */
int curve_order(const struct curve *first, const struct curve *second);

/* The length of the options without the number of a repeated run. */
size_t options_length_without_run(const char *options);

/* The keys that all these curves share: "mpi:send, pingpong, bounce buffers, 2 ranks". */
char *curves_describe(const struct curve *curves, size_t count);

/* Whether every word of `words` is one of the curve's: MODULE, MODULE:VARIANT, a variant, pattern
 * or buffer mode, an option's setting, window=N or ranks=N. Words are parted by spaces. */
bool curve_is_named(const struct curve *curve, const char *words);
/* Whether one of `only` names the curve, or there are none. */
bool curve_is_chosen(const struct curve *curve, const struct names *only);

#endif
