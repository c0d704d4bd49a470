#include "modules/bcast/schedule.h"

#include <stdbool.h>
#include <sys/param.h>

/* Here a rank is known by its place: how far it is after the root. */
struct writer {
    const struct broadcast *broadcast;
    size_t places;
    size_t place;
    struct step *steps;
    size_t count;
};

static const struct move NOTHING = {0};

/* The places in the binomial subtree under `place`, itself included, if none were missing. */
static size_t subtree(const struct writer *writer, size_t place)
{
    if (place > 0)
        return place & -place;
    size_t span = 1;
    while (span < writer->places)
        span *= 2;
    return span;
}

/* `count` pieces from `first` on, to or from the rank at `place`. */
static struct move pieces(const struct writer *writer, size_t place, size_t first, size_t count)
{
    size_t bytes = writer->broadcast->bytes;
    size_t piece_bytes = howmany(bytes, writer->places);
    size_t begin = MIN(first * piece_bytes, bytes);
    size_t end = MIN((first + count) * piece_bytes, bytes);
    return (struct move){(int)((place + writer->broadcast->root) % writer->places), begin,
                         end - begin};
}

static void add(struct writer *writer, struct move send, struct move receive)
{
    if (send.bytes || receive.bytes)
        writer->steps[writer->count++] = (struct step){send, receive};
}

/* What goes down the tree to `child`; `peer` is the other end for this rank. */
static struct move branch(const struct writer *writer, size_t peer, size_t child)
{
    if (writer->broadcast->algorithm == BINOMIAL)
        return pieces(writer, peer, 0, writer->places);
    return pieces(writer, peer, child, subtree(writer, child));
}

static void descend_tree(struct writer *writer)
{
    size_t place = writer->place;
    size_t span = subtree(writer, place);
    if (place > 0)
        add(writer, NOTHING, branch(writer, place - span, place));
    for (span /= 2; span > 0; span /= 2)
        if (place + span < writer->places)
            add(writer, branch(writer, place + span, place + span), NOTHING);
}

/* Whether the scatter has left a piece at a place. */
static bool holds(const struct writer *writer, size_t place, size_t piece)
{
    return piece >= place && piece < place + subtree(writer, place);
}

static void gather_by_ring(struct writer *writer)
{
    size_t places = writer->places;
    size_t place = writer->place;
    size_t next = (place + 1) % places;
    size_t previous = (place + places - 1) % places;
    for (size_t turn = 0; turn + 1 < places; turn++) {
        size_t out = (place + places - turn) % places;
        size_t in = (previous + places - turn) % places;
        add(writer, holds(writer, next, out) ? NOTHING : pieces(writer, next, out, 1),
            holds(writer, place, in) ? NOTHING : pieces(writer, previous, in, 1));
    }
}

/* In a block of `span` places whose partner block is cut short by the last rank, only the first
 * few had a partner. They pass its pieces on, doubling their number each time. */
static void serve_unpartnered(struct writer *writer, size_t own_block, size_t span)
{
    size_t place = writer->place;
    size_t index = place - own_block;
    size_t other_block = own_block + span;
    for (size_t served = writer->places - other_block; served < span; served *= 2) {
        if (index < served && index + served < span)
            add(writer, pieces(writer, place + served, other_block, span), NOTHING);
        else if (index >= served && index < 2 * served)
            add(writer, NOTHING, pieces(writer, place - served, other_block, span));
    }
}

static void gather_by_doubling(struct writer *writer)
{
    size_t place = writer->place;
    for (size_t span = 1; span < writer->places; span *= 2) {
        size_t partner = place ^ span;
        size_t own_block = place / span * span;
        size_t other_block = own_block ^ span;
        if (partner < writer->places)
            add(writer,
                holds(writer, partner, own_block) ? NOTHING
                                                  : pieces(writer, partner, own_block, span),
                holds(writer, place, other_block) ? NOTHING
                                                  : pieces(writer, partner, other_block, span));
        if (own_block < other_block && other_block < writer->places)
            serve_unpartnered(writer, own_block, span);
    }
}

size_t schedule_most_steps(int ranks)
{
    size_t levels = 1;
    for (int left = ranks; left > 1; left /= 2)
        levels++;
    return levels + MAX((size_t)ranks, levels * levels);
}

size_t schedule_steps(const struct broadcast *broadcast, int rank, struct step *steps)
{
    size_t places = broadcast->ranks;
    struct writer writer = {broadcast, places, (rank + places - broadcast->root) % places, steps};
    descend_tree(&writer);
    if (broadcast->algorithm == SCATTER_RING)
        gather_by_ring(&writer);
    if (broadcast->algorithm == SCATTER_DOUBLING)
        gather_by_doubling(&writer);
    return writer.count;
}
