#include "results/curve_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

int curve_order(const struct curve *first, const struct curve *second)
{
    int order = 0;
    for (int key = 0; key < KEY_COUNT && order == 0; key++)
        order = strcmp(first->keys[key], second->keys[key]);
    return order;
}

size_t options_length_without_run(const char *options)
{
    const char *space = strrchr(options, ' ');
    if (strncmp(space ? space + 1 : options, OPTION_RUN, strlen(OPTION_RUN)) != 0)
        return strlen(options);
    return space ? (size_t)(space - options) : 0;
}

char *curves_describe(const struct curve *curves, size_t count)
{
    static const char *const before[KEY_COUNT] = {[KEY_WINDOW] = "window "};
    static const char *const after[KEY_COUNT] = {[KEY_BUFFERS] = " buffers", [KEY_RANKS] = " rank"};
    struct text_builder text;
    FILE *stream = text_begin(&text);
    for (int key = 0, said = 0; key < KEY_COUNT; key++) {
        const char *value = curves[0].keys[key];
        bool shared = *value;
        for (size_t i = 1; i < count && shared; i++)
            shared = strcmp(curves[i].keys[key], value) == 0;
        if (!shared)
            continue;
        const char *separator = key == KEY_VARIANT ? ":" : ", ";
        fprintf(stream, "%s%s%s%s%s", said++ ? separator : "", before[key] ? before[key] : "",
                value, after[key] ? after[key] : "",
                key == KEY_RANKS && strcmp(value, "1") != 0 ? "s" : "");
    }
    return text_end(&text);
}

bool curve_is_named(const struct curve *curve, const char *words)
{
    char *const *keys = curve->keys;
    char *text = text_format("%s %s %s:%s %s:all %s %s %s window=%s ranks=%s", keys[KEY_MODULE],
                             keys[KEY_VARIANT], keys[KEY_MODULE], keys[KEY_VARIANT],
                             keys[KEY_MODULE], keys[KEY_OPTIONS], keys[KEY_PATTERN],
                             keys[KEY_BUFFERS], keys[KEY_WINDOW], keys[KEY_RANKS]);
    struct names own = names_split(text, " ");
    struct names wanted = names_split(words, " ");
    bool named = true;
    for (size_t i = 0; i < wanted.count && named; i++)
        named = !*wanted.items[i] || names_find(&own, wanted.items[i]) >= 0;
    names_free(&own);
    names_free(&wanted);
    free(text);
    return named;
}

bool curve_is_chosen(const struct curve *curve, const struct names *only)
{
    for (size_t i = 0; i < only->count; i++)
        if (curve_is_named(curve, only->items[i]))
            return true;
    return only->count == 0;
}
