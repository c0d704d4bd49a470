#include "measure/ladder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/units.h"

static void sizes_add(struct sizes *sizes, uint64_t bytes)
{
    size_t place = sizes->count;
    while (place > 0 && sizes->bytes[place - 1] > bytes)
        place--;
    if (place > 0 && sizes->bytes[place - 1] == bytes)
        return;
    sizes->bytes = grow(sizes->bytes, sizes->count, sizeof bytes);
    memmove(&sizes->bytes[place + 1], &sizes->bytes[place], (sizes->count - place) * sizeof bytes);
    sizes->bytes[place] = bytes;
    sizes->count++;
}

static uint64_t next_rung(struct ladder ladder, uint64_t rung)
{
    if (rung < 2 || ladder.powers_only)
        return rung ? 2 * rung : 1;
    bool is_power = (rung & (rung - 1)) == 0;
    return is_power ? rung / 2 * 3 : rung / 3 * 4;
}

void sizes_add_rungs(struct sizes *sizes, struct ladder ladder, uint64_t first, uint64_t last)
{
    /* From 2 up, the ladder is the plain one stretched so that its rung 2 comes to `first`. */
    uint64_t stretch = first < 2 ? 1 : first / 2;
    uint64_t shift = first < 2 ? 0 : first % 2;
    for (uint64_t rung = first < 2 ? first : 2; rung * stretch + shift <= last;
         rung = next_rung(ladder, rung)) {
        uint64_t bytes = rung * stretch + shift;
        sizes_add(sizes, bytes);
        if ((next_rung(ladder, rung) - rung) * stretch > ladder.perturbation + 1) {
            sizes_add(sizes, bytes - ladder.perturbation);
            sizes_add(sizes, bytes + ladder.perturbation);
        }
    }
}

static bool add_range(struct sizes *sizes, struct ladder ladder, uint64_t low, uint64_t high)
{
    struct sizes around = {0};
    sizes_add_rungs(&around, ladder, 0, high + ladder.perturbation);
    bool any = false;
    for (size_t i = 0; i < around.count; i++) {
        if (around.bytes[i] >= low && around.bytes[i] <= high) {
            sizes_add(sizes, around.bytes[i]);
            any = true;
        }
    }
    free(around.bytes);
    return any;
}

static bool add_item(struct sizes *sizes, struct ladder ladder, char *item, struct problem *problem)
{
    const char *first = strsep(&item, ":");
    uint64_t low;
    uint64_t high;
    if (!parse_size(first, &low, problem))
        return false;
    if (!item) {
        sizes_add(sizes, low);
        return true;
    }
    if (!parse_size(item, &high, problem))
        return false;
    if (low > high)
        return REFUSE(problem, "the range %s:%s runs backwards", first, item);
    return add_range(sizes, ladder, low, high) ||
           REFUSE(problem, "the ladder has no size in %s:%s; list the sizes with commas", first,
                  item);
}

bool sizes_parse(struct sizes *sizes, struct ladder ladder, const char *text,
                 struct problem *problem)
{
    struct names items = names_split(text, ",");
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = add_item(sizes, ladder, items.items[i] + strspn(items.items[i], " "), problem) &&
             (sizes->count <= SIZES_MAX || REFUSE(problem, "more than %d sizes", SIZES_MAX));
    names_free(&items);
    return ok;
}
