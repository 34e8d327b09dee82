/* The instructions in one PAPI_read, call included: what passes between two reads in a row. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static long long cost_with(int event_count)
{
    int set = PAPI_NULL, codes[] = {PAPI_TOT_INS, PAPI_TOT_CYC};
    long long first[2], second[2], least = LLONG_MAX;

    if (PAPI_create_eventset(&set) || PAPI_add_events(set, codes, event_count) || PAPI_start(set)) {
        PAPI_perror("cannot count instructions");
        exit(1);
    }
    for (int attempt = 0; attempt < 100; attempt++) {
        PAPI_read(set, first);
        PAPI_read(set, second);
        if (second[0] - first[0] < least)
            least = second[0] - first[0];
    }
    PAPI_stop(set, first);
    return least;
}

/* instructions LABEL [TARGET_FOR_1 TARGET_FOR_2] */
int main(int argc, char **argv)
{
    /* Reads by system call would look cheap, since the kernel's instructions are not counted. */
    if (argc < 2 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        !PAPI_get_component_info(0)->fast_counter_read) {
        printf("PAPI_read in user space: %s cannot do it here\n", argc > 1 ? argv[1] : "libpapi");
        return 1;
    }
    for (int count = 1; count <= 2; count++) {
        long long cost = cost_with(count),
                  target = argc > 3 ? strtoll(argv[1 + count], NULL, 10) : 0;

        printf("PAPI_read in user space, %d event%s %-18s %10lld instructions", count,
               count == 1 ? ", " : "s,", argv[1], cost);
        if (target)
            printf("   target %lld: %s", target, cost <= target ? "met" : "MISSED");
        printf("\n");
    }
    return 0;
}
