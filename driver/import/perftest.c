/* The headings of perftest: ib_write_bw, ib_send_lat and their like. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

/* A read's latency is its whole time; the others' is half a round trip. */
static const struct {
    const char *title, *variant, *pattern;
} benchmarks[] = {
    {"Send Latency Test", "send", "pingpong"},
    {"Send BW Test", "send", "stream"},
    {"Send Bidirectional BW Test", "send", "bidir"},
    {"RDMA_Write Latency Test", "write", "pingpong"},
    {"RDMA_Write BW Test", "write", "stream"},
    {"RDMA_Write Bidirectional BW Test", "write", "bidir"},
    {"RDMA_Read Latency Test", "read", "oneway"},
    {"RDMA_Read BW Test", "read", "stream"},
    {"RDMA_Read Bidirectional BW Test", "read", "bidir"},
};

/* Its MB is 2^20 bytes, which newer versions call MiB. */
static const struct {
    const char *word;
    enum role role;
    double to_mb_per_s;
} headings[] = {
    {"#iterations", ROLE_REPEATS},
    {"t_typical[usec]", ROLE_TIME},
    {"t_avg[usec]", ROLE_TIME},
    {"percentile[usec]", ROLE_TAIL},
    {"average[MB/sec]", ROLE_RATE, 0x1p20 / 1e6},
    {"average[MiB/sec]", ROLE_RATE, 0x1p20 / 1e6},
    {"average[Gb/sec]", ROLE_RATE, 125},
};

static bool begin(struct scan *scan, const char *title, struct problem *problem)
{
    struct block *block = &scan->block;
    if (!block_begin(scan, TOOL_PERFTEST, title, problem))
        return false;
    block->unusable = NO_COUNTERPART;
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (strcmp(title, benchmarks[i].title) == 0) {
            block_describe(block, "verbs", benchmarks[i].variant, benchmarks[i].pattern, "reuse");
            block_set(block, KEY_RANKS, "2");
            block->unusable = NULL;
        }
    }
    notes_set(&scan->result->notes, NOTE_SOURCE, "perftest");
    return true;
}

/* Of two columns with one role, the first counts: the median before the mean, 99% before 99.9%. */
static void read_columns(struct block *block, const struct words *words)
{
    for (int word = 0; word < words->count && word < BLOCK_LIMIT_COLUMNS; word++) {
        const char *text = words->items[word];
        for (size_t i = 0; i < COUNT_OF(headings); i++) {
            if (strcmp(text, headings[i].word) != 0 || block->columns[headings[i].role])
                continue;
            block->columns[headings[i].role] = block->column_count;
            if (headings[i].role == ROLE_RATE)
                block->to_mb_per_s = headings[i].to_mb_per_s;
        }
        /* These only start a heading of two words. */
        block->column_count +=
            strcmp(text, "BW") != 0 && strcmp(text, "tps") != 0 && text[strlen(text) - 1] != '%';
    }
    if (!block->columns[ROLE_TIME] && !block->columns[ROLE_RATE])
        block->unusable = "it has neither times nor rates";
}

/* The word after "NAME :", or "". */
static struct label setting(const char *text, const char *name)
{
    struct label value = {""};
    const char *at = strstr(text, name);
    if (at)
        sscanf(at + strlen(name), " : %20s", value.text);
    return value;
}

bool perftest_line(struct scan *scan, const char *text, const struct words *words,
                   struct problem *problem)
{
    struct block *block = &scan->block;
    const char *first = words->items[0];
    if ((strstr(first, "RDMA_") == first || strcmp(first, "Send") == 0 ||
         strcmp(first, "Atomic") == 0) &&
        (strstr(text, " BW Test") || strstr(text, " Latency Test")))
        return begin(scan, text, problem);
    if (block->tool != TOOL_PERFTEST || block->column_count || block->unusable)
        return true;
    struct label queue_pairs = setting(text, "Number of qps");
    struct label connection = setting(text, "Connection type");
    if (*queue_pairs.text && strcmp(queue_pairs.text, "1") != 0)
        block_add_option(block, "qps", queue_pairs.text);
    if (*connection.text && strcmp(connection.text, "RC") != 0)
        block_add_option(block, "connection", connection.text);
    /* Another adapter is no repeat of the first. */
    struct label device = setting(text, "Device");
    scan->first_device = *scan->first_device.text ? scan->first_device : device;
    if (*device.text && strcmp(device.text, scan->first_device.text) != 0)
        block_add_option(block, "device", device.text);
    if (strcmp(first, "bytes") == 0)
        read_columns(block, words);
    return true;
}
