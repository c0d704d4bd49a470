/* A row of nccl-tests. It is printed in three pieces, between which a launcher can put its tags and
 * the library its messages, so it can span lines. */
#ifndef PIPESWEEP_NCCL_ROW_H
#define PIPESWEEP_NCCL_ROW_H

#include "import/block.h"

/* Out of place, then in place. */
#define PLACES 2

/* The first columns of each place. */
enum figure {
    FIGURE_TIME,
    FIGURE_ALGBW,
    FIGURE_BUSBW,
    FIGURE_WRONG,
    FIGURES
};

/* What the row of headings says. */
struct nccl_layout {
    bool has_root;
    bool counts_wrong; /* older versions give the largest error, which need not be 0 */
    int places;
    int stride; /* the columns of a place */
};

struct nccl_row {
    uint64_t size;
    uint64_t count_bytes; /* its count of items, in bytes */
    /* Rows of one curve agree in these. "" for none. */
    struct nccl_kind {
        struct label type, redop, root;
    } kind;
    struct label figures[PLACES][FIGURES];
    int places; /* read so far */
    bool open;  /* it has begun, and lacks some */
};

enum nccl_progress {
    NCCL_NOTHING, /* no row ends here */
    NCCL_ROW,
    NCCL_LOST, /* a row is garbled, or lacks its end */
};

/* `row` starts as all zero, and is kept from line to line. */
enum nccl_progress nccl_row_read(struct nccl_row *row, const struct nccl_layout *layout,
                                 const char *line);
/* Like printed_of, also for a figure that was too wide for its column: 1.2e+07. */
bool nccl_printed(const char *word, double factor, struct printed *reading);

#endif
