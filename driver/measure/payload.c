#include "measure/payload.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "modules/support/random.h"

#define EACH_BYTE 0x0101010101010101U
#define STEP 0x9e3779b97f4a7c15U
#define BLOCK_WORDS 512

uint64_t payload_key(int sender, uint64_t check, size_t message)
{
    return random_stream(random_stream(check, (uint64_t)sender), message);
}

/* Only additions and shifts, which compilers vectorise. */
static inline uint64_t payload_word(uint64_t counter)
{
    uint64_t word = counter ^ (counter >> 29);
    word |= (word - EACH_BYTE) & ~word & (0x80 * EACH_BYTE); /* no byte stays zero */
    return htole64(word ^ (POISON * EACH_BYTE));
}

void payload_fill(void *buffer, size_t bytes, uint64_t key, size_t offset)
{
    char *at = buffer;
    uint64_t counter = key + offset / 8 * STEP;
    uint64_t word = payload_word(counter);
    size_t head = MIN(bytes, 8 - offset % 8);
    memcpy(at, (char *)&word + offset % 8, head);
    at += head;
    bytes -= head;
    for (size_t i = 0; i < bytes / 8; i++) {
        counter += STEP;
        uint64_t whole = payload_word(counter);
        memcpy(at + 8 * i, &whole, 8);
    }
    word = payload_word(counter + STEP);
    memcpy(at + bytes / 8 * 8, &word, bytes % 8);
}

size_t payload_mismatch(const void *buffer, size_t bytes, uint64_t key, size_t offset)
{
    const unsigned char *found = buffer;
    unsigned char expected[8 * BLOCK_WORDS];
    for (size_t done = 0; done < bytes; done += sizeof expected) {
        size_t length = MIN(bytes - done, sizeof expected);
        payload_fill(expected, length, key, offset + done);
        if (memcmp(found + done, expected, length) == 0)
            continue;
        for (size_t i = 0; i < length; i++)
            if (found[done + i] != expected[i])
                return done + i;
    }
    return bytes;
}

size_t poison_mismatch(const void *buffer, size_t bytes)
{
    const unsigned char *found = buffer;
    if (bytes == 0 || (found[0] == POISON && memcmp(found, found + 1, bytes - 1) == 0))
        return bytes;
    size_t index = 0;
    while (index < bytes && found[index] == POISON)
        index++;
    return index;
}
