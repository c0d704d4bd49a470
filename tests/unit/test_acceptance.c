/* Schedules and verdict together, as `accept` runs them, on clusters with planted faults. */
#include "cluster.h"

#include "accept/schedule.h"

#define SEEDS 40

enum fault {
    NONE,
    SLOW_HOST,
    SLOW_SENDER,
    SLOW_RECEIVER,
    LATE_HOST,
    FIFTH,
    SLOW_LINK,
    HALF_UPLINK,
    SLOW_FABRIC,
};

static int seeds = SEEDS;

/* One reading in so many is a hiccup; 0 for none. */
static void measure(struct cluster *cluster, struct schedule *schedule, size_t hiccups)
{
    struct readings *readings = &cluster->acceptance.readings;
    for (struct round *round = schedule->rounds; round < schedule->rounds + schedule->count;
         round++) {
        int flows[PAPER_HOSTS][2] = {0};
        for (struct pair *pair = round->pairs; pair < round->pairs + round->count; pair++) {
            bool far = cluster->leaf_of[pair->initiator] != cluster->leaf_of[pair->responder];
            flows[cluster->leaf_of[pair->initiator]][0] += far;
            flows[cluster->leaf_of[pair->responder]][1] += far;
        }
        uint32_t number = readings->count ? readings->rows[readings->count - 1].round + 1 : 1;
        for (size_t i = 0; i < round->count * 2 * readings->size_count; i++) {
            struct pair pair = round->pairs[i / 2 / readings->size_count];
            struct reading row = {.round = number, .phase = round->phase, .turn = i % 2};
            row.size = i / 2 % readings->size_count;
            row.src = row.turn ? pair.responder : pair.initiator;
            row.dst = row.turn ? pair.initiator : pair.responder;
            int sharing[] = {flows[cluster->leaf_of[row.src]][row.turn],
                             flows[cluster->leaf_of[row.dst]][!row.turn]};
            row.time_us =
                cluster_time_us(cluster, row.src, row.dst, readings->sizes[row.size], sharing);
            if (hiccups && random_below(&cluster->random, hiccups) == 0)
                row.time_us *= between(cluster, 1, 1.6);
            *APPEND(readings->rows, readings->count) = row;
        }
    }
    schedule_free(schedule);
}

static void run(struct cluster *cluster, enum scope scope, int focus, size_t hiccups)
{
    struct acceptance *acceptance = &cluster->acceptance;
    cluster_add_size(cluster, 8);
    cluster_add_size(cluster, 4 * MIB);
    acceptance->readings.scheduled = true;
    acceptance->run.scope = scope;
    acceptance->run.focus = text_copy(acceptance->readings.hosts.items[focus]);
    int hosts[PAPER_HOSTS];
    int unknown[PAPER_HOSTS] = {0};
    bool absent[PAPER_HOSTS] = {0};
    for (int host = 0; host < cluster->hosts; host++)
        hosts[host] = host;
    struct lineup lineup = {hosts,
                            acceptance->criteria.topology.switch_count ? cluster->leaf_of : unknown,
                            cluster->hosts};
    struct schedule schedule = {0};
    if (scope == SCOPE_ALL)
        schedule_all_pairs(&schedule, &lineup);
    else if (scope == SCOPE_SCREEN)
        schedule_screen(&schedule, &lineup, 1);
    else
        schedule_host(&schedule, &lineup, focus);

    struct problem problem = {0};
    struct verdict_input input = {&acceptance->readings, &acceptance->run, &acceptance->criteria};
    for (struct effort effort = {0}; schedule.count > 0;) {
        measure(cluster, &schedule, hiccups);
        struct verdict verdict = {0};
        assert_true(verdict_judge(&verdict, &input, &problem));
        schedule_follow_up(&schedule, &verdict, absent, &effort);
        verdict_free(&verdict);
    }
    acceptance->run.finished = true;
    assert_true(acceptance_conclude(acceptance, &problem));
}

