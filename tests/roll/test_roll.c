/* Whom a roll call blames, and what a stale or broken card in its box can do. */
#include "../unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "accept/roll/box.h"
#include "base/memory.h"
#include "fabric/hostlist.h"

struct cluster {
    struct card *cards;
    int ranks;
};

static void call(struct cluster cluster, const char *sides, int from, int to)
{
    struct card *card = &cluster.cards[to];
    if (sides[from] == sides[to] && sides[from] != '-' &&
        strcmp(card->host, cluster.cards[from].host) != 0 && !card_has_heard(card, from) &&
        card->heard_count < (int)COUNT_OF(card->heard))
        card->heard[card->heard_count++] = from;
}

/* A letter for each rank: those with the same one reach each other, and '-' reaches nobody. */
static struct cluster call_roll(const char *sides, int rails)
{
    int ranks = (int)strlen(sides);
    struct cluster cluster = {allocate(ranks, sizeof(struct card)), ranks};
    for (int rank = 0; rank < ranks; rank++) {
        struct card *card = &cluster.cards[rank];
        *card = (struct card){rank, .port_count = 2, .ports = {{"eth0"}, {"eth1"}},
                              .rail = rails > 1 ? rank % rails : -1};
        snprintf(card->host, sizeof card->host, "n%d", rank / rails);
    }
    int partners[PARTNERS_MAX];
    for (int rank = 0; rank < ranks; rank++)
        for (int i = roll_partners(rank, ranks, partners); i-- > 0;)
            call(cluster, sides, rank, partners[i]);
    for (int rank = 0; rank < ranks; rank++)
        for (int other = 0; cluster.cards[rank].heard_count == 0 && other < ranks; other++)
            call(cluster, sides, rank, other);
    return cluster;
}

static struct cluster without_card(struct cluster cluster, int rank)
{
    cluster.cards[rank] = (struct card){0};
    return cluster;
}

/* Frees the cluster. */
static void expect(struct cluster cluster, const char *hosts, const char *unreachable,
                   const char *ports_down, const char *said)
{
    struct names listed = {0};
    assert_true(!hosts || hostlist_expand(hosts, HOSTS_MAX, &listed, &(struct problem){0}));
    struct tally tally;
    tally_cards(&tally, cluster.cards, cluster.ranks, &listed);
    char *found[] = {names_join(&tally.unreachable, ","), names_join(&tally.ports_down, ",")};
    assert_string_equal(found[0], unreachable);
    assert_string_equal(found[1], ports_down);
    assert_contains(tally.summary, said);
    free(found[0]);
    free(found[1]);
    tally_free(&tally);
    names_free(&listed);
    free(cluster.cards);
}

TEST(a_host_that_is_alone_fails_whatever_its_rank)
{
    expect(call_roll("-aa", 1), NULL, "n0", "", "did not reach n0");
    expect(call_roll("aaa-", 1), NULL, "n3", "", "did not reach n3");
    expect(call_roll("a--a", 1), NULL, "n1,n2", "", "n[1-2]");
    expect(call_roll("aabb-", 1), NULL, "n4", "", "n4");
    char sides[HOSTS_MAX + 1] = {0};
    memset(sides, 'a', HOSTS_MAX);
    sides[1234] = '-';
    expect(call_roll(sides, 1), NULL, "n1234", "", "n1234");
}

TEST(no_split_fails_a_host_that_has_company)
{
    for (unsigned split = 0; split < 1U << 9; split++) {
        char sides[10] = {0};
        for (int rank = 0; rank < 9; rank++)
            sides[rank] = split >> rank & 1 ? 'a' : 'b';
        int side = __builtin_popcount(split);
        if (side >= 2 && side <= 7)
            expect(call_roll(sides, 1), NULL, "", "", "cannot reach each other");
    }
}

TEST(nor_does_a_dead_fabric_or_a_cut_between_two)
{
    expect(call_roll("--", 1), NULL, "", "", "n0 and n1");
    expect(call_roll("aa---", 1), NULL, "", "", "proves no fault");
    struct cluster cluster = call_roll("aaa", 1);
    cluster.cards[1].heard_count = cluster.cards[2].heard_count = 1;
    cluster.cards[1].heard[0] = cluster.cards[2].heard[0] = 0;
    expect(cluster, NULL, "", "", "n1 and n2");
    expect(call_roll("aaa", 1), NULL, "", "", "each answered");
}

