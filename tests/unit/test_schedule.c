#include "unit.h"

#include <stdbool.h>

#include "modules/bcast/schedule.h"

#define MOST_RANKS 33
#define MOST_STEPS 64
#define MOST_BYTES 128

/* A rank that follows its steps on a network without buffers, where a send waits for its receive.
 */
struct actor {
    struct step steps[MOST_STEPS]; /* a move that is done has its bytes set to 0 */
    size_t count;
    size_t next;
    bool has[MOST_BYTES];
    bool had[MOST_BYTES]; /* before the step at hand */
};

static void deliver(struct actor *sender, struct actor *receiver)
{
    struct move *send = &sender->steps[sender->next].send;
    struct move *receive = &receiver->steps[receiver->next].receive;
    assert_true(send->offset == receive->offset && send->bytes == receive->bytes);
    for (size_t i = send->offset; i < send->offset + send->bytes; i++) {
        assert_true(i < MOST_BYTES && sender->had[i] && !receiver->has[i]);
        receiver->has[i] = true;
    }
    send->bytes = receive->bytes = 0;
}

static bool advance(struct actor *actors, int rank)
{
    struct actor *actor = &actors[rank];
    if (actor->next == actor->count)
        return false;
    const struct step *step = &actor->steps[actor->next];
    if (!step->send.bytes && !step->receive.bytes) {
        memcpy(actor->had, actor->has, sizeof actor->had);
        actor->next++;
        return true;
    }
    struct actor *peer = &actors[step->send.peer];
    if (!step->send.bytes || peer->next == peer->count || !peer->steps[peer->next].receive.bytes ||
        peer->steps[peer->next].receive.peer != rank)
        return false;
    deliver(actor, peer);
    return true;
}

/* Fails on a deadlock, a byte sent before it has come, or one that comes twice. */
static void play(const struct broadcast *broadcast, struct actor *actors)
{
    for (int rank = 0; rank < broadcast->ranks; rank++) {
        struct actor *actor = &actors[rank];
        actor->count = schedule_steps(broadcast, rank, actor->steps);
        actor->next = 0;
        assert_true(actor->count <= schedule_most_steps(broadcast->ranks));
        for (size_t i = 0; i < MOST_BYTES; i++)
            actor->had[i] = actor->has[i] = rank == broadcast->root && i < broadcast->bytes;
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < broadcast->ranks; rank++)
            moved |= advance(actors, rank);
    }
    for (int rank = 0; rank < broadcast->ranks; rank++)
        assert_int_equal(actors[rank].next, actors[rank].count);
}

static void check_outcome(const struct broadcast *broadcast)
{
    struct actor actors[MOST_RANKS];
    play(broadcast, actors);
    size_t piece_bytes = (broadcast->bytes + broadcast->ranks - 1) / broadcast->ranks;
    for (size_t i = 0; i < broadcast->bytes; i++) {
        assert_true(actors[(broadcast->root + i / piece_bytes) % broadcast->ranks].has[i]);
        for (int rank = 0; broadcast->algorithm != SCATTER && rank < broadcast->ranks; rank++)
            assert_true(actors[rank].has[i]);
    }
}

TEST(every_byte_arrives_once_at_any_rank_count_root_and_length)
{
    for (enum algorithm algorithm = SCATTER_RING; algorithm <= BINOMIAL; algorithm++)
        for (int ranks = 1; ranks <= MOST_RANKS; ranks++) {
            size_t lengths[] = {0, 1, ranks / 2, ranks - 1, ranks, ranks + 1, 2 * ranks, 97, 127};
            for (int root = 0; root < ranks; root++)
                for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
                    check_outcome(&(struct broadcast){algorithm, ranks, root, lengths[i]});
        }
}

TEST(pieces_come_from_ceiling_division)
{
    struct broadcast broadcast = {SCATTER, 16, 0, 97};
    struct step steps[MOST_STEPS];
    assert_int_equal(schedule_steps(&broadcast, 11, steps), 1);
    assert_true(steps[0].receive.offset == 77 && steps[0].receive.bytes == 7);
    assert_int_equal(schedule_steps(&broadcast, 13, steps), 1);
    assert_true(steps[0].receive.offset == 91 && steps[0].receive.bytes == 6);
    assert_int_equal(schedule_steps(&broadcast, 14, steps), 0);
    assert_int_equal(schedule_steps(&broadcast, 15, steps), 0);
}

TEST(the_last_rank_takes_the_textbook_number_of_steps)
{
    static const size_t expected[] = {
        [SCATTER_RING] = 1 + 31, [SCATTER_DOUBLING] = 1 + 5, [SCATTER] = 1, [BINOMIAL] = 1};
    struct step steps[MOST_STEPS];
    for (enum algorithm algorithm = SCATTER_RING; algorithm <= BINOMIAL; algorithm++)
        assert_int_equal(schedule_steps(&(struct broadcast){algorithm, 32, 0, 4096}, 31, steps),
                         expected[algorithm]);
}

TEST(offsets_do_not_wrap_at_4_gib)
{
    struct step steps[MOST_STEPS];
    schedule_steps(&(struct broadcast){SCATTER, 2, 1, (size_t)10 << 30}, 0, steps);
    assert_int_equal(steps[0].receive.offset, (size_t)5 << 30);
    assert_int_equal(steps[0].receive.bytes, (size_t)5 << 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_arrives_once_at_any_rank_count_root_and_length),
        cmocka_unit_test(pieces_come_from_ceiling_division),
        cmocka_unit_test(the_last_rank_takes_the_textbook_number_of_steps),
        cmocka_unit_test(offsets_do_not_wrap_at_4_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
