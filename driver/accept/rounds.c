/* From a round of hosts to the members that measure it, and from their times to readings. */
#include <math.h>
#include <stdlib.h>

#include "accept/crew.h"
#include "accept/session.h"
#include "base/memory.h"

/* As links.csv will have it, so that judging the folder later gives the same verdict. */
static float as_written(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", fmin(fmax(value, LINK_SHORTEST_US), LINK_LONGEST_US / 2));
    return (float)strtod(text, NULL);
}

/* With all rails together, a pair of hosts is a pair of members on each. `pair_of` leads back. */
static struct round cast(const struct session *session, const struct round *round, size_t *pair_of)
{
    struct round of_members = {round->phase};
    int present = session->acceptance.readings.rail;
    for (size_t i = 0; i < round->count; i++)
        for (int rail = 0; rail < RAILS_MAX; rail++) {
            int initiator = session->member_of[round->pairs[i].initiator][rail];
            int responder = session->member_of[round->pairs[i].responder][rail];
            if (rail == present || (present == RAIL_ALL && initiator >= 0 && responder >= 0)) {
                pair_of[of_members.count] = i;
                round_add(&of_members, initiator, responder);
            }
        }
    return of_members;
}

static struct reading next_round(struct session *session, const struct round *round)
{
    return (struct reading){.elapsed_s = as_written(journal_elapsed_s(session)),
                            .round = ++session->rounds,
                            .phase = round->phase};
}

static void set_ends(struct reading *row, struct pair pair)
{
    row->src = row->turn ? pair.responder : pair.initiator;
    row->dst = row->turn ? pair.initiator : pair.responder;
}

static struct measured measure_pairs(struct session *session, const struct round *round,
                                     const struct round *of_members)
{
    const struct readings *readings = &session->acceptance.readings;
    struct outcome *outcomes = crew_measure(session->crew, of_members);
    struct reading row = next_round(session, round);
    struct measured measured = {0};
    for (size_t i = 0; i < round->count; i++)
        for (row.size = 0; row.size < readings->size_count; row.size++)
            for (row.turn = 0; row.turn < 2; row.turn++) {
                set_ends(&row, round->pairs[i]);
                size_t sender = session->member_of[row.src][readings->rail];
                size_t receiver = session->member_of[row.dst][readings->rail];
                row.time_us =
                    as_written(outcomes[sender * readings->size_count + row.size].time_us);
                row.corrupt = outcomes[receiver * readings->size_count + row.size].corrupt;
                *APPEND(measured.rows, measured.count) = row;
            }
    free(outcomes);
    return measured;
}

/* Each turn's flows stand together, since their rates add up. */
static struct measured measure_load(struct session *session, const struct round *round,
                                    const struct round *of_members, const size_t *pair_of)
{
    uint64_t bytes;
    double *mb_per_s = crew_load(session->crew, of_members, &bytes);
    double *sums = allocate(2 * round->count, sizeof *sums);
    for (size_t i = 0; i < 2 * of_members->count; i++)
        sums[2 * pair_of[i / 2] + i % 2] += mb_per_s[i];
    struct reading row = next_round(session, round);
    struct measured measured = {0};
    for (row.turn = 0; row.turn < phase_turns(round->phase); row.turn++)
        for (size_t i = 0; i < round->count; i++) {
            set_ends(&row, round->pairs[i]);
            row.time_us = as_written((double)bytes / sums[2 * i + row.turn]);
            *APPEND(measured.flows, measured.count) = (struct flow_reading){row, bytes};
        }
    free(sums);
    free(mb_per_s);
    return measured;
}

struct measured session_measure(struct session *session, const struct round *round)
{
    size_t *pair_of = allocate(round->count * RAILS_MAX, sizeof *pair_of);
    struct round of_members = cast(session, round, pair_of);
    struct measured measured = round->phase >= PHASE_LOAD
                                   ? measure_load(session, round, &of_members, pair_of)
                                   : measure_pairs(session, round, &of_members);
    free(pair_of);
    free(of_members.pairs);
    return measured;
}
