#include "cli/criteria.h"

#include "base/memory.h"

#define FIELD(name) .offset = offsetof(struct criteria_options, name)

static const struct option_spec options[] = {
    {"line-rate", OPTION_LIST, FIELD(line_rates), "[HOSTS=]RATE",
     "what a host's link should carry, such as 100Gb/s; held against its best reading at the "
     "largest size. For hosts of several generations give one for each, such as n[01-16]=200Gb/s",
     .heading = "Criteria"},
    {"blocking", OPTION_TEXT, FIELD(blocking), "RATIOS",
     .help = "the design's oversubscription, such as 2:1; or each level's downlinks to its "
             "uplinks, from the leaves up, such as 1:1,2:1"},
    {"limits", OPTION_PATH, FIELD(limits), "FILE",
     .help = "a CSV of size, metric, minimum and maximum"},
    {"baseline", OPTION_PATH, FIELD(baseline), "DIR",
     .help = "an earlier acceptance, which each host and uplink is compared with"},
    {"topology", OPTION_PATH, FIELD(topology), "FILE",
     .help = "Slurm's topology.conf, or the output of scontrol show topology or ibnetdiscover. "
             "Without it, leaves and pods are inferred from latency"},
    {"routes", OPTION_PATH, FIELD(routes), "FILE",
     .help = "the output of dump_fts or ibroute, with ibnetdiscover's as --topology; findings then "
             "name the cable"},
    {"tolerance", OPTION_PERCENT, FIELD(tolerances.bandwidth), "PERCENT",
     .help = "fail at this much less bandwidth than peers or baseline. Without it: 10%"},
    {"warning", OPTION_PERCENT, FIELD(tolerances.warning), "PERCENT",
     .help = "warn at this much less bandwidth. Without it: 5%"},
    {"latency-tolerance", OPTION_PERCENT, FIELD(tolerances.latency), "PERCENT",
     .help = "fail at this much more latency. Without it: 20%"},
    {"line-share", OPTION_PERCENT, FIELD(tolerances.line_share), "PERCENT",
     .help = "fail under this much of the line rate. Without it: 90%"},
};

void criteria_options_append(struct option_table *table, size_t offset)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct option_spec *option = APPEND(table->items, table->count);
        *option = options[i];
        option->offset += offset;
    }
}

bool criteria_options_check(const struct criteria_options *given,
                            const struct invocation *invocation, struct problem *problem)
{
    for (const struct option_spec *option = options; option < options + COUNT_OF(options); option++)
        if (option->type == OPTION_PERCENT && option_given(invocation, option->name) &&
            *(const double *)((const char *)given + option->offset) == 0)
            return REFUSE(problem, "--%s: 0 is too small (it must be above 0)", option->name);
    return given->tolerances.line_share != 0.01 ||
           REFUSE(problem, "--line-share: 1%% would pass any link; for the whole rate write 100%%");
}
