#include "modules/support/table.h"

#include <stdlib.h>

void *table_allocate(const struct module_config *config, size_t count, size_t item_bytes)
{
    void *items = calloc(count ? count : 1, item_bytes);
    if (!items)
        config->fail(MODULE_REFUSED, "no memory for a table of %zu entries", count);
    return items;
}
