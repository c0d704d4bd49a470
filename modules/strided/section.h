/* A rectangular section of an array of 1 to 3 dimensions, and packing it. No MPI.
 *
 * The section is a sequence of blocks. `stride` bytes separate the starts of a row's blocks, a row
 * has count[0] blocks, and a plane has count[1] rows. The outermost dimension has the count 0: it
 * goes on until `bytes` are reached, so the last plane, row and block can be short. The array is
 * one element wider than the section in each inner dimension, so no two dimensions merge.
 */
#ifndef PIPESWEEP_SECTION_H
#define PIPESWEEP_SECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* This is also the descriptor that travels, without the counts that its dimensions leave at 0. */
struct section {
    uint64_t bytes;
    uint32_t block;
    uint32_t stride;
    uint32_t count[2];
};

static inline size_t section_descriptor_bytes(int dimensions)
{
    return offsetof(struct section, count) + (size_t)(dimensions - 1) * sizeof(uint32_t);
}

/* As near to a square or a cube as `bytes` allow. */
struct section section_shape(size_t bytes, uint32_t block, uint32_t stride, int dimensions);

/* The distance between two rows (dimension 1) or planes (2), in bytes; SIZE_MAX on overflow. */
size_t section_pitch(const struct section *section, int dimension);

/* From the first byte to just past the last; SIZE_MAX on overflow. */
size_t section_span(const struct section *section);

/* Whether any bit pattern is a section inside `room` bytes. All else takes that for granted. */
bool section_fits(const struct section *section, size_t room);

/* Where in the array the packed byte at `position` belongs. */
size_t section_offset(const struct section *section, size_t position);

/* Copy the packed bytes from `position` to `position + length` out of the array, or into it. */
void section_pack(const struct section *section, const char *array, size_t position, size_t length,
                  char *packed);
void section_unpack(const struct section *section, char *array, size_t position, size_t length,
                    const char *packed);

#endif
