/* A copy within one rank: what the memory system allows. */
#include "modules/module.h"

#include <string.h>

enum {
    LIBC,
    DEVICE
};

#define LOCAL (MODULE_ONEWAY | MODULE_LOCAL | MODULE_REAL)

static const struct module_variant variants[] = {
    [LIBC] = {"libc", "the C library's memcpy, within one rank", LOCAL},
    [DEVICE] = {"device", "with --memory, the GPU driver's copy", LOCAL | MODULE_ANY_MEMORY},
    {0},
};

struct state {
    void (*device_copy)(void *to, const void *from, size_t bytes);
};

static const char *Refuse(const struct module_config *config)
{
    return config->variant == DEVICE && !config->device_copy
               ? "it needs --memory, such as host-to-cuda"
               : NULL;
}

static void Setup(void *state, const struct module_config *config)
{
    ((struct state *)state)->device_copy = config->device_copy;
}

static void SendData(void *state, const struct transfer *transfer)
{
    const struct state *self = state;
    if (self->device_copy)
        self->device_copy(transfer->to, transfer->from, transfer->bytes);
    else
        memcpy(transfer->to, transfer->from, transfer->bytes);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    (void)state;
    (void)transfer;
}

const struct module memcpy_module = {
    .name = "memcpy",
    .description = "a copy within one rank: what the memory system allows",
    .variants = variants,
    .state_bytes = sizeof(struct state),
    .Refuse = Refuse,
    .Setup = Setup,
    .SendData = SendData,
    .RecvData = RecvData,
};
