#include "import/likeness.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/collectives.h"
#include "results/patterns.h"

#define DATATYPE "datatype="

static const char *maker_in(const char *setting)
{
    static const char *const makers[] = {"cuda", "rocm"};
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (strstr(setting, OPTION_MEMORY) == setting && strstr(setting, makers[i]))
            return makers[i];
    return NULL;
}

char *setting_without_maker(const char *setting)
{
    const char *maker = maker_in(setting);
    if (!maker)
        return text_copy(setting);
    const char *at = strstr(setting, maker);
    return text_format("%.*sdevice%s", (int)(at - setting), setting, at + strlen(maker));
}

static bool has_option(const struct names *options, const char *setting)
{
    size_t length = strcspn(setting, "=") + 1;
    for (size_t i = 0; i < options->count; i++)
        if (strncmp(options->items[i], setting, length) == 0)
            return true;
    return false;
}

/* Another tool's file may leave out any option of a sweep, except that its buffers are then in host
 * memory. Between two such files an option marks a difference, except that not every tool prints a
 * collective's datatype and root. */
static bool may_leave_out(const struct named_curve *side, const struct named_curve *other,
                          const char *setting)
{
    bool seldom_printed =
        pattern_named(side->curve->keys[KEY_PATTERN])->all_ranks &&
        (strstr(setting, DATATYPE) == setting || strstr(setting, "root=") == setting);
    return side->imported && (!other->imported || seldom_printed) &&
           strstr(setting, OPTION_MEMORY) != setting;
}

/* As other tools' files would have them, which say "device" and name its maker apart, and "byte"
 * for characters that are only moved. */
static struct names settings_of(const struct named_curve *side)
{
    struct names settings = names_split(side->curve->keys[KEY_OPTIONS], " ");
    const char *variant = side->curve->keys[KEY_VARIANT];
    const struct collective *collective = collective_named(variant + (*variant == 'i'));
    int chars = names_find(&settings, DATATYPE "char");
    if (chars >= 0 && collective && !collective->sums) {
        free(settings.items[chars]);
        settings.items[chars] = text_copy(DATATYPE "byte");
    }
    for (size_t i = 0, count = settings.count; i < count; i++) {
        const char *maker = maker_in(settings.items[i]);
        if (!maker)
            continue;
        char *plain = setting_without_maker(settings.items[i]);
        free(settings.items[i]);
        settings.items[i] = plain;
        sentence_add(&settings, "accelerator=%s", maker);
    }
    return settings;
}

/* Whether `side` has each of the other's options, or does not say. */
static bool allows_options(const struct named_curve *side, const struct named_curve *other)
{
    struct names own = settings_of(side);
    struct names wanted = settings_of(other);
    bool allows = true;
    for (size_t i = 0; i < wanted.count; i++) {
        const char *setting = wanted.items[i];
        allows &= !*setting || names_find(&own, setting) >= 0 ||
                  (!has_option(&own, setting) && may_leave_out(side, other, setting));
    }
    names_free(&own);
    names_free(&wanted);
    return allows;
}

bool keys_may_agree(struct named_curve first, struct named_curve second, enum curve_key key)
{
    const char *a = first.curve->keys[key];
    const char *b = second.curve->keys[key];
    if (key == KEY_OPTIONS)
        return allows_options(&first, &second) && allows_options(&second, &first);
    return (first.imported && !*a) || (second.imported && !*b) || strcmp(a, b) == 0;
}
