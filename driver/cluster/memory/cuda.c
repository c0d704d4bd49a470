/* An NVIDIA GPU's memory, through the driver's library. That is loaded when it is first needed, so
 * the program builds without a toolkit and starts without a GPU. */
#include <ctype.h>
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/memory/kinds.h"
#include "cluster/watchdog.h"

#define LIBRARY "libcuda.so.1"

/* As in cuda.h, where a result and a device are ints, and 0 is success. A device's address is 64
 * bits, in the same space as the host's. */
static struct driver {
    int (*error_text)(int result, const char **text);
    int (*init)(unsigned flags);
    int (*device_count)(int *count);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int length, int device);
    int (*device_address)(char *address, int length, int device);
    int (*context_retain)(void **context, int device);
    int (*context_set)(void *context);
    int (*synchronize)(void);
    int (*memory_info)(size_t *free, size_t *total);
    int (*allocate)(uint64_t *address, size_t bytes);
    int (*release)(uint64_t address);
    int (*set)(uint64_t address, unsigned char byte, size_t bytes);
    int (*copy)(uint64_t to, uint64_t from, size_t bytes);
    int (*pin)(void *memory, size_t bytes, unsigned flags);
    int (*unpin)(void *memory);
} driver;

static bool load(struct problem *problem)
{
    const struct {
        const char *symbol;
        void *function;
    } entries[] = {
        {"cuGetErrorString", &driver.error_text},
        {"cuInit", &driver.init},
        {"cuDeviceGetCount", &driver.device_count},
        {"cuDeviceGet", &driver.device_get},
        {"cuDeviceGetName", &driver.device_name},
        {"cuDeviceGetPCIBusId", &driver.device_address},
        {"cuDevicePrimaryCtxRetain", &driver.context_retain},
        {"cuCtxSetCurrent", &driver.context_set},
        {"cuCtxSynchronize", &driver.synchronize},
        {"cuMemGetInfo_v2", &driver.memory_info},
        {"cuMemAlloc_v2", &driver.allocate},
        {"cuMemFree_v2", &driver.release},
        {"cuMemsetD8_v2", &driver.set},
        {"cuMemcpy", &driver.copy},
        {"cuMemHostRegister_v2", &driver.pin},
        {"cuMemHostUnregister", &driver.unpin},
    };
    void *library = dlopen(LIBRARY, RTLD_NOW);
    bool whole = library != NULL;
    for (size_t i = 0; whole && i < COUNT_OF(entries); i++) {
        void *function = dlsym(library, entries[i].symbol);
        memcpy(entries[i].function, &function, sizeof function);
        whole = function != NULL;
    }
    return whole || REFUSE(problem, "there is no NVIDIA driver to use: %s", dlerror());
}

static const char *text_of(int result)
{
    const char *text = NULL;
    driver.error_text(result, &text);
    return text ? text : "an unknown error";
}

static bool succeeded(int result, const char *doing, struct problem *problem)
{
    return result == 0 ||
           REFUSE(problem, "the NVIDIA driver cannot %s: %s", doing, text_of(result));
}

static bool describe(int index, struct device *described, struct problem *problem)
{
    int device;
    bool known =
        succeeded(driver.device_get(&device, index), "name a GPU", problem) &&
        succeeded(driver.device_name(described->name, sizeof described->name, device), "name a GPU",
                  problem) &&
        succeeded(driver.device_address(described->address, sizeof described->address, device),
                  "name a GPU", problem);
    for (char *at = described->address; known && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return known;
}

static bool list(struct device devices[DEVICES_MAX], int *count, struct problem *problem)
{
    bool ok = load(problem) && succeeded(driver.init(0), "start", problem) &&
              succeeded(driver.device_count(count), "count the GPUs", problem) &&
              (*count > 0 || REFUSE(problem, "the NVIDIA driver shows no GPU"));
    *count = ok ? MIN(*count, DEVICES_MAX) : 0;
    for (int i = 0; ok && i < *count; i++)
        ok = describe(i, &devices[i], problem);
    return ok;
}

/* The primary context is the one that an MPI library uses too. It lasts as long as the process. */
static bool choose(int index, struct problem *problem)
{
    int device;
    void *context;
    return succeeded(driver.device_get(&device, index), "open the GPU", problem) &&
           succeeded(driver.context_retain(&context, device), "open the GPU", problem) &&
           succeeded(driver.context_set(context), "open the GPU", problem);
}

static char *allocate_on_device(size_t bytes, struct problem *problem)
{
    uint64_t address;
    int result = driver.allocate(&address, bytes);
    if (result == 0)
        return (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
    size_t free_bytes = 0;
    driver.memory_info(&free_bytes, &(size_t){0});
    problem_set(problem, STATUS_USAGE,
                "cannot get %s of the GPU's memory, of which %s is free: %s; lower --sizes",
                format_memory((double)bytes).text, format_memory((double)free_bytes).text,
                text_of(result));
    return NULL;
}

static void release(char *memory, size_t bytes)
{
    (void)bytes;
    driver.release((uintptr_t)memory);
}

/* Although these calls are not the asynchronous ones, most return before the device has finished.
 */
static void finish(int result)
{
    result = result ? result : driver.synchronize();
    if (result == 0)
        return;
    struct problem problem;
    problem_set(&problem, STATUS_INCOMPLETE, "the GPU failed: %s", text_of(result));
    watchdog_abort(&problem);
}

static void set(char *memory, int byte, size_t bytes)
{
    finish(driver.set((uintptr_t)memory, (unsigned char)byte, bytes));
}

static void copy(void *to, const void *from, size_t bytes)
{
    finish(driver.copy((uintptr_t)to, (uintptr_t)from, bytes));
}

static bool pin(char *memory, size_t bytes, struct problem *problem)
{
    return succeeded(driver.pin(memory, bytes, 0), "lock the host's buffers", problem);
}

static void unpin(char *memory)
{
    driver.unpin(memory);
}

const struct memory_kind cuda_memory = {
    .name = "cuda",
    .allocate = allocate_on_device,
    .release = release,
    .set = set,
    .copy = copy,
    .list = list,
    .choose = choose,
    .pin = pin,
    .unpin = unpin,
    .mpi_query = "MPIX_Query_cuda_support",
};
