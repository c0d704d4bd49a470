#include "fabric/hostlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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
            return REFUSE(problem, "more than %zu names", most);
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

/* Whether `name` is `model` with some number in place of the one that starts at `stem`. */
static bool differs_in_number(const char *model, const char *name, size_t stem)
{
    if (strncmp(model, name, stem) != 0)
        return false;
    size_t model_digits = strspn(model + stem, DIGITS);
    size_t digits = strspn(name + stem, DIGITS);
    return model_digits > 0 && model_digits <= DIGITS_MAX && digits > 0 && digits <= DIGITS_MAX &&
           strcmp(model + stem + model_digits, name + stem + digits) == 0;
}

/* The length of what two names share, up to the number in which they part. */
static size_t common_stem(const char *first, const char *second)
{
    size_t stem = 0;
    while (first[stem] && first[stem] == second[stem])
        stem++;
    while (stem > 0 && isdigit((unsigned char)first[stem - 1]))
        stem--;
    return stem;
}

/* Writes the range that starts with the first name, and returns how many names it covers. */
static size_t write_range(FILE *stream, char *const *names, size_t count, size_t stem)
{
    int width = (int)strspn(names[0] + stem, DIGITS);
    unsigned long long first = strtoull(names[0] + stem, NULL, 10);
    size_t covered = 1;
    for (; covered < count; covered++) {
        char next[DIGITS_MAX + 3];
        const char *number = names[covered] + stem;
        size_t digits = snprintf(next, sizeof next, "%0*llu", width, first + covered);
        if (strspn(number, DIGITS) != digits || strncmp(number, next, digits) != 0)
            break;
    }
    fprintf(stream, "%0*llu", width, first);
    if (covered > 1)
        fprintf(stream, "-%0*llu", width, first + covered - 1);
    return covered;
}

/* Writes the first name with those after it that fit in its brackets, and returns their number. */
static size_t write_item(FILE *stream, char *const *names, size_t count)
{
    size_t stem = count > 1 ? common_stem(names[0], names[1]) : 0;
    size_t alike = 1;
    while (alike < count && differs_in_number(names[0], names[alike], stem))
        alike++;
    if (alike == 1) {
        fputs(names[0], stream);
        return 1;
    }
    fprintf(stream, "%.*s[", (int)stem, names[0]);
    for (size_t done = 0; done < alike;) {
        done += write_range(stream, names + done, alike - done, stem);
        fputc(done < alike ? ',' : ']', stream);
    }
    fputs(names[0] + stem + strspn(names[0] + stem, DIGITS), stream);
    return alike;
}

char *hostlist_compress(const struct names *sorted)
{
    struct text_builder list;
    FILE *stream = text_begin(&list);
    for (size_t done = 0; done < sorted->count;) {
        fputs(done ? "," : "", stream);
        done += write_item(stream, sorted->items + done, sorted->count - done);
    }
    return text_end(&list);
}
