#include "unit.h"

#include "base/memory.h"
#include "measure/ladder.h"
#include "measure/steps/bisect.h"
#include "modules/support/random.h"

/* A link whose time is multiplied by `factor` from `threshold` on. */
struct model {
    uint64_t threshold;
    double factor;
    uint64_t random;
    int probes_left;
};

static double true_us(const struct model *model, uint64_t bytes)
{
    return (0.6 + (double)bytes / 5000) * (bytes >= model->threshold ? model->factor : 1);
}

/* Every sample strays by up to 2%, and one in twenty is disturbed. */
static double probe(void *context, uint64_t bytes)
{
    struct model *model = context;
    double noise = 0.98 + 0.04 * (double)random_below(&model->random, 1000) / 1000;
    if (model->probes_left-- == 0)
        return NAN;
    return true_us(model, bytes) * noise * (random_below(&model->random, 20) ? 1 : 3);
}

static struct steps search(struct model model)
{
    struct sizes sizes = {0};
    sizes_add_rungs(&sizes, (struct ladder){.perturbation = 3}, 1, 8 << 20);
    struct curve curve = {0};
    for (size_t i = 0; i < sizes.count; i++)
        curve_add_point(&curve, sizes.bytes[i])->values[VALUE_TIME_US] =
            true_us(&model, sizes.bytes[i]);
    struct steps steps = {0};
    size_t count;
    struct gap *gaps = gaps_to_search(&curve, &count);
    for (size_t i = 0; i < count && bisect_gap(&gaps[i], probe, &model, &steps); i++)
        continue;
    free(gaps);
    free(curve.points);
    free(sizes.bytes);
    return steps;
}

TEST(a_rise_or_a_fall_is_found_to_the_byte_through_noise)
{
    static const double factors[] = {1.25, 2, 0.8, 0.5};
    uint64_t random = 1;
    int found = 0;
    for (int trial = 0; trial < 400; trial++) {
        uint64_t threshold = 2 + random_below(&random, (size_t)8 << trial % 20);
        struct steps steps = search((struct model){threshold, factors[trial / 20 % 4], random, -1});
        assert_in_range(steps.count, 0, 1);
        if (steps.count) {
            assert_int_equal(steps.items[0].after_bytes, threshold);
            assert_int_equal(steps.items[0].before_bytes, threshold - 1);
            found++;
        }
        free(steps.items);
    }
    assert_in_range(found, 392, 400);
}

TEST(a_small_jump_is_no_step)
{
    for (uint64_t seed = 0; seed < 100; seed++)
        assert_int_equal(search((struct model){5000, 1.075, seed, -1}).count, 0);
}

TEST(a_search_that_is_cut_short_claims_nothing)
{
    assert_int_equal(search((struct model){5000, 2, 1, 40}).count, 0);
}

TEST(each_curve_s_steps_come_back_from_the_notes)
{
    struct result result = {0};
    const char *keys[KEY_COUNT] = {"mpi", "send", "", "pingpong", "bounce", "", "2"};
    struct step both[] = {{63, 64, 0.5, 0.75}, {8195, 12285, 20000, 1.5}};
    steps_note(&result, result_add_curve(&result, keys),
               &(struct steps){both, 2, &(struct stretch){8195, 65536}, 1});
    keys[KEY_RANKS] = "4";
    steps_note(&result, result_add_curve(&result, keys), &(struct steps){0});
    keys[KEY_RANKS] = "8";
    result_add_curve(&result, keys);

    struct steps steps;
    assert_true(steps_read(&result, &result.curves[0], &steps));
    assert_int_equal(steps.count, 2);
    assert_memory_equal(steps.items, both, sizeof both);
    assert_true(steps_cover(&steps, &both[0]));
    assert_false(steps_cover(&steps, &both[1]));
    steps_free(&steps);
    assert_true(steps_read(&result, &result.curves[1], &steps));
    assert_int_equal(steps.count, 0);
    assert_false(steps_read(&result, &result.curves[2], &steps));
    notes_set(&result.notes, "steps", "mpi:send, pingpong, bounce buffers, 2 ranks: 1 us at 6");
    assert_false(steps_read(&result, &result.curves[0], &steps));
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rise_or_a_fall_is_found_to_the_byte_through_noise),
        cmocka_unit_test(a_small_jump_is_no_step),
        cmocka_unit_test(a_search_that_is_cut_short_claims_nothing),
        cmocka_unit_test(each_curve_s_steps_come_back_from_the_notes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
