#include "measure/layout.h"

#include <math.h>
#include <sys/param.h>

#include "base/units.h"

#define LINE_BYTES 64
#define PAGE_BYTES 4096
/* Left to itself, a burst stays within these, but always has room to warm up. */
#define BURST_BYTES (16 * MIB)
#define BURST_LEAST 4
#define BURST_MOST 1024
/* More than any host has, and small enough to add to. */
#define ABSURD_BYTES ((size_t)1 << 60)

/* Slots follow each other closely at every size. Starting large ones on a page would leave gaps
 * that stop the prefetcher, and put a step of our own making into the curve. */
static size_t slot_step(size_t span, size_t offset)
{
    return roundup(MIN(span, ABSURD_BYTES) + offset + GUARD_BYTES, LINE_BYTES);
}

static size_t receives_ahead(const struct method *method, size_t step)
{
    if (!method_pattern(method)->round_trip)
        return 0;
    if (!method_has(method, MODULE_BURST))
        return method_has(method, MODULE_PREPOST);
    return method->burst ? method->burst : MIN(MAX(BURST_BYTES / step, BURST_LEAST), BURST_MOST);
}

/* Twice the cache, since the levels below it hold lines of their own. */
static size_t slots_past_cache(size_t step, uint64_t cache_bytes)
{
    return 2 * cache_bytes / step + 2;
}

size_t layout_in_flight(const struct method *method)
{
    return MAX(MAX(method_pattern(method)->windowed ? method->window : 1, method->long_window),
               receives_ahead(method, 1));
}

struct layout layout_plan(const struct method *method, size_t bytes,
                          const struct module_needs *needs, uint64_t cache_bytes)
{
    size_t offset = MAX(method->send_offset, method->receive_offset);
    struct layout layout = {
        .window = method_window(method, bytes),
        .from_step = slot_step(needs->from_bytes, offset),
        .to_step = slot_step(needs->to_bytes, offset),
        .from_slots = 1,
    };
    layout.depth = layout.window;
    layout.posted = receives_ahead(method, layout.to_step);
    layout.to_slots = MAX(layout.window, layout.posted);

    /* A bounced message is sent from its slot while the next ones are already awaited. */
    if (method->buffers == BUFFERS_BOUNCE && (layout.posted || method_pattern(method)->duplex))
        layout.to_slots += layout.window;
    if (method->buffers == BUFFERS_COLD) {
        layout.from_slots = MAX(layout.window, slots_past_cache(layout.from_step, cache_bytes));
        layout.to_slots = MAX(layout.to_slots, slots_past_cache(layout.to_step, cache_bytes));
    }
    return layout;
}

void layout_fit(struct layout *layout, struct fit fit, bool check)
{
    if (!check)
        layout->window = MAX(layout->window, fit.window);
    layout->depth = fit.depth ? MIN(fit.depth, layout->window) : layout->window;
    if (!check && fit.depth)
        layout->to_slots = fit.depth;
}

static void widen(double *region_bytes, double bytes)
{
    *region_bytes = fmax(*region_bytes, ceil(bytes / PAGE_BYTES) * PAGE_BYTES);
}

void regions_include(struct regions *regions, const struct layout *layout,
                     const struct module_needs *needs)
{
    widen(&regions->scratch_bytes, (double)needs->scratch_bytes);
    widen(&regions->from_bytes, (double)layout->from_step * (double)layout->from_slots);
    widen(&regions->to_bytes, (double)layout->to_step * (double)layout->to_slots);
}

void regions_merge(struct regions *regions, const struct regions *other)
{
    widen(&regions->scratch_bytes, other->scratch_bytes);
    widen(&regions->from_bytes, other->from_bytes);
    widen(&regions->to_bytes, other->to_bytes);
}

double regions_total(const struct regions *regions)
{
    return regions->scratch_bytes + regions->from_bytes + regions->to_bytes;
}

static struct ring ring_over(char *begin, size_t step, size_t slots, size_t first_slot)
{
    return (struct ring){begin + first_slot % slots * step, begin, begin + slots * step, step};
}

void layout_walks(const struct layout *layout, const struct method *method, enum buffers buffers,
                  const struct regions *regions, const struct pool *pool, size_t bytes,
                  struct walk walks[2])
{
    char *from = pool->memory + (size_t)regions->scratch_bytes;
    char *to = from + (size_t)regions->from_bytes;
    bool cold = buffers == BUFFERS_COLD;
    size_t from_slot = cold ? howmany(pool->from_cursor, layout->from_step) : 0;
    size_t to_slot = cold ? howmany(pool->to_cursor, layout->to_step) : 0;
    struct walk walk = {
        ring_over(from + method->send_offset, layout->from_step, layout->from_slots, from_slot),
        ring_over(to + method->receive_offset, layout->to_step, layout->to_slots, to_slot),
        bytes,
    };
    walks[0] = walks[1] = walk;
    if (buffers != BUFFERS_BOUNCE)
        return;

    /* A message lands one operation ahead of where it left, which is where its receiver sends from
     * next. Only a ping lands level, since its pong is part of the same operation. */
    walks[1].from = ring_over(to + method->send_offset, layout->to_step, layout->to_slots, 0);
    walks[1].to = ring_over(walk.to.begin, layout->to_step, layout->to_slots, layout->window);
    walks[0].from = walks[1].from;
    if (method_pattern(method)->duplex)
        walks[0].to = walks[1].to;
}

static void advance(size_t *cursor, size_t step, size_t slots, size_t messages)
{
    *cursor = (howmany(*cursor, step) + messages) % slots * step;
}

void pool_advance(struct pool *pool, const struct layout *layout, size_t operations)
{
    size_t messages = operations * layout->window;
    advance(&pool->from_cursor, layout->from_step, layout->from_slots, messages);
    advance(&pool->to_cursor, layout->to_step, layout->to_slots, messages);
}
