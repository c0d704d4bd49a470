#include "modules/strided/section.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "modules/support/bytes.h"

/* Saturates at SIZE_MAX. */
static size_t multiply_add(size_t first, size_t second, size_t addend)
{
    return size_sum(size_product(first, second), addend);
}

struct section section_shape(size_t bytes, uint32_t block, uint32_t stride, int dimensions)
{
    struct section section = {bytes, block, stride};
    double side = round(pow(ceil((double)bytes / block), 1.0 / dimensions));
    for (int inner = 0; inner < dimensions - 1; inner++)
        section.count[inner] = (uint32_t)fmin(fmax(side, 1), UINT32_MAX);
    return section;
}

size_t section_pitch(const struct section *section, int dimension)
{
    size_t pitch = section->stride;
    for (int inner = 0; inner < dimension; inner++)
        pitch = multiply_add(pitch, section->count[inner], pitch);
    return pitch;
}

/* Of the block with this index. */
static size_t block_offset(const struct section *section, size_t index)
{
    size_t offset = 0;
    int dimension = 0;
    for (; dimension < 2 && section->count[dimension]; dimension++) {
        offset = multiply_add(index % section->count[dimension], section_pitch(section, dimension),
                              offset);
        index /= section->count[dimension];
    }
    return multiply_add(index, section_pitch(section, dimension), offset);
}

size_t section_offset(const struct section *section, size_t position)
{
    return size_sum(block_offset(section, position / section->block), position % section->block);
}

size_t section_span(const struct section *section)
{
    return section->bytes ? size_sum(section_offset(section, section->bytes - 1), 1) : 0;
}

bool section_fits(const struct section *section, size_t room)
{
    return section->block > 0 && section->stride >= section->block &&
           (section->count[0] > 0 || section->count[1] == 0) && room < SIZE_MAX &&
           section_span(section) <= room;
}

static inline __attribute__((always_inline)) void
copy_each(char *to, size_t to_step, const char *from, size_t from_step, size_t count, size_t block)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, block);
}

/* A block of any length from `move` to twice that, as two moves that overlap. */
static inline __attribute__((always_inline)) void copy_short(char *to, size_t to_step,
                                                             const char *from, size_t from_step,
                                                             size_t count, size_t block,
                                                             size_t move)
{
    if (block == move) {
        copy_each(to, to_step, from, from_step, count, move);
        return;
    }
    for (size_t i = 0; i < count; i++)
        copy_ends(to + i * to_step, from + i * from_step, block, move);
}

/* A call to memcpy costs more than a short block does, so those get moves of a constant length. */
static void copy_blocks(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                        size_t block)
{
    if (block > 64)
        copy_each(to, to_step, from, from_step, count, block);
    else if (block >= 32)
        copy_short(to, to_step, from, from_step, count, block, 32);
    else if (block >= 16)
        copy_short(to, to_step, from, from_step, count, block, 16);
    else if (block >= 8)
        copy_short(to, to_step, from, from_step, count, block, 8);
    else if (block >= 4)
        copy_short(to, to_step, from, from_step, count, block, 4);
    else if (block >= 2)
        copy_short(to, to_step, from, from_step, count, block, 2);
    else
        copy_each(to, to_step, from, from_step, count, 1);
}

/* Each step takes the whole blocks that are left of a row, or else a part of one block. */
static __attribute__((noinline)) void walk(const struct section *section, size_t position,
                                           size_t length, char *to, const char *from, bool packing)
{
    for (size_t done = 0; done < length;) {
        size_t offset = 0;
        size_t block = section->block;
        size_t row_left = section->count[0];
        /* A short message would spend more on these divisions than on its bytes. */
        if (position + done > 0) {
            size_t index = (position + done) / block;
            size_t within = (position + done) % block;
            offset = block_offset(section, index) + within;
            row_left -= row_left ? index % row_left : 0;
            block -= within;
        }
        block = MIN(block, length - done);
        size_t count =
            block < section->block || block == length - done ? 1 : (length - done) / block;
        count = row_left ? MIN(count, row_left) : count;
        if (packing)
            copy_blocks(to + done, block, from + offset, section->stride, count, block);
        else
            copy_blocks(to + offset, section->stride, from + done, block, count, block);
        done += count * block;
    }
}

/* The common short message, which would spend more on the walk than on its bytes. */
static bool is_plain_row(const struct section *section, size_t position, size_t length)
{
    return position == 0 && section->count[0] == 0 && length % section->block == 0;
}

void section_pack(const struct section *section, const char *array, size_t position, size_t length,
                  char *packed)
{
    if (is_plain_row(section, position, length))
        copy_blocks(packed, section->block, array, section->stride, length / section->block,
                    section->block);
    else
        walk(section, position, length, packed, array, true);
}

void section_unpack(const struct section *section, char *array, size_t position, size_t length,
                    const char *packed)
{
    if (is_plain_row(section, position, length))
        copy_blocks(array, section->stride, packed, section->block, length / section->block,
                    section->block);
    else
        walk(section, position, length, array, packed, false);
}
