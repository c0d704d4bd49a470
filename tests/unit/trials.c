/* For scripts/bench: trials FIRST_SEED COUNT MOST_HOSTS [screen] judges planted fabrics, and prints
 * a line for each. A single fabric also gets its whole verdict. */
#include <stdlib.h>

#include "report/report.h"
#include "trial.h"

int main(int argc, char **argv)
{
    if (argc < 4)
        return STATUS_USAGE;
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
                report_print(
                    stdout, &(struct report){&acceptance->verdict, &acceptance->survey, acceptance},
                    NULL);
            trial_free(&trial);
        }
        planted_free(&planted);
    }
    return 0;
}
