/* The headings of perftest: ib_write_bw, ib_send_lat and their like. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

/* By the start of the title. */
static const struct {
    const char *words, *variant;
    bool answered; /* then a latency is half a round trip, and else the whole time */
} verbs[] = {
    {"Send ", "send", true},
    {"Send_imm ", "send-imm", true},
    {"RDMA_Write ", "write", true},
    {"RDMA_Write_imm ", "write-imm", true},
    {"RDMA_Read ", "read"},
    {"Atomic FETCH_AND_ADD ", "fetch-and-add"},
    {"Atomic CMP_AND_SWAP ", "compare-and-swap"},
};

/* What sets a curve apart, where it is not as usual. */
static const struct {
    const char *name, *usual;
    const char *option;
} settings[] = {
    {"Number of qps", "1", "qps"},
    {"Connection type", "RC", "connection"},
    {"Post List", "1", "post-list"},
    {"Dual-port", "OFF", "dual-port"},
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
    {"average[MB/sec]", ROLE_RATE, BINARY_MB},
    {"average[MiB/sec]", ROLE_RATE, BINARY_MB},
    {"average[Gb/sec]", ROLE_RATE, 125},
    {"MsgRate[Mpps]", ROLE_MESSAGES},
};

static bool begin(struct scan *scan, const char *title, struct problem *problem)
{
    struct block *block = &scan->block;
    if (!block_begin(scan, TOOL_PERFTEST, title, problem))
        return false;
    block->unusable = NO_COUNTERPART;
    for (size_t i = 0; i < COUNT_OF(verbs) && !strstr(title, "forwarding"); i++) {
        if (strstr(title, verbs[i].words) != title)
            continue;
        const char *pattern = strstr(title, " Latency ") ? verbs[i].answered ? "pingpong" : "oneway"
                              : strstr(title, " Bidirectional ") ? "bidir"
                                                                 : "stream";
        block_describe(block, "verbs", verbs[i].variant, pattern, "reuse");
    }
    block_set(block, KEY_RANKS, "2");
    block->to_msg_per_s = 1e6;
    if (strstr(title, " Multicast "))
        block_add_option(block, "multicast", "on");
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
        block->column_count += strcmp(text, "BW") != 0 && strcmp(text, "MsgRate") != 0 &&
                               strcmp(text, "tps") != 0 && text[strlen(text) - 1] != '%';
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

static void read_settings(struct scan *scan, const char *text)
{
    struct block *block = &scan->block;
    for (size_t i = 0; i < COUNT_OF(settings) && !strstr(text, "Recv "); i++) {
        struct label value = setting(text, settings[i].name);
        if (*value.text && strcmp(value.text, settings[i].usual) != 0)
            block_add_option(block, settings[i].option, value.text);
    }
    /* Another adapter is no repeat of the first. */
    struct label device = setting(text, "Device");
    struct label *first = &scan->perftest.first_device;
    *first = *first->text ? *first : device;
    if (*device.text && strcmp(device.text, first->text) != 0)
        block_add_option(block, "device", device.text);
}

static bool is_title(const char *text)
{
    return (strstr(text, "RDMA_") == text || strstr(text, "Send") == text ||
            strstr(text, "Atomic ") == text) &&
           (strstr(text, " BW ") || strstr(text, " Latency ")) && strstr(text, " Test");
}

/* These go to standard error, so in a log they can stand anywhere. */
static bool is_death(const char *text)
{
    static const char *const messages[] = {"Completion with error", "Failed to complete run_iter",
                                           "Failed to exchange data between server and clients",
                                           "Test exited with Error"};
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        if (strstr(text, messages[i]))
            return true;
    return false;
}

bool perftest_line(struct scan *scan, const char *text, const struct words *words,
                   struct problem *problem)
{
    struct block *block = &scan->block;
    if (is_death(text))
        notes_set(&scan->result->notes, NOTE_SHORTFALL,
                  "is incomplete: a run of perftest failed at line %zu", scan->lines->number);
    /* These come before the title or after it, by version. */
    scan->perftest.device_memory |= strstr(text, "initializing CUDA") ||
                                    strstr(text, "allocated GPU buffer") ||
                                    strcmp(setting(text, "Use ROCm memory").text, "ON") == 0;
    if (is_title(text))
        return begin(scan, text, problem);
    if (block->tool != TOOL_PERFTEST || block->column_count || block->unusable)
        return true;
    read_settings(scan, text);
    if (strcmp(words->items[0], "bytes") != 0)
        return true;
    if (scan->perftest.device_memory)
        block_add_option(block, "memory", "device");
    scan->perftest.device_memory = false;
    read_columns(block, words);
    return true;
}
