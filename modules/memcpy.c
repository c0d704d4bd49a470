/* A copy within one rank: what the memory system allows. */
#include "modules/module.h"

#include <string.h>

static const struct module_variant variants[] = {
    {"libc", "the C library's memcpy, within one rank", MODULE_ONEWAY | MODULE_LOCAL | MODULE_REAL},
    {0},
};

static void Setup(void *state, const struct module_config *config)
{
    (void)state;
    (void)config;
}

static void SendData(void *state, const struct transfer *transfer)
{
    (void)state;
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
    .Setup = Setup,
    .SendData = SendData,
    .RecvData = RecvData,
};