static void draw_cluster(struct cluster *cluster, enum fault fault, uint64_t seed)
{
    uint64_t random = seed;
    int sizes[16] = {0};
    int count = (fault == HALF_UPLINK ? 3 : 1) + (int)random_below(&random, 6);
    int least = fault == HALF_UPLINK ? 4 : count == 1 ? 5 : count == 2 ? 3 : 2;
    int spread = 1 + (int)random_below(&random, 9);
    bool equal = fault == HALF_UPLINK || random_below(&random, 2);
    int largest = 0;
    for (int leaf = 0; leaf < count; leaf++) {
        sizes[leaf] = least + (equal ? spread - 1 : (int)random_below(&random, spread));
        largest = sizes[leaf] > largest ? sizes[leaf] : largest;
    }
    /* A slow link cannot be seen behind a narrow uplink. */
    bool narrow = fault != SLOW_LINK && random_below(&random, 2);
    double uplink = fmax(largest / (narrow ? 4.0 : 1), fault == HALF_UPLINK ? 2.1 : 1);
    static const double uplink_us[] = {0.06, 0.1, 0.15, 0.25, 0.5, 1};
    cluster_create(cluster, sizes, uplink * PAPER_RATE,
                   uplink_us[random_below(&random, COUNT_OF(uplink_us))], seed);
    if (random_below(&random, 2))
        cluster_tell_topology(cluster);
    if (fault == SLOW_FABRIC || random_below(&random, 3) == 0)
        cluster->acceptance.criteria.tolerances.line_rate_mb_per_s = PAPER_RATE;
}

static void spoil(struct cluster *cluster, int host, enum fault fault)
{
    double share = random_below(&cluster->random, 2) ? 0.85 : between(cluster, 0.2, 0.85);
    cluster->rates[host][0] *= fault == SLOW_HOST || fault == SLOW_SENDER ? share : 1;
    cluster->rates[host][1] *= fault == SLOW_HOST || fault == SLOW_RECEIVER ? share : 1;
    cluster->latency_us[host] += fault == LATE_HOST ? 0.5 * 0.85 / share : 0;
}

/* Gives the failures that the verdict should have. */
static char *plant(struct cluster *cluster, enum fault fault, int victim)
{
    struct text_builder builder;
    FILE *stream = text_begin(&builder);
    if (fault == FIFTH) {
        for (int host = 0, left = cluster->hosts / 5; host < cluster->hosts; host++) {
            if ((int)random_below(&cluster->random, cluster->hosts - host) >= left)
                continue;
            spoil(cluster, host, SLOW_HOST + random_below(&cluster->random, 4));
            fprintf(stream, "%shost n%d", left-- < cluster->hosts / 5 ? ", " : "", host);
        }
    } else if (fault == SLOW_LINK) {
        cluster->link[0] = victim / 2;
        cluster->link[1] = victim / 2 + 1 + (int)random_below(&cluster->random, cluster->hosts / 2);
        cluster->link_share = 0.85;
        fprintf(stream, "link n%d n%d", cluster->link[0], cluster->link[1]);
    } else if (fault == HALF_UPLINK) {
        cluster->uplink_rates[cluster->leaf_of[victim]] /= 2;
        fputs("group", stream);
        for (int host = 0; host < cluster->hosts; host++)
            if (cluster->leaf_of[host] == cluster->leaf_of[victim])
                fprintf(stream, " n%d", host);
    } else if (fault == SLOW_FABRIC) {
        for (int host = 0; host < cluster->hosts; host++)
            cluster->rates[host][0] *= 0.85;
        fputs("fabric", stream);
    } else if (fault != NONE) {
        spoil(cluster, victim, fault);
        fprintf(stream, "host n%d", victim);
    }
    return text_end(&builder);
}

static bool is_named_rightly(enum scope scope, enum fault fault, size_t hiccups, int seed)
{
    struct cluster cluster;
    draw_cluster(&cluster, fault, random_stream(seed, fault));
    int victim = (int)random_below(&cluster.random, cluster.hosts);
    char *planted = plant(&cluster, fault, victim);
    run(&cluster, scope, victim, hiccups);
    const struct verdict *verdict = &cluster.acceptance.verdict;
    char *found = failures_of(verdict);
    bool right = strcmp(found, planted) == 0 && verdict->gaps.count == 0;
    if (!right)
        print_message("scope %d, fault %d, seed %d, %d hosts on %d leaves, taken for %d: \"%s\" "
                      "instead of \"%s\"; %s\n",
                      scope, fault, seed, cluster.hosts, cluster.leaf_count,
                      verdict->leaves.inferred ? verdict->leaves.count : 0, found, planted,
                      verdict->gaps.count ? verdict->gaps.items[0] : "complete");
    free(found);
    free(planted);
    acceptance_free(&cluster.acceptance);
    return right;
}

