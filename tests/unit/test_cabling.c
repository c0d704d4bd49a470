/* What the cabling shows by itself: nothing on a sound fabric, and one oddity for one fault. */
#include "unit.h"

#include "base/memory.h"
#include "fabric/cabling.h"

static const struct port_speed narrow = {3125, "1xEDR"};
static const struct port_speed fdr = {6818, "4xFDR"};
static const struct port_speed edr = {12500, "4xEDR"};
static const struct port_speed hdr = {25000, "4xHDR"};

static struct topology fabric;
static int group_of[1024];

static void begin(int switches)
{
    topology_free(&fabric);
    fabric.cabled = true;
    fabric.switches = allocate(switches, sizeof *fabric.switches);
    fabric.switch_count = switches;
}

static void add_hosts(int switch_index, int count, struct port_speed speed, int group)
{
    for (int i = 0; i < count; i++) {
        size_t index = fabric.attachment_count;
        group_of[index] = group;
        *APPEND(fabric.attachments, fabric.attachment_count) = (struct attachment){
            text_format("n%zu", index), text_copy("mlx5_0"), switch_index, .speed = speed};
    }
}

static void add_cables(int from, int to, int count, struct port_speed speed)
{
    for (int i = 0; i < count; i++)
        *APPEND(fabric.cables, fabric.cable_count) = (struct cable){{from, to}, .speed = speed};
}

/* Switches 0 to 2 are the spines. */
static void add_leaf(int leaf, int hosts, struct port_speed host_speed, int parallel,
                     struct port_speed uplink_speed)
{
    add_hosts(leaf, hosts, host_speed, 0);
    for (int spine = 0; spine < 3; spine++)
        add_cables(leaf, spine, parallel, uplink_speed);
}

static void two_levels(int leaves, int parallel, struct port_speed uplink_speed)
{
    begin(16);
    for (int leaf = 0; leaf < leaves; leaf++)
        add_leaf(3 + leaf, 6, edr, parallel, uplink_speed);
}

/* A pod has three leaves and then two switches above them, each with `cores` of its own. */
static void three_levels(int pods, int cores)
{
    begin(5 * pods + 2 * cores);
    for (int pod = 0; pod < pods; pod++)
        for (int plane = 0; plane < 2; plane++) {
            for (int leaf = 0; leaf < 3; leaf++) {
                add_hosts(5 * pod + leaf, 2, edr, 0);
                add_cables(5 * pod + leaf, 5 * pod + 3 + plane, 2, edr);
            }
            for (int core = 0; core < cores; core++)
                add_cables(5 * pod + 3 + plane, 5 * pods + plane * cores + core, 1, hdr);
        }
}

/* Each oddity as "KIND INDEX EVIDENCE;", with "?" in front where it is not certain. */
static void assert_oddities(const char *expected)
{
    static const char *const kinds[] = {"port", "cable", "switch"};
    struct oddity *oddities;
    size_t count = cabling_oddities(&fabric, group_of, &oddities);
    struct text_builder text;
    text_begin(&text);
    for (size_t i = 0; i < count; i++) {
        assert_true(oddities[i].mb_per_s < oddities[i].usual_mb_per_s);
        fprintf(text.stream, "%s%s %d %s;", oddities[i].certain ? "" : "?", kinds[oddities[i].kind],
                oddities[i].index, oddities[i].evidence);
    }
    assert_string_equal(text_end(&text), expected);
    free(text.text);
    oddities_free(oddities, count);
}

static void assert_only(int kind, int index)
{
    struct oddity *oddities;
    assert_int_equal(cabling_oddities(&fabric, group_of, &oddities), 1);
    assert_int_equal(oddities->kind, kind);
    assert_int_equal(oddities->index, index);
    assert_true(oddities->certain);
    oddities_free(oddities, 1);
}

/* The fabric is sound; then each cable in turn is narrow, and missing. */
static void assert_every_cable_is_found(void)
{
    assert_oddities("");
    for (int i = 0; i < (int)fabric.cable_count; i++) {
        struct cable sound = fabric.cables[i];
        fabric.cables[i].speed = (struct port_speed){sound.speed.mb_per_s / 4, "1x"};
        assert_only(ODD_CABLE, i);
        fabric.cables[i] = fabric.cables[--fabric.cable_count];
        assert_only(ODD_UPLINKS, sound.switches[0]);
        fabric.cable_count++;
        fabric.cables[i] = sound;
    }
}

TEST(any_one_cable_of_a_fat_tree_is_found)
{
    for (int count = 2; count <= 4; count++)
        for (int parallel = 1; parallel <= 2; parallel++) {
            two_levels(count, parallel, parallel == 1 ? hdr : edr);
            assert_every_cable_is_found();
            add_hosts(0, 3, fdr, 0);
            add_hosts(1, 8, hdr, -1);
            assert_every_cable_is_found();
            three_levels(count, parallel);
            assert_every_cable_is_found();
        }
    three_levels(3, 2);
    for (int core = 15; core < 19; core++)
        add_hosts(core, 2, edr, -1);
    assert_every_cable_is_found();
}

