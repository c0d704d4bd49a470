#include "import/printed.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "results/curve_names.h"

#define KEY "printed "

static const char *const words[] = {": bytes x ", " | mb_per_s x ", " | msg_per_s x "};

bool printed_scale_is_in(const struct note *note)
{
    return strncmp(note->key, KEY, strlen(KEY)) == 0;
}

void printed_scale_note(struct result *result, const struct curve *curve,
                        struct printed_scale scale)
{
    if (scale.bytes == 1 && scale.mb_per_s == 1 && scale.msg_per_s == 1)
        return;
    char *key = text_format(KEY "%td", curve - result->curves + 1);
    char *name = curves_describe(curve, 1);
    notes_set(&result->notes, key, "%s%s%.15g%s%.15g%s%.15g", name, words[0], scale.bytes, words[1],
              scale.mb_per_s, words[2], scale.msg_per_s);
    free(name);
    free(key);
}

static double factor_after(const char *text, const char *word)
{
    const char *at = strstr(text, word);
    double factor = at ? strtod(at + strlen(word), NULL) : 0;
    return factor > 0 ? factor : 1;
}

struct printed_scale printed_scale_of(const struct result *result, const struct curve *curve)
{
    char *name = curves_describe(curve, 1);
    size_t length = strlen(name);
    const char *text = "";
    for (size_t i = 0; i < result->notes.count && !*text; i++) {
        const struct note *note = &result->notes.items[i];
        if (printed_scale_is_in(note) && strncasecmp(note->value, name, length) == 0 &&
            strncmp(note->value + length, words[0], strlen(words[0])) == 0)
            text = note->value + length;
    }
    free(name);
    return (struct printed_scale){factor_after(text, words[0]), factor_after(text, words[1]),
                                  factor_after(text, words[2])};
}