static void check(enum scope scope, enum fault last, size_t hiccups)
{
    int wrong = 0;
    for (enum fault fault = NONE; fault <= last; fault++)
        for (int seed = 0; seed < seeds; seed++)
            wrong += !is_named_rightly(scope, fault, hiccups, seed);
    assert_int_equal(wrong, 0);
}

TEST(all_pairs_name_exactly_the_fault)
{
    check(SCOPE_ALL, SLOW_FABRIC, 0);
}

TEST(hiccups_condemn_nobody)
{
    check(SCOPE_ALL, SLOW_FABRIC, 200);
}

TEST(a_screen_names_exactly_the_bad_hosts)
{
    check(SCOPE_SCREEN, FIFTH, 0);
}

TEST(one_host_is_judged_by_a_few)
{
    check(SCOPE_HOST, LATE_HOST, 0);
}

static void expect(struct cluster *cluster, enum scope scope, const char *failures)
{
    run(cluster, scope, 0, 0);
    char *found = failures_of(&cluster->acceptance.verdict);
    assert_string_equal(found, failures);
    assert_int_equal(cluster->acceptance.verdict.gaps.count, 0);
    free(found);
    acceptance_free(&cluster->acceptance);
}

TEST(a_delay_just_past_the_tolerance_is_the_host_s)
{
    for (int seed = 0; seed < seeds; seed++) {
        struct cluster cluster;
        draw_cluster(&cluster, LATE_HOST, seed);
        cluster.latency_us[1] += 0.25;
        expect(&cluster, SCOPE_ALL, "host n1");
    }
}

TEST(contention_drains_nobody_where_latency_shows_no_leaves)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){16, 16, 16, 16, 0}, 4 * PAPER_RATE, 0, 1);
    cluster.uplink_rates[1] /= 2;
    cluster.rates[40][0] *= 0.85;
    run(&cluster, SCOPE_ALL, 0, 0);
    char *found = failures_of(&cluster.acceptance.verdict);
    assert_string_equal(found, "host n40");
    assert_int_equal(cluster.acceptance.verdict.gaps.count, 1);
    free(found);
    acceptance_free(&cluster.acceptance);
}

TEST(a_screen_sees_through_contention_in_every_round)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){32, 32, 32, 32, 32, 32, 32, 32, 0}, 8 * PAPER_RATE, 0.25, 1);
    for (int host = 0; host < cluster.hosts; host++)
        cluster.leaf_of[host] = host % 8;
    cluster.rates[77][1] *= 0.85;
    expect(&cluster, SCOPE_SCREEN, "host n77");
}

TEST(contention_between_leaves_misses_no_line_rate)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){8, 8, 8, 0}, 2 * PAPER_RATE, 8, 1);
    cluster.acceptance.criteria.tolerances.line_rate_mb_per_s = PAPER_RATE;
    expect(&cluster, SCOPE_SCREEN, "");
}

TEST(two_late_neighbours_are_no_group)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){7, 7, 19, 25, 0}, 25 * PAPER_RATE, 0.5, 1);
    cluster.latency_us[12] += 0.5;
    cluster.latency_us[13] += 0.5;
    expect(&cluster, SCOPE_SCREEN, "host n12, host n13");
}

TEST(uplinks_in_proportion_to_their_leaves_pass)
{
    struct cluster cluster;
    int sizes[] = {16, 12, 8, 16, 0};
    cluster_create(&cluster, sizes, PAPER_RATE, 0.25, 1);
    for (int leaf = 0; leaf < 4; leaf++)
        cluster.uplink_rates[leaf] *= sizes[leaf] / 4.0;
    expect(&cluster, SCOPE_ALL, "");
}

