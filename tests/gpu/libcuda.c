/* A stand-in for NVIDIA's driver library. As on a real GPU, the CPU faults on device memory,
 * nothing works without a context, and a copy on the device is not there before the next
 * synchronization.
 *
 * GPUS=N is how many there are (2), each with 256 MiB. GPU_FAULT=flip spoils what is copied on the
 * device. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "standin.h"

#define DEVICE_BYTES ((size_t)256 << 20)

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_CONTEXT = 201,
};

static void *current;
static char *forbidden; /* what the caller is given, */
static char *contents;  /* and where the bytes are */
static size_t used;
static struct {
    char *to;
    const char *from;
    size_t bytes;
} pending;

void *standin_contents(const void *buffer)
{
    uintptr_t offset = (uintptr_t)buffer - (uintptr_t)forbidden;
    return offset < used ? contents + offset : (void *)buffer;
}

static char *at(uint64_t address)
{
    return standin_contents((void *)(uintptr_t)address); // NOLINT(performance-no-int-to-ptr)
}

static int is_device(uint64_t address)
{
    return (uintptr_t)at(address) != address;
}

int cuGetErrorString(int error, const char **text)
{
    *text = error == NO_DEVICE       ? "no CUDA-capable device is detected"
            : error == OUT_OF_MEMORY ? "out of memory"
                                     : NULL;
    return *text ? SUCCESS : INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
    const char *gpus = getenv("GPUS");
    *count = gpus ? (int)strtol(gpus, NULL, 10) : 2;
    return SUCCESS;
}

int cuInit(unsigned flags)
{
    int count;
    cuDeviceGetCount(&count);
    return flags ? INVALID_VALUE : count ? SUCCESS : NO_DEVICE;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return SUCCESS;
}

int cuDeviceGetName(char *name, int length, int device)
{
    snprintf(name, length, "Stand-in GPU %d", device);
    return SUCCESS;
}

int cuDeviceGetPCIBusId(char *address, int length, int device)
{
    snprintf(address, length, "0000:%02X:00.0", 0xA0 + device);
    return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    (void)device;
    *context = &current;
    return SUCCESS;
}

int cuCtxSetCurrent(void *context)
{
    current = context;
    return SUCCESS;
}

int cuCtxSynchronize(void)
{
    if (pending.bytes) {
        memmove(pending.to, pending.from, pending.bytes);
        if (getenv("GPU_FAULT"))
            pending.to[pending.bytes - 1] ^= 0x10;
    }
    pending.bytes = 0;
    return current ? SUCCESS : INVALID_CONTEXT;
}

int cuMemGetInfo_v2(size_t *free, size_t *total)
{
    *total = DEVICE_BYTES;
    *free = DEVICE_BYTES - used;
    return SUCCESS;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    if (!current || bytes == 0)
        return current ? INVALID_VALUE : INVALID_CONTEXT;
    if (bytes > DEVICE_BYTES - used)
        return OUT_OF_MEMORY;
    if (!forbidden) {
        forbidden = mmap(NULL, DEVICE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        contents =
            mmap(NULL, DEVICE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    *address = (uintptr_t)forbidden + used;
    used += bytes;
    return SUCCESS;
}

int cuMemFree_v2(uint64_t address)
{
    return is_device(address) ? SUCCESS : INVALID_VALUE;
}

int cuMemsetD8_v2(uint64_t address, unsigned char byte, size_t bytes)
{
    if (!is_device(address) || !is_device(address + bytes - 1))
        return INVALID_VALUE;
    memset(at(address), byte, bytes);
    return SUCCESS;
}

int cuMemcpy(uint64_t to, uint64_t from, size_t bytes)
{
    if (bytes > 0 && !is_device(to) && !is_device(from))
        return INVALID_VALUE; /* the real one allows it, but here it means that no GPU is used */
    if (is_device(to) && is_device(from))
        pending = (__typeof__(pending)){at(to), at(from), bytes};
    else
        memcpy(at(to), at(from), bytes);
    return SUCCESS;
}

int cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags)
{
    return bytes == 0 || flags || standin_contents(memory) != memory ? INVALID_VALUE : SUCCESS;
}

int cuMemHostUnregister(void *memory)
{
    (void)memory;
    return SUCCESS;
}
