#include "results/steps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/curve_names.h"

#define KEY "steps"
#define NONE "none"
#define SEPARATOR " | "

struct step step_between(const struct point *before, const struct point *after)
{
    return (struct step){before->bytes, after->bytes, before->values[VALUE_TIME_US],
                         after->values[VALUE_TIME_US]};
}

bool steps_are_in(const struct note *note)
{
    return strncmp(note->key, KEY, strlen(KEY)) == 0;
}

void steps_note(struct result *result, const struct curve *curve, const struct steps *steps)
{
    size_t number = 1;
    for (size_t i = 0; i < result->notes.count; i++)
        number += steps_are_in(&result->notes.items[i]);
    struct text_builder list;
    FILE *stream = text_begin(&list);
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        fprintf(stream, "%s%.4g us at %" PRIu64 " B, %.4g us at %" PRIu64 " B", i ? SEPARATOR : "",
                step->before_us, step->before_bytes, step->after_us, step->after_bytes);
    }
    char *text = text_end(&list);
    char *key = number > 1 ? text_format(KEY " %zu", number) : text_copy(KEY);
    char *name = curves_describe(curve, 1);
    notes_set(&result->notes, key, "%s: %s", name, *text ? text : NONE);
    free(name);
    free(key);
    free(text);
}

static bool skip(char **at, const char *words)
{
    bool there = strncmp(*at, words, strlen(words)) == 0;
    *at += there ? strlen(words) : 0;
    return there;
}

static bool read_side(char **at, double *time_us, uint64_t *bytes)
{
    *time_us = strtod(*at, at);
    if (!skip(at, " us at "))
        return false;
    *bytes = strtoull(*at, at, 10);
    return skip(at, " B") && *time_us > 0;
}

static bool read_list(char *at, struct steps *steps)
{
    bool read = true;
    for (bool more = !skip(&at, NONE); more; more = read && skip(&at, SEPARATOR)) {
        struct step *step = APPEND(steps->items, steps->count);
        read = read_side(&at, &step->before_us, &step->before_bytes) && skip(&at, ", ") &&
               read_side(&at, &step->after_us, &step->after_bytes) &&
               step->before_bytes < step->after_bytes;
    }
    if (!read) {
        free(steps->items);
        *steps = (struct steps){0};
    }
    return read;
}

bool steps_read(const struct result *result, const struct curve *curve, struct steps *steps)
{
    *steps = (struct steps){0};
    char *name = curves_describe(curve, 1);
    bool read = false;
    for (size_t i = 0; i < result->notes.count && !read; i++) {
        char *at = result->notes.items[i].value;
        read = steps_are_in(&result->notes.items[i]) && skip(&at, name) && skip(&at, ": ") &&
               read_list(at, steps);
    }
    free(name);
    return read;
}
