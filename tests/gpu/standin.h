#ifndef PIPESWEEP_STANDIN_H
#define PIPESWEEP_STANDIN_H

#include <stddef.h>
#include <stdint.h>

/* Where the CPU can reach a buffer's bytes: the buffer itself, unless it is the device's. */
void *standin_contents(const void *buffer);

int cuGetErrorString(int error, const char **text);
int cuDeviceGetCount(int *count);
int cuInit(unsigned flags);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int length, int device);
int cuDeviceGetPCIBusId(char *address, int length, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuCtxSynchronize(void);
int cuMemGetInfo_v2(size_t *free, size_t *total);
int cuMemAlloc_v2(uint64_t *address, size_t bytes);
int cuMemFree_v2(uint64_t address);
int cuMemsetD8_v2(uint64_t address, unsigned char byte, size_t bytes);
int cuMemcpy(uint64_t to, uint64_t from, size_t bytes);
int cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags);
int cuMemHostUnregister(void *memory);

#endif
