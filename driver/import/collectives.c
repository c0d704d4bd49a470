#include "import/collectives.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

#define BROADCAST "broadcast"

/* The tools give every rank the same count in the v and w forms. */
static const struct collective collectives[] = {
    {"allreduce", ALLREDUCE, .sums = true},
    {"reduce", REDUCE, .sums = true, .rooted = true},
    {"reduce-scatter", REDUCE_SCATTER, .sums = true},
    {"reduce-scatter-block", REDUCE_SCATTER, .sums = true},
    {"allgather", ALLGATHER},
    {"allgatherv", ALLGATHER},
    {"alltoall", ALLTOALL},
    {"alltoallv", ALLTOALL},
    {"alltoallw", ALLTOALL},
    {"gather", GATHER, .rooted = true},
    {"gatherv", GATHER, .rooted = true},
    {"scatter", SCATTER, .rooted = true},
    {"scatterv", SCATTER, .rooted = true},
    {"barrier", BARRIER},
    {BROADCAST, REDUCE, .rooted = true},
};

static bool is_spelled(const char *name, const char *variant)
{
    for (;; name++, variant++) {
        name += strspn(name, "-_");
        variant += strspn(variant, "-");
        if (!*name || tolower((unsigned char)*name) != *variant)
            return !*name && !*variant;
    }
}

const struct collective *collective_named(const char *name)
{
    name = strcasecmp(name, "bcast") == 0 ? BROADCAST : name;
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (is_spelled(name, collectives[i].variant))
            return &collectives[i];
    return NULL;
}

void block_describe_collective(struct block *block, const struct collective *collective,
                               bool nonblocking, const struct label datatypes[2])
{
    block->collective = collective;
    block->root = collective->rooted ? (struct label){"0"} : (struct label){""};
    if (strcmp(collective->variant, BROADCAST) == 0) {
        block_describe(block, "bcast", nonblocking ? "native-nonblocking" : "native", "group",
                       "reuse");
        return;
    }
    struct label variant;
    snprintf(variant.text, sizeof variant.text, "%s%s", nonblocking ? "i" : "",
             collective->variant);
    block_describe(block, "collective", variant.text, "group", "reuse");
    if (collective->traffic != BARRIER)
        block->datatype = datatypes[collective->sums];
}

struct label datatype_named(const char *mpi_name, bool sums)
{
    struct label name;
    mpi_name += strncmp(mpi_name, "MPI_", 4) == 0 ? 4 : 0;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(mpi_name, ". "), mpi_name);
    if (!sums && strcmp(name.text, "CHAR") == 0)
        return (struct label){"byte"};
    if (strcmp(name.text, "SIGNED_CHAR") == 0)
        return (struct label){"char"};
    return strstr(name.text, "LONG_LONG") == name.text ? (struct label){"long"} : name;
}
