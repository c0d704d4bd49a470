/* The small arrays that a module keeps in its state. */
#ifndef PIPESWEEP_MODULE_TABLE_H
#define PIPESWEEP_MODULE_TABLE_H

#include "modules/module.h"

/* A zeroed array for the caller to free, never NULL: without memory, the job ends. */
void *table_allocate(const struct module_config *config, size_t count, size_t item_bytes);

#endif
