/* Slurm's host lists. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "fabric/topology.h"

#define DIGITS "0123456789"
#define DIGITS_MAX 18

struct range {
    unsigned long long first;
    unsigned long long last;
    int width;
};

/* Takes "07" or "01-04" and what ends it, a comma or the closing bracket. */
static bool take_range(const char **text, struct range *range)
{
    const char *at = *text;
    size_t digits = strspn(at, DIGITS);
    if (digits == 0 || digits > DIGITS_MAX)
        return false;
    range->width = (int)digits;
    range->first = range->last = strtoull(at, NULL, 10);
    at += digits;
    if (*at == '-') {
        digits = strspn(++at, DIGITS);
        if (digits == 0 || digits > DIGITS_MAX)
            return false;
        range->last = strtoull(at, NULL, 10);
        at += digits;
    }
    *text = at + 1;
    return range->first <= range->last && (*at == ',' || *at == ']');
}

/* Adds every name that `rest` spells after `stem`. */
static bool expand(const char *stem, const char *rest, size_t most, struct names *names,
                   struct problem *problem)
{
    int plain = (int)strcspn(rest, "[]");
    if (!rest[plain]) {
        if (names->count >= most)
            return REFUSE(problem, "more than %d names", TOPOLOGY_LIMIT_NAMES);
        *APPEND(names->items, names->count) = text_format("%s%s", stem, rest);
        return true;
    }
    const char *close = strchr(rest + plain, ']');
    if (rest[plain] != '[' || !close)
        return REFUSE(problem, "its brackets do not match");
    if (strlen(stem) > HOST_NAME_LIMIT)
        return REFUSE(problem, "a name has more than %d characters", HOST_NAME_LIMIT);

    bool ok = true;
    for (const char *at = rest + plain + 1; ok && at <= close;) {
        struct range range;
        if (!take_range(&at, &range))
            return REFUSE(problem, "brackets take numbers and rising ranges, as in n[01-04,07]");
        for (unsigned long long number = range.first; ok && number <= range.last; number++) {
            char *longer = text_format("%s%.*s%0*llu", stem, plain, rest, range.width, number);
            ok = expand(longer, close + 1, most, names, problem);
            free(longer);
        }
    }
    return ok;
}

bool hostlist_expand(const char *list, size_t most, struct names *names, struct problem *problem)
{
    bool ok = true;
    while (ok && *list) {
        size_t length = 0;
        size_t plain = 0;
        for (bool inside = false; list[length] && (inside || list[length] != ','); length++) {
            inside = list[length] == '[' || (inside && list[length] != ']');
            plain += !inside;
        }
        char *item = text_format("%.*s", (int)length, list);
        if (plain > HOST_NAME_LIMIT)
            ok = REFUSE(problem, "a name has more than %d characters", HOST_NAME_LIMIT);
        else if (length > 0)
            ok = expand("", item, most, names, problem);
        if (!ok)
            problem_prefix(problem, "\"%.60s\"", item);
        free(item);
        list += length + (list[length] == ',');
    }
    return ok;
}
