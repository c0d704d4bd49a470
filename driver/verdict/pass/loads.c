/* What each cut has carried under load. Flows that ran at once add up to a lower bound. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/pass.h"

double host_mb_per_s(const struct pass *pass, int host, enum end end)
{
    int size = readings_largest_size(pass->readings);
    double time_us = pass->estimates->hosts[host].time_us[size][end];
    return time_us > 0 && is_present(pass, host) ? (double)pass->readings->sizes[size] / time_us
                                                 : 0;
}

double pair_mb_per_s(const struct pass *pass, int src, int dst)
{
    return fmin(host_mb_per_s(pass, src, SENDER), host_mb_per_s(pass, dst, RECEIVER));
}

double host_port_mb_per_s(const struct pass *pass, int host)
{
    int attachment = pass->survey->attachment_of[host];
    return attachment < 0 ? 0 : pass->topology->attachments[attachment].speed.mb_per_s;
}

double slowest_host_mb_per_s(const struct pass *pass)
{
    double slowest = INFINITY;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->plan->sound[host] && host_mb_per_s(pass, host, SENDER) > 0)
            slowest = fmin(slowest, host_mb_per_s(pass, host, SENDER));
    return slowest;
}

double slowest_cable_mb_per_s(const struct pass *pass)
{
    double slowest = INFINITY;
    for (size_t i = 0; i < pass->topology->cable_count; i++)
        slowest = fmin(slowest, pass->topology->cables[i].speed.mb_per_s);
    return isinf(slowest) ? 0 : slowest;
}

double payload_share(const struct pass *pass)
{
    double *shares = allocate(pass->hosts, sizeof *shares);
    size_t count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (host_port_mb_per_s(pass, host) > 0)
            shares[count++] = host_mb_per_s(pass, host, SENDER) / host_port_mb_per_s(pass, host);
    double share = count > 0 ? fmin(median_of(shares, count), 1) : 0;
    free(shares);
    return share;
}

size_t load_end(const struct flow_reading *flows, size_t count, size_t first)
{
    size_t end = first;
    while (end < count && flows[end].row.round == flows[first].row.round &&
           flows[end].row.turn == flows[first].row.turn)
        end++;
    return end;
}

struct traffic {
    double sum;
    double squares;
    int flows;
};

/* A round loads a cut if all its flows cross it one way, and all its hosts take part. */
static void note_load(struct pass *pass, const struct flow_reading *flows, size_t count)
{
    const struct tree *tree = pass->tree;
    struct traffic(*traffic)[2] = allocate(tree->node_count, sizeof *traffic);
    for (const struct flow_reading *flow = flows; flow < flows + count; flow++)
        for (int level = tree_level(tree, flow->row.src, flow->row.dst); level-- > 0;)
            for (enum end end = SENDER; end <= RECEIVER; end++) {
                double rate = flow_mb_per_s(flow);
                struct traffic *own = &traffic[tree->node_of[level][host_at(&flow->row, end)]][end];
                *own =
                    (struct traffic){own->sum + rate, own->squares + rate * rate, own->flows + 1};
            }
    for (int node = tree->host_count; node < tree->node_count; node++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            struct traffic own = traffic[node][end];
            bool whole = own.flows == (int)count;
            for (int i = 0; whole && i < tree->nodes[node].count; i++) {
                int host = tree->nodes[node].hosts[i];
                whole = traffic[host][end].flows > 0 || !is_present(pass, host);
            }
            struct cut *cut = &pass->survey->cuts[node];
            cut->attempts += whole && end == RECEIVER && flows->row.phase == PHASE_LOAD;
            if (!whole || own.sum <= cut->mb_per_s[end])
                continue;
            cut->mb_per_s[end] = own.sum;
            cut->scatter[end] = sqrt(fmax(own.squares * own.flows / (own.sum * own.sum) - 1, 0));
            cut->flows = (int)fmax(cut->flows, own.flows);
        }
    free(traffic);
}

/* Format 1 gave each host one partner and a fixed amount, so its pairs ended at different times.
 * All that they show is that each had at least the slowest one's rate. */
static void note_format_1(struct pass *pass, int size)
{
    const struct readings *readings = pass->readings;
    struct flow_reading *flows = NULL;
    size_t count = 0;
    for (int turn = 0; turn < 2; turn++)
        for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
             row++)
            if (row->phase == PHASE_UPLINK && row->size == size && row->turn == turn)
                *APPEND(flows, count) = (struct flow_reading){*row, readings->sizes[size]};
    for (size_t first = 0, end; first < count; first = end) {
        end = load_end(flows, count, first);
        float slowest_us = 0;
        for (size_t i = first; i < end; i++)
            slowest_us = fmaxf(slowest_us, flows[i].row.time_us);
        for (size_t i = first; i < end; i++)
            flows[i].row.time_us = slowest_us;
        note_load(pass, flows + first, end - first);
    }
    free(flows);
}

void measure_cuts(struct pass *pass)
{
    const struct readings *readings = pass->readings;
    const struct tree *tree = pass->tree;
    note_format_1(pass, readings_largest_size(readings));
    for (size_t first = 0, end; first < readings->flow_count; first = end) {
        end = load_end(readings->flows, readings->flow_count, first);
        if (readings->flows[first].row.phase == PHASE_LOAD)
            note_load(pass, readings->flows + first, end - first);
    }
    for (int host = 0; host < pass->hosts; host++) {
        for (int level = LEVEL_LEAF; level < tree->depth; level++) {
            const struct cut *cut = &pass->survey->cuts[tree->node_of[level][host]];
            pass->estimates->hosts[host].cut_mb_per_s[level - LEVEL_LEAF] =
                (float)(fmin(cut->mb_per_s[SENDER], cut->mb_per_s[RECEIVER]) /
                        tree_node(tree, level, host)->count);
        }
    }
}

void note_shortfall(struct shortfalls *found, const struct flow_reading *flows, int count,
                    double mb_per_s, double expected, enum criterion criterion)
{
    found->bytes = flows->bytes;
    for (const struct flow_reading *flow = flows; flow < flows + count; flow++)
        *APPEND(found->slow, found->count) =
            (struct slow_pair){flow->row.src,
                               flow->row.dst,
                               flows->bytes / mb_per_s,
                               {flows->bytes / expected, 0, criterion},
                               .proven = true};
}

void blame_shortfalls(struct pass *pass, struct shortfalls *found, const double *bounds)
{
    blame_pairs(&(struct pairs){pass, .bytes = found->bytes, .filled = true}, found->slow,
                found->count, bounds);
    free(found->slow);
}