TEST(a_host_without_a_card_takes_the_launchers_list)
{
    expect(without_card(call_roll("aa-a", 1), 2), NULL, "", "", "rank 2, whose host");
    expect(without_card(call_roll("aa-a", 1), 2), "n[3,0,9,1]", "n9", "", "reach n9");
    expect(without_card(call_roll("aa-a", 1), 2), "m[0-3]", "", "", "rank 2, whose host");
    expect(without_card(call_roll("a-", 1), 1), "n[0-1]", "", "", "from n1");
    /* One that was heard, and two that may hear each other. */
    expect(without_card(call_roll("aaaa", 1), 2), "n[0-3]", "", "", "from n2");
    expect(without_card(without_card(call_roll("aaaabb", 1), 4), 5), "n[0-5]", "", "", "n[4-5]");
}

TEST(nobody_is_unreachable_while_a_rank_is_starting)
{
    struct cluster cluster = call_roll("aa-a", 1);
    cluster.cards[2].starting = true;
    expect(cluster, "n[0-3]", "", "", "did not finish starting on n2");
}

TEST(one_silent_rank_is_its_adapter)
{
    expect(call_roll("aaa-aa", 2), NULL, "n1 eth1", "", "n1");
    expect(call_roll("aaa-", 2), NULL, "n1 eth1", "", "n1");
    expect(call_roll("aa--aa", 2), NULL, "n1", "", "n1");
    /* Separate rails; one of them with only two ends; and a rail that is dead. */
    expect(call_roll("ababab", 2), NULL, "", "", "--adapter");
    expect(call_roll("a-a-", 2), NULL, "", "", "cannot reach");
    expect(call_roll("a-a-a-", 2), NULL, "", "", "cannot reach");
}

TEST(a_port_that_is_down_fails_unless_it_is_so_on_most)
{
    struct cluster cluster = call_roll("--", 1);
    cluster.cards[1].ports[0].down = true;
    expect(cluster, NULL, "", "n1 eth0", "down on n1");
    cluster = call_roll("aa-", 1);
    for (int rank = 0; rank < 3; rank++)
        cluster.cards[rank].ports[1].down = true;
    cluster.cards[2].ports[0].down = true;
    expect(cluster, NULL, "n2", "n2 eth0", "reach n2");
}

TEST(the_box_gives_only_fresh_and_sound_cards_and_is_claimed_once)
{
    char box[] = "/tmp/pipesweep-test-XXXXXX";
    assert_non_null(mkdtemp(box));
    struct cluster cluster = call_roll("aaaa", 1);
    cluster.cards[3].heard[0] = 4;
    for (int rank = 0; rank < 4; rank++)
        assert_true(box_put(box, &cluster.cards[rank]));
    char *stale = text_format("%s/rank-2", box);
    assert_int_equal(utimensat(AT_FDCWD, stale, (struct timespec[2]){{1}, {1}}, 0), 0);
    free(stale);

    memset(cluster.cards + 1, 0, 3 * sizeof *cluster.cards);
    box_read(box, cluster.cards, 4, 0, 60);
    assert_string_equal(cluster.cards[1].host, "n1");
    assert_string_equal(cluster.cards[2].host, "");
    assert_string_equal(cluster.cards[3].host, "");
    assert_true(box_claim(box, 4, 0));
    assert_false(box_claim(box, 4, 3));
    free(cluster.cards);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_that_is_alone_fails_whatever_its_rank),
        cmocka_unit_test(no_split_fails_a_host_that_has_company),
        cmocka_unit_test(nor_does_a_dead_fabric_or_a_cut_between_two),
        cmocka_unit_test(a_host_without_a_card_takes_the_launchers_list),
        cmocka_unit_test(nobody_is_unreachable_while_a_rank_is_starting),
        cmocka_unit_test(one_silent_rank_is_its_adapter),
        cmocka_unit_test(a_port_that_is_down_fails_unless_it_is_so_on_most),
        cmocka_unit_test(the_box_gives_only_fresh_and_sound_cards_and_is_claimed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
