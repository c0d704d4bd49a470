/* Prints the seconds that reading this host's adapters takes, as often as the argument says. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cluster/adapters/adapters.h"

int main(int count, char **arguments)
{
    double start_s = clock_seconds();
    struct adapters adapters;
    if (count != 2 || !adapters_open(&adapters, NULL, false, &(struct problem){0}))
        return 2;
    for (long reads = strtol(arguments[1], NULL, 10); reads > 1; reads--)
        adapters_refresh(&adapters);
    printf("%g\n", clock_seconds() - start_s);
    adapters_free(&adapters);
    return 0;
}
