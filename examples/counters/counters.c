/*
 * Counts events while an array is filled for the first time, and again.
 *
 *     cc counters.c $(pkg-config --cflags --libs ergon) && ./a.out [EVENT...]
 */
#include <ergon_counters.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LENGTH = 4 << 20
};

static void fill_and_print(ergon_counters_t *set, volatile double *array, const char *title)
{
    ergon_counters_start(set);
    for (int i = 0; i < LENGTH; i++)
        array[i] = i;
    ergon_counters_stop(set);

    printf("%s\n", title);
    for (int i = 0; i < ergon_counters_size(set); i++) {
        const ergon_value_t *value = ergon_counters_value(set, i);

        if (value->quality == ERGON_VALUE_UNAVAILABLE)
            printf("  %-24s unavailable: %s\n", value->name, value->cause);
        else
            printf("  %-24s %.12g %s%s\n", value->name, value->real, value->unit,
                   value->quality == ERGON_VALUE_ESTIMATED ? " (estimated)" : "");
    }
}

int main(int argc, char **argv)
{
    char *usual[] = {"task-clock", "page-faults", "instructions", NULL};
    ergon_counters_t *set = ergon_counters_create();
    double *array = malloc(LENGTH * sizeof *array);

    ergon_counters_configure(set, ERGON_COUNT_MULTIPLEX, 1);
    for (char **name = argc > 1 ? argv + 1 : usual; *name; name++) {
        if (ergon_counters_add(set, *name) != ERGON_OK)
            fprintf(stderr, "%s\n", ergon_counters_error(set));
    }
    int can_count = array && ergon_counters_size(set) > 0;
    if (can_count) {
        fill_and_print(set, array, "First touch");
        fill_and_print(set, array, "Second touch");
    }
    free(array);
    ergon_counters_destroy(set);
    return can_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
