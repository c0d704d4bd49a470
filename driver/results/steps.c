#include "results/steps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/curve_names.h"

#define KEY "steps"
#define NONE "none"
#define UNSEARCHED "not searched from "
#define SEPARATOR " | "

void steps_free(struct steps *steps)
{
    free(steps->items);
    free(steps->unsearched);
    *steps = (struct steps){0};
}

bool steps_cover(const struct steps *steps, const struct step *step)
{
    for (size_t i = 0; i < steps->unsearched_count; i++)
        if (steps->unsearched[i].first_bytes < step->after_bytes &&
            step->before_bytes < steps->unsearched[i].last_bytes)
            return false;
    return true;
}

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
    for (size_t i = 0; i < steps->unsearched_count; i++)
        fprintf(stream, "%s" UNSEARCHED "%" PRIu64 " B to %" PRIu64 " B",
                i + steps->count ? SEPARATOR : "", steps->unsearched[i].first_bytes,
                steps->unsearched[i].last_bytes);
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

static bool read_bytes(char **at, uint64_t *bytes)
{
    *bytes = strtoull(*at, at, 10);
    return skip(at, " B");
}

static bool read_side(char **at, double *time_us, uint64_t *bytes)
{
    *time_us = strtod(*at, at);
    return *time_us > 0 && skip(at, " us at ") && read_bytes(at, bytes);
}

static bool read_item(char **at, struct steps *steps)
{
    if (skip(at, UNSEARCHED)) {
        struct stretch *stretch = APPEND(steps->unsearched, steps->unsearched_count);
        return read_bytes(at, &stretch->first_bytes) && skip(at, " to ") &&
               read_bytes(at, &stretch->last_bytes);
    }
    struct step *step = APPEND(steps->items, steps->count);
    return read_side(at, &step->before_us, &step->before_bytes) && skip(at, ", ") &&
           read_side(at, &step->after_us, &step->after_bytes) &&
           step->before_bytes < step->after_bytes;
}

static bool read_list(char *at, struct steps *steps)
{
    bool read = true;
    for (bool more = !skip(&at, NONE); more; more = read && skip(&at, SEPARATOR))
        read = read_item(&at, steps);
    return read;
}

bool steps_read(const struct result *result, const struct curve *curve, struct steps *steps)
{
    *steps = (struct steps){0};
    char *name = curves_describe(curve, 1);
    bool read = false;
    for (size_t i = 0; i < result->notes.count; i++) {
        char *at = result->notes.items[i].value;
        if (steps_are_in(&result->notes.items[i]) && skip(&at, name) && skip(&at, ": ")) {
            read = read_list(at, steps);
            break;
        }
    }
    free(name);
    if (!read)
        steps_free(steps);
    return read;
}
