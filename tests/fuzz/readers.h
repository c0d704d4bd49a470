/* Gives the same bytes to every reader of users' files. It is libFuzzer's entry point; the unit
 * tests call it too. It aborts if a reader breaks its contract. */
#ifndef PIPESWEEP_FUZZ_READERS_H
#define PIPESWEEP_FUZZ_READERS_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#endif
