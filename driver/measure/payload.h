/* The bytes that a delivery check sends. */
#ifndef PIPESWEEP_PAYLOAD_H
#define PIPESWEEP_PAYLOAD_H

#include <stddef.h>
#include <stdint.h>

/* Fills a receive buffer before a check. No payload byte has this value, so even one byte that did
 * not arrive is seen. */
#define POISON 0xa5

/* Names one payload, an endless sequence of bytes. */
uint64_t payload_key(int sender, uint64_t check, size_t message);

/* Writes the payload's bytes from `offset` on. */
void payload_fill(void *buffer, size_t bytes, uint64_t key, size_t offset);

/* These give the index of the first byte that differs, or `bytes`. */
size_t payload_mismatch(const void *buffer, size_t bytes, uint64_t key, size_t offset);
size_t poison_mismatch(const void *buffer, size_t bytes);

#endif