TEST(evidence_gives_both_sides)
{
    two_levels(2, 2, edr);
    fabric.attachments[7].speed = fdr;
    fabric.cables[1].speed = narrow;
    fabric.cable_count--;
    assert_oddities("port 7 runs at 4xFDR, and its like at 4xEDR;"
                    "cable 1 runs at 1xEDR, and its like at 4xEDR;"
                    "switch 4 has 5 uplinks, and leaves like it have 6;");
    fabric.cabled = false;
    assert_oddities("");
}

TEST(generations_are_a_design)
{
    two_levels(2, 2, edr);
    add_leaf(5, 6, fdr, 1, fdr);
    add_leaf(6, 6, hdr, 1, hdr);
    add_hosts(3, 1, fdr, 1);
    add_hosts(3, 1, narrow, -1);
    add_hosts(4, 1, hdr, 0);
    assert_oddities("");
    for (size_t i = 0; i < fabric.cable_count; i++)
        if (fabric.cables[i].switches[1] == 0)
            fabric.cables[i].speed = fdr;
    assert_oddities("");
    begin(1);
    add_hosts(0, 2, fdr, 0);
    add_hosts(0, 3, edr, 0);
    assert_oddities("?port 0 runs at 4xFDR, and its like at 4xEDR;"
                    "?port 1 runs at 4xFDR, and its like at 4xEDR;");
}

TEST(a_hosts_adapters_may_differ)
{
    begin(1);
    add_hosts(0, 3, hdr, 0);
    add_hosts(0, 3, edr, 0);
    for (int i = 3; i < 6; i++) {
        fabric.attachments[i].host[1] = (char)('0' + i - 3);
        fabric.attachments[i].adapter[5] = '1';
    }
    assert_oddities("");
    fabric.attachments[4].speed = narrow;
    assert_only(ODD_HOST_PORT, 4);
}

TEST(part_filled_leaves_may_have_fewer_uplinks)
{
    two_levels(2, 2, edr);
    add_leaf(5, 1, edr, 2, edr);
    assert_oddities("");
    add_leaf(6, 3, edr, 1, edr);
    assert_oddities("?switch 6 has 3 uplinks, and leaves like it have 6;");
    fabric.cable_count--;
    assert_only(ODD_UPLINKS, 6);
}

TEST(what_lies_outside_the_job_is_no_yardstick)
{
    two_levels(2, 2, edr);
    add_hosts(5, 4, edr, -1);
    add_cables(5, 0, 2, edr);
    add_cables(5, 1, 1, edr);
    assert_oddities("");
    for (int first = 0; first < 36; first += 2)
        for (int end = first + 2; end <= 36; end += 2) {
            three_levels(3, 2);
            for (int i = 0; i < 36; i++)
                group_of[i] = i >= first && i < end ? 0 : -1;
            assert_oddities("");
        }
}

/* Sound whichever switches hold the job; and a narrow cable is still found. */
static void assert_mesh_is_sound(void)
{
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < fabric.attachment_count; i++)
            group_of[i] = rand_r(&seed) % (1 + round % 20) == 0 ? 0 : -1;
        assert_oddities("");
    }
    memset(group_of, 0, sizeof group_of);
    fabric.cables[0].speed = narrow;
    assert_only(ODD_CABLE, 0);
}

TEST(tori_and_dragonflies_are_sound)
{
    for (int wraps = 0; wraps <= 1; wraps++) {
        begin(16);
        for (int i = 0; i < 16; i++) {
            add_hosts(i, i == 5 ? 1 : 4, edr, 0);
            add_cables(i, i / 4 * 4 + (i + 1) % 4, wraps || i % 4 < 3 ? 2 : 0, hdr);
            add_cables(i, (i + 4) % 16, wraps || i < 12, edr);
        }
        assert_mesh_is_sound();
    }
    begin(16);
    for (int i = 0; i < 16; i++) {
        add_hosts(i, 4, edr, 0);
        for (int other = i + 1; other % 4 != 0; other++)
            add_cables(i, other, 1, edr);
        add_cables(i, i % 4 * 4 + i / 4, i % 4 > i / 4, fdr);
    }
    assert_mesh_is_sound();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_cable_of_a_fat_tree_is_found),
        cmocka_unit_test(evidence_gives_both_sides),
        cmocka_unit_test(generations_are_a_design),
        cmocka_unit_test(a_hosts_adapters_may_differ),
        cmocka_unit_test(part_filled_leaves_may_have_fewer_uplinks),
        cmocka_unit_test(what_lies_outside_the_job_is_no_yardstick),
        cmocka_unit_test(tori_and_dragonflies_are_sound),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    topology_free(&fabric);
    return failed;
}
