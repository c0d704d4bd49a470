/* From a tool's table to a curve in our units. */
#ifndef PIPESWEEP_CURVE_H
#define PIPESWEEP_CURVE_H

#include "import/block.h"

/* Adds the block's curve to the result. */
bool block_to_curve(struct scan *scan, struct problem *problem);

#endif
