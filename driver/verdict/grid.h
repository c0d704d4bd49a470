/* One size's measurements as a matrix, and the steps that judge it. Only this folder includes it.
 *
 * Contention can only slow a pair. So a good reading always counts, while a slow one counts only if
 * nothing else was running; until then it is open, and becomes a doubt for `accept` to settle.
 */
#ifndef PIPESWEEP_GRID_H
#define PIPESWEEP_GRID_H

#include "verdict/verdict.h"

enum cell_state {
    CELL_EMPTY,
    CELL_GOOD,
    CELL_OPEN,
    CELL_SLOW,
    CELL_EXPLAINED, /* open or slow, through a fault that has been named */
};

struct cell {
    float time_us;   /* the best reading; infinite if data was ever corrupt; 0 if there is none */
    float loaded_us; /* the reading in the schedule's round; 0 if there is none */
    uint16_t load;   /* the pairs on the busier of its two uplinks in that round */
    uint8_t state;
    unsigned retests : 2; /* up to 3 */
    bool sampled : 1;
    bool given : 1;
};

/* What the pairs of one hop class are held to. */
struct standard {
    double expected_us;   /* NAN if it has no pairs */
    double peers_us;      /* beyond this, a pair fails by its peers */
    double fail_us;       /* or by any yardstick */
    double slow_us;       /* or is worth a warning */
    enum yardstick limit; /* what makes fail_us less than peers_us */
};

enum end {
    SENDER,
    RECEIVER,
};

struct standing {
    bool proven[2]; /* has a good reading, as that end */
    bool blamed[2];
    float first_slow_s; /* in a soak test; 0 if it never was */
    float last_slow_s;
};

struct grid {
    const struct verdict_input *input;
    struct verdict *verdict;
    const struct leaves *leaves;
    int hosts;
    int size;
    uint64_t bytes;
    bool latency;
    bool comparable; /* the times mean something relative to each other */
    struct cell *cells;
    struct standard standards[CLASSES_MAX];
    struct standing *standings; /* by host */
};

static inline struct cell *grid_cell(const struct grid *grid, int src, int dst)
{
    return &grid->cells[(size_t)src * grid->hosts + dst];
}

/* The cell in which `host` is that end. */
static inline struct cell *end_cell(const struct grid *grid, int host, enum end end, int partner)
{
    return end == SENDER ? grid_cell(grid, host, partner) : grid_cell(grid, partner, host);
}

static inline const struct standard *grid_standard(const struct grid *grid, int first, int second)
{
    return &grid->standards[pair_class(grid->leaves, first, second)];
}

static inline bool is_quiet(const struct cell *cell)
{
    return cell->given || cell->retests > 0;
}

/* grid.c */
void grid_create(struct grid *grid, const struct verdict_input *input, struct verdict *verdict,
                 int size);
void grid_free(struct grid *grid);
/* Where the rows of the round that starts at `first` end. */
size_t round_end(const struct readings *readings, size_t first);
/* The factor on a time at which a warning, or a failure, begins. */
double warning_factor(const struct grid *grid);
double failure_factor(const struct grid *grid);
/* A finding on a pair's time, with its severity and yardstick but no subject. */
struct finding grid_grade(const struct grid *grid, int first, int second, double time_us);
/* Adds a finding on these hosts, or on the fabric if there are none. */
struct finding *grid_report(const struct grid *grid, struct finding finding, enum kind kind,
                            const int *hosts, int count);

/* The steps, in their order. */
void set_standards(struct grid *grid);
void note_slow_times(struct grid *grid);
void blame_groups(struct grid *grid);
void blame_hosts(struct grid *grid);
void blame_episodes(struct grid *grid);
void blame_links(struct grid *grid);
void raise_doubts(struct grid *grid);
void compare_history(struct grid *grid);
void draw_map(const struct grid *grid, struct map *map);
/* After every size, since it loads only sound hosts. */
void judge_uplinks(struct verdict *verdict, const struct verdict_input *input);

/* tally.c: the evidence on a suspect. */
struct tally {
    struct tallied {
        double badness; /* the time over that at which it fails */
        uint16_t first;
        uint16_t second;
        float time_us;
    } * readings;
    size_t count;
    size_t slow;
};

/* Adds a cell if it is good or slow. */
void tally_add(struct tally *tally, const struct grid *grid, int host, enum end end, int partner);
struct tallied tally_median(struct tally *tally);
/* Marks a cell as explained by a fault of this badness, unless it is clearly worse. */
void explain(const struct grid *grid, int host, enum end end, int partner, double badness);

#endif