TEST(uplinks_narrower_than_a_host_pass_only_if_all_are)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){3, 3, 3, 0}, 0.75 * PAPER_RATE, 0.25, 1);
    expect(&cluster, SCOPE_ALL, "");
    cluster_create(&cluster, (int[]){3, 3, 3, 0}, 3 * PAPER_RATE, 0.25, 1);
    cluster.uplink_rates[2] = 0.75 * PAPER_RATE;
    expect(&cluster, SCOPE_ALL, "group n6 n7 n8");
}

TEST(small_leaves_do_not_hide_a_weak_uplink)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){8, 2, 8, 3, 4, 0}, 8 * PAPER_RATE, 0.25, 1);
    cluster.uplink_rates[0] /= 2;
    expect(&cluster, SCOPE_ALL, "group n0 n1 n2 n3 n4 n5 n6 n7");
}

TEST(one_sound_uplink_shows_up_the_rest)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){3, 3, 3, 3, 0}, 1.5 * PAPER_RATE, 0.25, 1);
    cluster.uplink_rates[3] *= 2;
    expect(&cluster, SCOPE_ALL, "group n0 n1 n2, group n3 n4 n5, group n6 n7 n8");
}

TEST(a_small_leaf_in_proportion_is_no_lost_cable)
{
    static const int sizes[][4] = {{8, 6, 3, 0}, {8, 8, 2, 0}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct cluster cluster;
        cluster_create(&cluster, sizes[i], PAPER_RATE, 0.25, 1);
        for (int leaf = 0; leaf < 3; leaf++)
            cluster.uplink_rates[leaf] = PAPER_RATE * sizes[i][leaf] / 2;
        expect(&cluster, SCOPE_ALL, "");
    }
}

TEST(a_narrow_uplink_never_passes_where_latency_shows_no_leaves)
{
    for (int size = 4; size <= 16; size += 4)
        for (int variant = 0; variant < 4; variant++) {
            bool halved = variant % 2;
            struct cluster cluster;
            cluster_create(&cluster, (int[]){size, size, size, size, 0},
                           size * PAPER_RATE / (variant < 2 ? 1 : 4), 0, 1);
            cluster.uplink_rates[1] /= halved ? 2 : 1;
            run(&cluster, SCOPE_ALL, 0, 0);
            assert_int_equal(verdict_status(&cluster.acceptance.verdict) != STATUS_DONE, halved);
            acceptance_free(&cluster.acceptance);
        }
}

TEST(a_link_slower_than_its_load_explains_is_found)
{
    struct cluster cluster;
    cluster_create(&cluster, (int[]){8, 8, 8, 8, 0}, 2 * PAPER_RATE, 0.25, 1);
    cluster.link[0] = 3;
    cluster.link[1] = 20;
    cluster.link_share = 0.2;
    expect(&cluster, SCOPE_ALL, "link n3 n20");
}

/* An argument asks for that many seeds. */
int main(int argc, char **argv)
{
    seeds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : SEEDS;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_pairs_name_exactly_the_fault),
        cmocka_unit_test(hiccups_condemn_nobody),
        cmocka_unit_test(a_screen_names_exactly_the_bad_hosts),
        cmocka_unit_test(one_host_is_judged_by_a_few),
        cmocka_unit_test(a_delay_just_past_the_tolerance_is_the_host_s),
        cmocka_unit_test(contention_drains_nobody_where_latency_shows_no_leaves),
        cmocka_unit_test(a_screen_sees_through_contention_in_every_round),
        cmocka_unit_test(contention_between_leaves_misses_no_line_rate),
        cmocka_unit_test(two_late_neighbours_are_no_group),
        cmocka_unit_test(uplinks_in_proportion_to_their_leaves_pass),
        cmocka_unit_test(uplinks_narrower_than_a_host_pass_only_if_all_are),
        cmocka_unit_test(small_leaves_do_not_hide_a_weak_uplink),
        cmocka_unit_test(one_sound_uplink_shows_up_the_rest),
        cmocka_unit_test(a_small_leaf_in_proportion_is_no_lost_cable),
        cmocka_unit_test(a_narrow_uplink_never_passes_where_latency_shows_no_leaves),
        cmocka_unit_test(a_link_slower_than_its_load_explains_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
