/* Seeded random numbers that are the same on every rank and every platform (SplitMix64). */
#ifndef PIPESWEEP_RANDOM_H
#define PIPESWEEP_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Any value of `state` is a good seed. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* The seed of one of many independent streams, such as a rank's. */
static inline uint64_t random_stream(uint64_t seed, uint64_t stream)
{
    uint64_t state = random_next(&seed) ^ stream;
    return random_next(&state);
}

static inline size_t random_below(uint64_t *state, size_t bound)
{
    return random_next(state) % bound;
}

static inline void random_shuffle(uint64_t *state, size_t *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        size_t pick = random_below(state, left);
        size_t item = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = item;
    }
}

#endif
