/* For scripts/bench.
 *
 *   trials FIRST_SEED COUNT MOST_HOSTS [screen]   judges planted fabrics, a line for each; a single
 *                                                 one also gets its whole verdict
 *   trials                                        the seconds that all pairs of 500 hosts take
 */
#include <stdlib.h>

#include "report/report.h"
#include "trial.h"

static void time_all_pairs(void)
{
    int leaves[17] = {[15] = 20};
    for (int leaf = 0; leaf < 15; leaf++)
        leaves[leaf] = 32;
    for (int ratio = 1; ratio <= 4; ratio *= 2)
        for (enum paper_routing routing = PAPER_BY_DESTINATION; routing <= PAPER_BY_HASH;
             routing++) {
            struct paper *paper = paper_create(&(struct paper_design){
                leaves, .spines = 32 / ratio, .variation = 0.02, .routing = routing});
            struct trial trial;
            trial_run(&trial, paper, &(struct trial_options){.all_sizes = true});
            printf("%d:1, routes by %s\t%d\t%g\n", ratio,
                   routing == PAPER_BY_HASH ? "hash" : "destination", trial.status,
                   trial.acceptance.verdict.elapsed_s);
            trial_free(&trial);
            paper_free(paper);
        }
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        time_all_pairs();
        return 0;
    }
    uint64_t first = strtoull(argv[1], NULL, 10);
    uint64_t count = strtoull(argv[2], NULL, 10);
    bool screen = argc > 4;
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct planted planted;
        planted_draw(&planted, seed, (int)strtol(argv[3], NULL, 10));
        if (!screen || planted.sound || planted.screenable) {
            struct trial trial;
            char why[400];
            unsigned errors = trial_planted(&trial, &planted, screen, seed, why);
            const struct acceptance *acceptance = &trial.acceptance;
            printf("%zu\t%s\t%d\t%u\t%s\t%s\n", (size_t)seed, planted.kind,
                   paper_hosts(planted.paper), errors, why, planted.description);
            if (count == 1)
                report_print(stdout, &(struct report){acceptance}, NULL);
            trial_free(&trial);
        }
        planted_free(&planted);
    }
    return 0;
}
