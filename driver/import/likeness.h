/* Whether a curve from another tool's file, which leaves some things unsaid, can be a given one. */
#ifndef PIPESWEEP_LIKENESS_H
#define PIPESWEEP_LIKENESS_H

#include "results/result.h"

struct named_curve {
    const struct curve *curve; /* its keys only */
    bool imported;
};

/* "memory=host-to-device" for "memory=host-to-cuda", and else a copy. The caller frees it. */
char *setting_without_maker(const char *setting);

/* Whether a key is the same in both, as far as they say. */
bool keys_may_agree(struct named_curve first, struct named_curve second, enum curve_key key);

#endif
