/* The steps of judging a pass, and what they share. Only this folder includes it.
 *
 * Contention and noise only make a reading worse. So a fast reading proves everything on its way
 * sound, while a slow one proves nothing until it has stayed slow by itself. Until then it is in
 * the plan.
 */
#ifndef PIPESWEEP_PASS_H
#define PIPESWEEP_PASS_H

#include "fabric/thresholds.h"
#include "verdict/judge.h"

struct pass {
    const struct verdict_input *input;
    const struct readings *readings;
    const struct roster *roster;
    char *const *names; /* by host */
    const struct run *run;
    const struct criteria *criteria;
    const struct topology *topology;
    const struct baseline *baseline;
    struct verdict *verdict;
    struct survey *survey;
    struct baseline *estimates;
    float (*due_us)[READING_SIZES_MAX][2]; /* by host, size and end, where it failed; else 0 */
    struct retest_plan *plan;
    const struct tree *tree;
    int hosts;
    int *machine_of; /* by host, where those are ranks on several machines; else NULL */
    int *rate_of;    /* by host: its line rate, and so its peers */
    bool finished;
    bool all_pairs; /* were to be measured */
    /* Not measured to this model's plan, as a bare table is not, so what it has must do. */
    bool as_found;
    bool owes_retests;       /* a slow reading without them leaves it incomplete */
    bool leaves_known;       /* hosts of one leaf really share a switch */
    bool leaves_are_crowded; /* their own pairs slow each other, so they hide further cables */
    bool *blamed;            /* by node: a fault in its uplinks has been named */
    bool *blamed_switches;
    bool *blamed_cables;
    bool retests_lacking;
    bool cables_filled; /* one by one: by their routes, or by probes among enough leaves to collide
                         */
    bool routes_adapt;  /* no flows collided short of a full cut, so the routes have no luck */
};

/* A time, and why it is expected. */
struct standard {
    double expected_us;
    double limit_us; /* slower fails; infinite if nothing does */
    enum criterion criterion;
};

/* One direction between two hosts. */
struct cell {
    float time_us;   /* the best reading; 0 if there is none */
    float loaded_us; /* the reading in the schedule's round; 0 if there is none */
    float expected_us;
    float limit_us;  /* slower than this, its hosts do not explain it */
    uint8_t retests; /* by itself; as many as it takes for a bare table's */
    bool quiet;      /* retested, or sampled beside a few others */
    bool corrupt;
};

/* One end of a host. For a latency both are the same. */
struct estimate_of_end {
    double time_us; /* its best reading; 0 if there is none */
    double peers_us;
    struct standard standard; /* the strictest for a failure, */
    struct standard warning;  /* and for a warning */
    double first_s;           /* when it was retested alone */
    double last_s;
};

/* One size's readings. */
struct pairs {
    struct pass *pass;
    const struct tree *tree;
    int hosts;
    int size;
    uint64_t bytes;
    bool latency;
    bool filled;     /* not pairs by themselves, but flows that filled a cable together */
    bool comparable; /* times mean something relative to each other */
    double fail_factor;
    double warning_factor;
    double limit_us; /* by --limits, unless the fabric as a whole has missed that */
    struct cell *cells;
    struct estimate_of_end (*ends)[2]; /* by host */
};

static inline struct cell *cell_of(const struct pairs *pairs, int src, int dst)
{
    return &pairs->cells[(size_t)src * pairs->hosts + dst];
}

static inline bool is_slow(const struct cell *cell)
{
    return cell->time_us > cell->limit_us;
}

static inline bool is_present(const struct pass *pass, int host)
{
    return !pass->input->absent || !pass->input->absent[host];
}

/* Ranks of one machine meet in its memory, which says nothing of the network. */
static inline bool share_machine(const struct pass *pass, int first, int second)
{
    return pass->machine_of && pass->machine_of[first] == pass->machine_of[second];
}

static inline int host_at(const struct reading *row, enum end end)
{
    return end == SENDER ? row->src : row->dst;
}

static inline double flow_mb_per_s(const struct flow_reading *flow)
{
    return flow->bytes / (double)flow->row.time_us;
}

/* Each turn gives every host another partner, who has it in return. `step` is scrambling_step's. */
static inline int partner_in_turn(int host, int turn, int step, int hosts)
{
    return (int)(((long)turn * step + hosts - host) % hosts);
}

/* The switch that a cable leaves in this direction, or enters. */
static inline int hop_switch(const struct topology *topology, int hop, enum end end)
{
    return topology->cables[hop / 2].switches[(hop % 2) != (end == RECEIVER)];
}

/* A pair that is slower than its hosts explain. */
struct slow_pair {
    int src;
    int dst;
    double time_us; /* infinite for corrupt data */
    struct standard standard;
    bool proven;
    bool explained; /* set by blame_pairs */
};

