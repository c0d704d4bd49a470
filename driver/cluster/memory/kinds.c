#include "cluster/memory/kinds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"

const struct memory_kind *const memory_kinds[MEMORY_KINDS] = {&host_memory, &cuda_memory};

char *residence_name(struct residence residence)
{
    const char *first = memory_kinds[residence.kinds[0]]->name;
    if (residence.kinds[0] == residence.kinds[1])
        return text_copy(first);
    return text_format("%s-to-%s", first, memory_kinds[residence.kinds[1]]->name);
}

static struct residence residence_at(int index)
{
    return (struct residence){{index / MEMORY_KINDS, index % MEMORY_KINDS}};
}

bool residence_parse(const char *text, struct residence *residence, struct problem *problem)
{
    struct names names = {0};
    for (int i = 0; i < MEMORY_KINDS * MEMORY_KINDS; i++)
        *APPEND(names.items, names.count) = residence_name(residence_at(i));
    int index = 0;
    bool known = names_choose(&names, "memory", text, &index, problem);
    *residence = residence_at(index);
    names_free(&names);
    return known;
}
