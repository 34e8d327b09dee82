#include <stdlib.h>

#include "compat/papi/utils/cost.h"

enum {
    STEPS = 200000
};

/* Ends with the mean step of the clock, and the mean of the steps in which it moved. */
static void examine(const char *name, long long (*read_clock)(void), long long *steps)
{
    int moves = 0;

    for (int i = 0; i <= STEPS; i++)
        steps[i] = read_clock();
    for (int i = 0; i < STEPS; i++) {
        steps[i] = steps[i + 1] - steps[i];
        moves += steps[i] != 0;
    }
    struct summary summary = summarize(steps, STEPS);
    if (summary.min < 0)
        fail("%s went back by %lld", name, -summary.min);
    printf("%s: min %.3f  max %.3f \n%19saverage %.3f std %.3f\n", name, (double)summary.min,
           (double)summary.max, "", summary.mean, summary.deviation);
    printf("%s : %7.3f   %c%7.3f\n", name, summary.mean,
           moves == STEPS ? '<'
           : moves == 0   ? '>'
                          : ' ',
           summary.mean * STEPS / ERG_MAX(moves, 1));
}

int main(int argc, char **argv)
{
    parse_flags(argc, argv, "Measure the cost and the resolution of PAPI's clocks.", NULL,
                (const struct flag[]){{0}});
    start_papi();
    long long *steps = allocate(STEPS + 1, sizeof *steps);
    puts("The latency and the resolution of each clock, in its own unit.");
    print_rule('-', 47);
    examine("PAPI_get_real_cyc", PAPI_get_real_cyc, steps);
    examine("PAPI_get_real_usec", PAPI_get_real_usec, steps);
    examine("PAPI_get_virt_cyc", PAPI_get_virt_cyc, steps);
    examine("PAPI_get_virt_usec", PAPI_get_virt_usec, steps);
    free(steps);
    return finish(0);
}