/* The steps, in their order. */
void locate_hosts(struct pass *pass);
void judge_cabling(struct pass *pass);
void pairs_create(struct pairs *pairs, struct pass *pass, int size);
void judge_hosts(struct pairs *pairs);
void judge_paths(struct pairs *pairs);
/* Notes what a figure that has failed against others should have been, so that a later run which
 * takes this one for its baseline is held to that. */
void note_due_times(const struct pairs *pairs);
void draw_map(const struct pairs *pairs, struct map *map);
void pairs_free(struct pairs *pairs);
void measure_cuts(struct pass *pass);
void judge_wide_cables(struct pass *pass);
void judge_collisions(struct pass *pass);
void judge_cuts(struct pass *pass);

/* loads.c. A host's best rate at the largest size; 0 if it is absent or unknown. */
double host_mb_per_s(const struct pass *pass, int host, enum end end);
/* That of the slower end. */
double pair_mb_per_s(const struct pass *pass, int src, int dst);
/* Among the sound ones. */
double slowest_host_mb_per_s(const struct pass *pass);
/* As ibnetdiscover gives them; 0 if it does not. */
double host_port_mb_per_s(const struct pass *pass, int host);
double slowest_cable_mb_per_s(const struct pass *pass);
/* How much of its port's speed the typical host reaches, and so a cable should; 0 if unknown. */
double payload_share(const struct pass *pass);
/* Where the load round that starts at this flow ends. */
size_t load_end(const struct flow_reading *flows, size_t count, size_t first);

/* pairs.c. The retests that a slow reading has stood, of the RETESTS that prove it. */
int retests_of(const struct pairs *pairs, const struct cell *cell, double usual_us);
/* Whether a slow reading stands without further retests. */
bool is_final(const struct pairs *pairs, double time_us, double usual_us, bool retested);
/* What a longer way's latency may add to a message's time. */
double allowance_us(const struct pairs *pairs, int level, double time_us);
struct finding finding_of_time(const struct pairs *pairs, double time_us, struct standard standard);

/* samples.c. Plans the pairs that are to show whether load alone made others slow. */
void plan_samples(const struct pairs *pairs);
/* For the largest size, after all others. */
void judge_hidden_switches(const struct pairs *pairs);

/* probes.c. Plans `count` probes of a level's cuts in turn. The calls make one fixed series, whose
 * first `measured` are done; each takes its own off that. False if its cuts are too small. */
bool plan_probes(struct pass *pass, int level, int count, uint64_t first_number, size_t *measured);

/* cables.c. By cable and direction, and after those by node and end, the best time across it, or
 * infinity; for a latency, how much later than expected that was. NULL without routes. It plans
 * pairs for the cables that are left unproven. */
double *bound_cables(const struct pairs *pairs);
/* The cables that a reading crosses, and their number; -1 if they are unknown. */
int cables_of(const struct pairs *pairs, int src, int dst, int hops[2 * ROUTE_HOPS_MAX]);

/* blame.c. Names the fewest elements that explain the proven pairs. `bounds` may be NULL. */
void blame_pairs(const struct pairs *pairs, struct slow_pair *slow, size_t count,
                 const double *bounds);

/* Flows that filled a cable, each as a pair that took what they all did together. */
struct shortfalls {
    struct slow_pair *slow;
    size_t count;
    uint64_t bytes;
};
void note_shortfall(struct shortfalls *found, const struct flow_reading *flows, int count,
                    double mb_per_s, double expected, enum criterion criterion);
/* Frees them. */
void blame_shortfalls(struct pass *pass, struct shortfalls *found, const double *bounds);

/* reporting.c. Each adds a finding, on hosts, a node of the tree, a cable or a switch. */
void report_hosts(struct pass *pass, struct finding finding, enum kind kind, const int *hosts,
                  int count);
void report_node(struct pass *pass, struct finding finding, int number);
/* Whether its uplinks, or those of a node above it, have failed for their bandwidth. */
bool is_behind_fault(const struct pass *pass, int node);
/* Several are alternatives that the readings cannot tell apart. */
void report_cables(struct pass *pass, struct finding finding, const int *cables, int count);
void report_switch(struct pass *pass, struct finding finding, int switch_index);
/* Where the fabric is no tree and its routes are unknown, a slow way may be its design. */
enum severity severity_of_path(const struct pass *pass, const struct finding *finding);
/* Plans a retest. `gap` says whether the verdict is incomplete without it. */
void plan_retest(struct pass *pass, struct retest retest, bool gap);

/* machines.c. With --per-rank, the hosts of a pass are ranks, named host:2. The first gives
 * `machine_of`, and the second turns findings on ranks into findings on their machines. */
int *find_machines(const struct pass *pass);
void blame_machines(struct pass *pass);

/* coverage.c. The first for each size, the second once. */
struct coverage {
    bool *lacking; /* by pair: some size or direction is missing */
    bool *untried; /* by host: at some size it never sent, or never received */
};
void note_coverage(const struct pairs *pairs, struct coverage *coverage);
void report_coverage(struct pass *pass, const struct coverage *coverage);

#endif
