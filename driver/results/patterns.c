#include "results/patterns.h"

#include <string.h>

const struct pattern_rules patterns[PATTERN_COUNT] = {
    [PATTERN_PINGPONG] = {"pingpong", .round_trip = true, .answered = true},
    [PATTERN_STREAM] = {"stream", .windowed = true, .answered = true},
    [PATTERN_BIDIR] = {"bidir", .windowed = true, .duplex = true},
    [PATTERN_ONEWAY] = {"oneway"},
    [PATTERN_GROUP] = {"group", .all_ranks = true, .separated = true},
    [PATTERN_RING] = {"ring", .all_ranks = true},
};

const struct pattern_rules *pattern_named(const char *name)
{
    static const struct pattern_rules unknown = {""};
    for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
        if (strcmp(patterns[pattern].name, name) == 0)
            return &patterns[pattern];
    return &unknown;
}
