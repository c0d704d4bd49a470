/* What a host's partners show of it. */
#include <math.h>

#include "verdict/pass/ends.h"

const struct cell *end_cell(const struct pairs *pairs, int host, enum end end, int partner)
{
    const struct cell *out = cell_of(pairs, host, partner);
    const struct cell *in = cell_of(pairs, partner, host);
    if (pairs->latency)
        return out->time_us > 0 && !(in->time_us > 0 && in->time_us < out->time_us) ? out : in;
    return end == SENDER ? out : in;
}

/* Leaves that were guessed from few latencies cannot then judge those. */
bool are_mates(const struct pairs *pairs, int host, int other)
{
    return (pairs->latency && pairs->pass->survey->source == TREE_GUESSED &&
            !pairs->pass->baseline->hosts) ||
           tree_level(pairs->tree, host, other) == LEVEL_LEAF;
}

int best_partner(const struct pairs *pairs, int host, enum end end, enum among among)
{
    int best = -1;
    float best_us = INFINITY;
    for (int partner = 0; partner < pairs->hosts; partner++) {
        float time_us = end_cell(pairs, host, end, partner)->time_us;
        if (time_us > 0 && time_us < best_us &&
            (among == ANYONE || are_mates(pairs, host, partner) == (among == MATES))) {
            best = partner;
            best_us = time_us;
        }
    }
    return best;
}

double best_us(const struct pairs *pairs, int host, enum end end, enum among among)
{
    int partner = best_partner(pairs, host, end, among);
    return partner < 0 ? 0 : end_cell(pairs, host, end, partner)->time_us;
}

/* Whether a partner has been fast enough to show that a host's end is slower than this. */
static bool is_witness(const struct pairs *pairs, int partner, enum end end, double limit_us)
{
    double time_us = pairs->ends[partner][!end].time_us;
    return time_us > 0 && time_us <= limit_us;
}

/* The level at which the nearest witness meets the host. */
static int nearest_witness(const struct pairs *pairs, int host, enum end end, double limit_us)
{
    int level = LEVELS;
    for (int partner = 0; partner < pairs->hosts; partner++)
        if (partner != host && !share_machine(pairs->pass, host, partner) &&
            is_witness(pairs, partner, end, limit_us))
            level = (int)fmin(level, tree_level(pairs->tree, host, partner));
    return level;
}

struct evidence weigh(const struct pairs *pairs, int host, enum end end, double limit_us)
{
    const struct pass *pass = pairs->pass;
    struct evidence evidence = {.next = -1};
    int nearest = pass->as_found ? LEVEL_LEAF : nearest_witness(pairs, host, end, limit_us);
    int any_retests = 0;
    int best_rank = INT32_MIN;
    for (int i = 1; i < pairs->hosts; i++) {
        int partner = (host + i) % pairs->hosts;
        const struct cell *cell = end_cell(pairs, host, end, partner);
        bool mate = are_mates(pairs, host, partner);
        if ((pairs->latency && !mate) || share_machine(pass, host, partner))
            continue;
        bool witness = is_witness(pairs, partner, end, limit_us);
        int retests =
            cell->time_us > 0 ? retests_of(pairs, cell, pairs->ends[host][end].peers_us) : 0;
        any_retests += retests;
        evidence.quiet |= cell->quiet;
        double back_us = end_cell(pairs, host, !end, partner)->time_us;
        evidence.half_seen |= cell->time_us == 0 && back_us > 0 && back_us <= limit_us;
        evidence.witnesses += witness;
        evidence.retests += witness * retests;
        evidence.tried += witness && (retests > 0 || (cell->quiet && !pass->all_pairs));
        evidence.has_mate |= witness && mate;
        bool near = witness && (mate || tree_level(pairs->tree, host, partner) == nearest);
        evidence.has_near |= near;
        evidence.tried_near |= near && retests > 0;
        /* A witness, the nearest at first; else one of its generation; then the least tried. */
        int rank = 64 * (witness + (near && !evidence.tried_near)) +
                   32 * (!witness && pass->rate_of[partner] == pass->rate_of[host]) - 2 * retests +
                   mate;
        if (is_present(pass, partner) && rank > best_rank) {
            best_rank = rank;
            evidence.next = partner;
        }
    }
    evidence.retests = evidence.witnesses > 0 ? evidence.retests : any_retests;
    return evidence;
}

bool confirm(struct pairs *pairs, int host, enum end end, double limit_us, bool gap,
             struct evidence *evidence)
{
    struct pass *pass = pairs->pass;
    *evidence = weigh(pairs, host, end, limit_us);
    bool blind =
        !pass->as_found && pairs->comparable &&
        (pairs->latency ? pass->survey->source == TREE_GUESSED
                        : !pass->leaves_known && pairs->ends[host][SENDER].time_us <= limit_us);
    if (blind && evidence->tried < fmin(BLIND_WITNESSES, evidence->witnesses)) {
        /* As many again, since the next may be the one that clears it. */
        int step = scrambling_step(pairs->hosts);
        for (int i = 1, left = evidence->tried + 1; i < pairs->hosts && left > 0; i++) {
            int partner = (host + i * step) % pairs->hosts;
            if (is_witness(pairs, partner, end, limit_us) && !share_machine(pass, host, partner) &&
                (!pairs->latency || are_mates(pairs, host, partner)) &&
                !end_cell(pairs, host, end, partner)->quiet && left--)
                plan_retest(pass, (struct retest){host, partner}, gap);
        }
        return false;
    }
    const struct estimate_of_end *own = &pairs->ends[host][end];
    bool lasting = own->last_s - own->first_s >= retest_span_s(pass->run) ||
                   is_final(pairs, own->time_us, own->peers_us, true);
    if (lasting && evidence->retests >= RETESTS && !evidence->half_seen &&
        evidence->tried_near == evidence->has_near &&
        evidence->tried >= fmin(WITNESSES, evidence->witnesses))
        return true;
    if (evidence->next >= 0)
        plan_retest(pass,
                    (struct retest){host, evidence->next, evidence->retests, evidence->quiet, true},
                    gap);
    return false;
}
