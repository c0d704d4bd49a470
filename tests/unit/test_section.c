#include "unit.h"

#include <sys/param.h>

#include "modules/strided/section.h"
#include "modules/support/random.h"

/* Every packed byte's place, by counting through the array as nested loops would. */
static size_t *places_of(const struct section *section)
{
    size_t *places = calloc(section->bytes + 1, sizeof *places);
    size_t row = (section->count[0] + 1) * (size_t)section->stride;
    size_t plane = (section->count[1] + 1) * row;
    size_t byte = 0, x = 0, y = 0, z = 0;
    for (size_t i = 0; i < section->bytes; i++) {
        places[i] = z * plane + y * row + x * section->stride + byte;
        if (++byte < section->block)
            continue;
        byte = 0;
        if (++x != section->count[0])
            continue;
        x = 0;
        if (++y != section->count[1])
            continue;
        y = 0;
        z++;
    }
    return places;
}

static void check_copy(const struct section *section, size_t piece, uint64_t *random)
{
    size_t *places = places_of(section);
    size_t span = section_span(section);
    assert_int_equal(span, section->bytes ? places[section->bytes - 1] + 1 : 0);
    char *source = calloc(span + 1, 1);
    char *copy = calloc(span + 1, 1);
    char *expected = calloc(span + 1, 1);
    char *packed = malloc(piece);
    for (size_t i = 0; i < span; i++)
        source[i] = (char)(1 + random_below(random, 255));
    for (size_t position = 0; position < section->bytes; position += piece) {
        size_t length = MIN(piece, section->bytes - position);
        section_pack(section, source, position, length, packed);
        section_unpack(section, copy, position, length, packed);
        assert_int_equal(section_offset(section, position), places[position]);
        for (size_t i = 0; i < length; i++) {
            assert_int_equal(packed[i], source[places[position + i]]);
            expected[places[position + i]] = packed[i];
        }
    }
    assert_memory_equal(copy, expected, span + 1);
    free(packed);
    free(expected);
    free(copy);
    free(source);
    free(places);
}

TEST(pieces_of_any_length_copy_the_section_and_no_gap)
{
    uint64_t random = 1;
    for (int i = 0; i < 3000; i++) {
        uint32_t block = 1 + i % 100;
        struct section section = section_shape(random_below(&random, 3000), block,
                                               block + random_below(&random, 9), 1 + i % 3);
        check_copy(&section, 1 + random_below(&random, i % 2 ? 50 : 4000), &random);
    }
}

TEST(shapes_are_squares_and_cubes)
{
    struct section square = section_shape(8 * 100, 8, 64, 2);
    assert_true(square.count[0] == 10 && square.count[1] == 0);
    assert_int_equal(section_span(&square), 9 * 11 * 64 + 9 * 64 + 8);
    struct section cube = section_shape(8 * 1000, 8, 64, 3);
    assert_true(cube.count[0] == 10 && cube.count[1] == 10);
}

TEST(a_descriptor_fits_only_if_every_byte_does)
{
    struct section section = {20, 8, 64};
    assert_true(section_fits(&section, 132));
    assert_false(section_fits(&section, 131));
    const struct section wrong[] = {
        {20, 0, 64},
        {20, 8, 7},
        {20, 8, 64, {0, 1}},
        {UINT64_MAX, 1, 1},
        {(1ULL << 33) + 1, 1, 1U << 31}, /* its span wraps round to 1 */
        {UINT64_MAX, 1, UINT32_MAX, {UINT32_MAX, UINT32_MAX}},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(section_fits(&wrong[i], 1 << 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_of_any_length_copy_the_section_and_no_gap),
        cmocka_unit_test(shapes_are_squares_and_cubes),
        cmocka_unit_test(a_descriptor_fits_only_if_every_byte_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
