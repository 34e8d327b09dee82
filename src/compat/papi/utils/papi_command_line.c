#include <stdlib.h>
#include <string.h>

#include "compat/papi/utils/events.h"

/* Arithmetic, then a walk over more fresh memory than a first-level cache holds. */
static void work(void)
{
    enum {
        STEPS = 20000000,
        BYTES = 8 << 20,
        STRIDE = 64
    };
    volatile char *memory = allocate(BYTES, 1);
    volatile double result;
    double sum = 0;

    for (int i = 0; i < STEPS; i++)
        sum += 0.5 * i;
    result = sum;
    for (int at = 0; at < BYTES; at += STRIDE)
        memory[at] = (char)(result > at);
    free((void *)memory);
}

static void print_typed(const char *name, long long value)
{
    PAPI_event_info_t info;
    double real;

    find_event(name, &info);
    memcpy(&real, &value, sizeof real);
    printf("%s : \t", shown(name));
    if (info.data_type == PAPI_DATATYPE_FP64)
        printf("%.3f", real);
    else if (info.data_type == PAPI_DATATYPE_UINT64)
        printf("%llu(u)", (unsigned long long)value);
    else
        printf(info.data_type == PAPI_DATATYPE_BIT64 ? "%#llX" : "%lld", value);
    printf(" %s\n", shown(info.units));
}

/* Moves the names that could be added to the front, and returns their number. */
static int add_events(int set, char **names, bool *all_added)
{
    int added = 0;

    for (char **name = names; *name; name++) {
        int result = PAPI_add_named_event(set, *name);

        if (result == PAPI_OK) {
            printf("Successfully added: %s\n", shown(*name));
            names[added++] = *name;
        } else {
            printf("Failed adding: %s\nbecause: %s\n", shown(*name), shown(PAPI_strerror(result)));
            *all_added = false;
        }
    }
    return added;
}

int main(int argc, char **argv)
{
    const char *as_unsigned = NULL, *as_hex = NULL;
    const struct flag flags[] = {
        {'u', NULL, NULL, "print the values as unsigned numbers", &as_unsigned},
        {'x', NULL, NULL, "print them in hexadecimal", &as_hex},
        {0},
    };
    char **names = parse_flags(argc, argv, "Count events over a short, fixed piece of work.",
                               "EVENT...", flags);
    bool all_added = true;

    if (!*names)
        fail_usage("name an event, such as PAPI_TOT_CYC");
    start_papi();
    puts("\nCounting these events over a short, fixed piece of work.\n");
    int set = make_set(NULL), count = add_events(set, names, &all_added);
    if (count == 0)
        fail("none of the events can be counted");
    long long *values = allocate(count, sizeof *values);
    require(PAPI_start(set), "start counting");
    work();
    require(PAPI_stop(set, values), "stop counting");
    putchar('\n');
    for (int i = 0; i < count; i++) {
        if (as_unsigned)
            printf("%s : \t%llu(u)\n", shown(names[i]), (unsigned long long)values[i]);
        if (as_hex)
            printf("%s : \t%#llX\n", shown(names[i]), values[i]);
        if (!as_unsigned && !as_hex)
            print_typed(names[i], values[i]);
    }
    putchar('\n');
    print_rule('-', 34);
    free(values);
    return finish(all_added ? 0 : 1);
}
