/* The planned rounds of an acceptance. */
#include "unit.h"

#include "accept/schedule.h"
#include "base/memory.h"

#define MOST 130

static int hosts[MOST];
static int leaves[MOST];
static int meetings[MOST][MOST];

/* Hosts are numbered backwards, so that a place is never taken for a host. */
static struct lineup line_up(int count, int leaf_hosts)
{
    for (int place = 0; place < count; place++) {
        hosts[place] = count - 1 - place;
        leaves[place] = place / leaf_hosts;
    }
    return (struct lineup){hosts, leaves, count};
}

/* Checks that no host is in two pairs of a round. Frees the schedule, and gives its length. */
static size_t count_meetings(struct schedule *schedule)
{
    memset(meetings, 0, sizeof meetings);
    size_t count = schedule->count;
    for (struct round *round = schedule->rounds; round < schedule->rounds + count; round++) {
        int busy[MOST] = {0};
        for (struct pair *pair = round->pairs; pair < round->pairs + round->count; pair++) {
            assert_int_equal(busy[pair->initiator]++, 0);
            assert_int_equal(busy[pair->responder]++, 0);
            meetings[pair->initiator][pair->responder]++;
            meetings[pair->responder][pair->initiator]++;
        }
    }
    schedule_free(schedule);
    return count;
}

TEST(all_pairs_meet_once_in_the_fewest_rounds)
{
    for (int count = 2; count < MOST; count++) {
        struct lineup lineup = line_up(count, MOST);
        struct schedule schedule = {0};
        schedule_all_pairs(&schedule, &lineup);
        assert_int_equal(count_meetings(&schedule), count % 2 ? count : count - 1);
        for (int host = 0; host < count; host++)
            for (int other = 0; other < host; other++)
                assert_int_equal(meetings[host][other], 1);
    }
}

static void count_partners(int count, int place, int *near, int *far)
{
    *near = *far = 0;
    for (int other = 0; other < count; other++)
        *(leaves[other] == leaves[place] ? near : far) += meetings[hosts[place]][hosts[other]] > 0;
}

TEST(a_screen_is_short_and_has_near_and_far_partners)
{
    for (int count = 8; count < MOST; count++) {
        struct lineup lineup = line_up(count, 4);
        struct schedule schedule = {0};
        schedule_screen(&schedule, &lineup, 1 + count % 3);
        assert_in_range(count_meetings(&schedule), 1, 8);
        for (int place = 0; place < count; place++) {
            int near;
            int far;
            count_partners(count, place, &near, &far);
            assert_true(near > 0 || (place == count - 1 && count % 4 == 1));
            assert_true(far > 0);
        }
    }
}

TEST(one_host_meets_only_a_few)
{
    for (int count = 2; count < 40; count++)
        for (int place = 0; place < count; place++) {
            struct lineup lineup = line_up(count, 8);
            struct schedule schedule = {0};
            schedule_host(&schedule, &lineup, hosts[place]);
            assert_in_range(count_meetings(&schedule), 1, 15);
            int near;
            int far;
            count_partners(count, place, &near, &far);
            assert_int_equal(near + far, count > 6 ? 6 : count - 1);
            assert_true(count <= 8 || far > 0);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_pairs_meet_once_in_the_fewest_rounds),
        cmocka_unit_test(a_screen_is_short_and_has_near_and_far_partners),
        cmocka_unit_test(one_host_meets_only_a_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
