#include "measure/pool.h"

#include <signal.h>
#include <stdint.h>
#include <sys/param.h>

#include "base/units.h"
#include "cluster/watchdog.h"

static struct {
    const struct pools *pools;
    struct sigaction before;
} guard;

static void on_fault(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    for (int kind = MEMORY_HOST + 1; kind < MEMORY_KINDS; kind++) {
        const struct pool *pool = &guard.pools->plain[kind];
        if ((uintptr_t)info->si_addr - (uintptr_t)pool->memory >= pool->bytes)
            continue;
        struct problem problem;
        problem_set(&problem, STATUS_USAGE,
                    "this MPI cannot take buffers in %s memory, at least not here: it touched one "
                    "with the CPU",
                    memory_kinds[kind]->name);
        watchdog_abort(&problem);
    }
    sigaction(signal_number, &guard.before, NULL);
    raise(signal_number);
}

static void guard_devices(const struct pools *pools)
{
    if (guard.pools)
        return;
    guard.pools = pools;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &guard.before);
}

double pools_host_bytes(const struct pools *pools)
{
    double bytes = (double)pools->plain[MEMORY_HOST].bytes;
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        bytes += (double)pools->pinned[kind].bytes;
    return bytes;
}

void pool_write(const struct pool *pool)
{
    for (size_t done = 0; done < pool->bytes; done += 16 * MIB) {
        memory_kinds[pool->kind]->set(pool->memory + done, 0x5a, MIN(pool->bytes - done, 16 * MIB));
        watchdog_pulse();
    }
}

static bool create(struct pool *pool, struct problem *problem)
{
    if (pool->bytes == 0)
        return true;
    pool->memory = memory_kinds[pool->kind]->allocate(pool->bytes, problem);
    if (!pool->memory)
        return false;
    pool_write(pool);
    return !pool->pinned_for ||
           memory_kinds[pool->pinned_for]->pin(pool->memory, pool->bytes, problem);
}

bool pools_create(struct pools *pools, struct problem *problem)
{
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        pools->plain[kind].kind = pools->pinned[kind].pinned_for = kind;
        if (!create(&pools->plain[kind], problem) || !create(&pools->pinned[kind], problem))
            return false;
        if (kind != MEMORY_HOST && pools->plain[kind].memory)
            guard_devices(pools);
    }
    return true;
}

char *pools_on_device(const struct pools *pools)
{
    char *memory = NULL;
    for (int kind = MEMORY_HOST + 1; kind < MEMORY_KINDS && !memory; kind++)
        memory = pools->plain[kind].memory;
    return memory;
}

static void destroy(struct pool *pool)
{
    if (pool->memory && pool->pinned_for)
        memory_kinds[pool->pinned_for]->unpin(pool->memory);
    if (pool->memory)
        memory_kinds[pool->kind]->release(pool->memory, pool->bytes);
}

void pools_destroy(struct pools *pools)
{
    if (guard.pools) {
        sigaction(SIGSEGV, &guard.before, NULL);
        guard.pools = NULL;
    }
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        destroy(&pools->plain[kind]);
        destroy(&pools->pinned[kind]);
    }
}
