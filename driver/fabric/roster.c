#include "fabric/roster.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/hostlist.h"
#include "fabric/topology.h"

#define BRIEF_WIDTH 80
/* In place of an index, where several hosts have the same stem. */
#define SEVERAL HOSTS_MAX

/* Without the domain, in lower case. The caller frees it. */
static char *stem_of(const char *name)
{
    char *stem = text_format("%.*s", (int)strcspn(name, "."), name);
    for (char *at = stem; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return stem;
}

static int look_up(struct hsearch_data table, const char *key)
{
    ENTRY *found;
    return hsearch_r((ENTRY){(char *)key}, FIND, &found, &table) ? (int)(intptr_t)found->data : -1;
}

static void enter(struct hsearch_data *table, char *key, int index)
{
    ENTRY *entry;
    hsearch_r((ENTRY){key, (void *)(intptr_t)index}, ENTER, &entry, table);
    if (entry->key != key)
        entry->data = (void *)SEVERAL;
}

bool roster_add(struct roster *roster, const char *name, int *index, struct problem *problem)
{
    *index = roster->names.count > 0 ? look_up(roster->by_name, name) : -1;
    if (*index >= 0)
        return true;
    if (!*name || strlen(name) > HOST_NAME_LIMIT)
        return REFUSE(problem, "a host's name must have 1 to %d characters", HOST_NAME_LIMIT);
    for (const char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at))
            return REFUSE(problem, "the host name \"%s\" holds a control character", name);
    if (roster->names.count == HOSTS_MAX)
        return REFUSE(problem, "more than %d hosts; take the cluster in parts", HOSTS_MAX);
    if (roster->names.count == 0 &&
        !(hcreate_r(4 * HOSTS_MAX, &roster->by_name) && hcreate_r(4 * HOSTS_MAX, &roster->by_stem)))
        return FAIL(problem, STATUS_INCOMPLETE, "out of memory");

    *index = (int)roster->names.count;
    names_add(&roster->names, name);
    *APPEND(roster->stems.items, roster->stems.count) = stem_of(name);
    enter(&roster->by_name, roster->names.items[*index], *index);
    enter(&roster->by_stem, roster->stems.items[*index], *index);
    return true;
}

int roster_find(const struct roster *roster, const char *name)
{
    if (roster->names.count == 0)
        return -1;
    int index = look_up(roster->by_name, name);
    if (index >= 0)
        return index;
    char *stem = stem_of(name);
    index = look_up(roster->by_stem, stem);
    free(stem);
    if (index < 0 || index == SEVERAL)
        return -1;
    const char *own = roster->names.items[index];
    return !strchr(name, '.') || !strchr(own, '.') || strcasecmp(name, own) == 0 ? index : -1;
}

void roster_free(struct roster *roster)
{
    if (roster->names.count > 0) {
        hdestroy_r(&roster->by_name);
        hdestroy_r(&roster->by_stem);
    }
    names_free(&roster->names);
    names_free(&roster->stems);
    *roster = (struct roster){0};
}

/* Free only `items`. */
static struct names borrow_names(const struct roster *roster, const int *hosts, int count)
{
    struct names borrowed = {allocate(count, sizeof(char *)), count};
    for (int i = 0; i < count; i++)
        borrowed.items[i] = roster->names.items[hosts[i]];
    names_sort(&borrowed);
    return borrowed;
}

char *roster_list(const struct roster *roster, const int *hosts, int count)
{
    struct names borrowed = borrow_names(roster, hosts, count);
    char *list = names_join(&borrowed, " ");
    free(borrowed.items);
    return list;
}

char *names_brief(const struct names *names)
{
    char *brief = hostlist_compress(names);
    const char *comma = strlen(brief) > BRIEF_WIDTH ? memrchr(brief, ',', BRIEF_WIDTH) : NULL;
    if (comma) {
        char *whole = brief;
        brief = text_format("%.*s,... (%zu in all)", (int)(comma - whole), whole, names->count);
        free(whole);
    }
    return brief;
}

char *roster_brief(const struct roster *roster, const int *hosts, int count)
{
    struct names borrowed = borrow_names(roster, hosts, count);
    char *brief = names_brief(&borrowed);
    free(borrowed.items);
    return brief;
}
