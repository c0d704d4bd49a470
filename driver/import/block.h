/* What the readers of other tools share. Each recognizes its tool's headings and describes the
 * table that follows as a block; rows and arithmetic are the same for all.
 *
 * Calls go one way: foreign.c, the tools, scan.c, curve.c, block.c. */
#ifndef PIPESWEEP_BLOCK_H
#define PIPESWEEP_BLOCK_H

#include "base/names.h"
#include "results/result_table.h"

#define DIGITS "0123456789"
#define SPACES " \t"
#define BINARY_MB (0x1p20 / 1e6)
#define BLOCK_LIMIT_COLUMNS 16
#define IMB_SETTINGS 6
#define NO_COUNTERPART "it has no counterpart here"

/* What a column holds. */
enum role {
    ROLE_NONE,
    ROLE_TIME,     /* of the slowest rank */
    ROLE_MEAN,     /* of the ranks' times */
    ROLE_RATE,     /* bytes a second */
    ROLE_MESSAGES, /* messages a second, over all ranks */
    ROLE_BUS,      /* nccl-tests' bus bandwidth */
    ROLE_OVERLAP,
    ROLE_TAIL,
    ROLE_REPEATS,
    ROLE_VALIDATION,
    ROLE_COUNT,
};

/* A printed number, and how far rounding can have moved it. */
struct printed {
    double value;
    double error;
};

struct block_row {
    uint64_t bytes;
    enum point_status status;
    struct printed readings[ROLE_COUNT]; /* in us, MB/s and messages a second; NAN if absent */
};

struct collective;
struct nccl;
struct scan;

struct block {
    enum tool {
        TOOL_NONE,
        TOOL_NETPIPE_FILE,
        TOOL_NETPIPE_LOG,
        TOOL_OSU,
        TOOL_IMB,
        TOOL_PERFTEST,
        TOOL_NCCL,
        TOOL_UNKNOWN, /* its rows are only counted */
    } tool;
    char title[120];
    size_t line;
    const char *unusable; /* why it has no counterpart here, or NULL */
    struct label keys[KEY_COUNT];
    struct names options;
    struct label datatype, root;         /* options that follow those; "" for none */
    const struct collective *collective; /* or NULL */
    double sends;                        /* in a ring, by each rank in one operation */
    /* IMB-NBC can give one launch in two tables, each with half of the figures. */
    enum half {
        HALF_NONE,
        HALF_OVERLAP,
        HALF_PURE,
    } half;
    size_t first_curve; /* of the run that may hold the other half */

    int column_count;        /* with the size, which comes first; 0 outside a table */
    int columns[ROLE_COUNT]; /* 0 for none */
    double to_us, to_mb_per_s, to_msg_per_s;
    bool sizeless;      /* a barrier's one row has no size, but its columns count as if it had */
    double rate_counts; /* this many times the size; 0 for all messages that move in the time */
    double size_counts; /* the printed size, over the row's */
    double groups;      /* of ranks that ran side by side; a rate counts one of them */
    bool row_per_group; /* each row starts with its group's number */
    double least_pairs, most_pairs; /* that NetPIPE's rates allow */
    /* Optional. Settles what the headings left open, once all rows are there. */
    bool (*settle)(struct scan *scan, struct problem *problem);
    /* Optional. Takes the place of block_to_curve for a table that holds several curves. */
    bool (*to_curves)(struct scan *scan, struct problem *problem);

    struct block_row *rows;
    size_t row_count;
    size_t last_line;     /* of the last row */
    size_t last_decimals; /* of its last number */
    double group_rows;    /* read, of all groups */
    bool headed_again;    /* a heading has come since, so further rows are another table's */
    bool interrupted;     /* other text has come since */
};

/* A line, cut at spaces. */
struct words {
    const char *items[BLOCK_LIMIT_COLUMNS];
    int count; /* of all, also past the limit */
};

struct scan {
    struct lines *lines;
    const char *const *keys; /* what the user knows of the curves; NULL for the rest */
    struct names *remarks;
    struct result *result;
    struct block block;
    bool recognized;
    struct origin {
        enum tool tool;
        enum half half;
    } * origins;       /* for each curve of the result */
    size_t stray_line; /* the last that had the shape of a row of NetPIPE, outside a table */
    /* What a tool says once, for all its blocks: */
    struct label netpipe_keys[KEY_COUNT];
    struct nccl *nccl; /* NULL until nccl-tests is met */
    struct {
        struct label first_device;
        bool device_memory; /* announced since its last table */
    } perftest;
    struct {
        bool running; /* between its first and last lines */
        bool command_follows;
        bool cold;
        bool root_shifts;
        double version;            /* 2019.1 for 2019 Update 1; 0 if unknown */
        struct label datatypes[2]; /* for data that is only moved, and for sums */
        struct label window;
        struct label memory;
        struct label settings[IMB_SETTINGS];
        struct label last_word; /* of the command */
        size_t first_curve;
    } imb;
};

void block_free(struct block *block);
void block_set(struct block *block, enum curve_key key, const char *text);
/* Sets the module, variant, pattern and buffers, which makes the block usable. */
void block_describe(struct block *block, const char *module, const char *variant,
                    const char *pattern, const char *buffers);
/* Adds "name=value" in lower case, once. */
void block_add_option(struct block *block, const char *name, const char *value);
void block_drop_option(struct block *block, const char *name);
/* The words in a row of the table at hand. */
int block_row_width(const struct block *block);
/* A row with no readings. */
struct block_row block_row_at(uint64_t bytes);
/* Reads a plain decimal that is not negative, and multiplies it. */
bool printed_of(const char *word, double factor, struct printed *reading);
bool is_whole_number(const char *word);
size_t decimals_of(const char *word);
/* The bytes that can move in this time at this rate, given their rounding. */
struct moved {
    double least, most;
};
struct moved bytes_moved(struct printed time_us, struct printed mb_per_s);

void scan_remark(struct scan *scan, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
