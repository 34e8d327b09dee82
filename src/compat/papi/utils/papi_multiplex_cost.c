#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compat/papi/utils/cost.h"
#include "compat/papi/utils/events.h"

enum {
    BY_KERNEL,
    IN_SOFTWARE,
    WAYS
};

struct plan {
    const char *skipped[WAYS];
    int fewest, most, count;
    int *codes; /* `most` events that count together */
    long long *samples;
};

static int make_multiplexed_set(int way)
{
    int set = make_set(NULL);
    PAPI_option_t option = {.multiplex = {
                                .eventset = set,
                                .flags = way == IN_SOFTWARE ? PAPI_MULTIPLEX_FORCE_SW : 0,
                            }};

    require(PAPI_assign_eventset_component(set, 0), "count CPU events");
    require(PAPI_set_opt(PAPI_MULTIPLEX, &option), "multiplex");
    return set;
}

static void drop_set(int set)
{
    require(PAPI_cleanup_eventset(set), "empty an event set");
    require(PAPI_destroy_eventset(&set), "destroy an event set");
}

static void choose_events(struct plan *plan)
{
    struct walk walk = {.mask = PAPI_NATIVE_MASK};
    int set = make_multiplexed_set(BY_KERNEL), found = 0;

    while (found < plan->most && next_event(&walk)) {
        if (PAPI_add_event(set, walk.code) == PAPI_OK)
            plan->codes[found++] = walk.code;
    }
    drop_set(set);
    if (found < plan->most)
        fail("only %d CPU events count together here, not %d; lower -x, or see "
             "papi_component_avail",
             found, plan->most);
}

/* A way that was not timed has "nan" in its columns, which plotting programs leave out. */
static void write_row(const struct plan *plan, const struct operation *operation, int events,
                      FILE *file)
{
    fprintf(file, "%20d", events);
    for (int way = 0; way < WAYS; way++) {
        if (plan->skipped[way]) {
            fprintf(file, "\t%10s\t%10s\t%10s\t%10s", "nan", "nan", "nan", "nan");
            continue;
        }
        int set = make_multiplexed_set(way);
        for (int i = 0; i < events; i++)
            require(PAPI_add_event(set, plan->codes[i]), "add an event");
        time_operation(operation, set, plan->samples, plan->count);
        drop_set(set);
        struct summary summary = summarize(plan->samples, plan->count);
        fprintf(file, "\t%10lld\t%10lld\t%10f\t%10f", summary.min, summary.max, summary.mean,
                summary.deviation);
    }
    fputc('\n', file);
}

static void write_table(const struct plan *plan, const struct operation *operation)
{
    FILE *file = fopen(operation->file, "w");

    if (!file)
        fail("cannot write %s: %s", operation->file, strerror(errno));
    fprintf(file,
            "###%s\n#number of events\tmin cycles\tmax cycles\tmean cycles\tstd deviation\t"
            "sw min cycles\tsw max cycles\tsw avg cycles\tsw std dev\n",
            operation->name);
    for (int events = plan->fewest; events <= plan->most; events++)
        write_row(plan, operation, events, file);
    if (fclose(file) != 0)
        fail("cannot write %s: %s", operation->file, strerror(errno));
    printf("Wrote %s\n", operation->file);
}

int main(int argc, char **argv)
{
    enum {
        MOST_EVENTS = 1024
    };
    struct plan plan = {0};
    const char *fewest = NULL, *most = NULL, *count = NULL;
    const struct flag flags[] = {
        {'m', NULL, "EVENTS", "the smallest set (1)", &fewest},
        {'x', NULL, "EVENTS", "the largest set (10)", &most},
        {'t', NULL, "COUNT", "calls to time of each kind (100000)", &count},
        {'k', NULL, NULL, "skip the kernel's multiplexing", &plan.skipped[BY_KERNEL]},
        {'s', NULL, NULL, "skip PAPI_MULTIPLEX_FORCE_SW", &plan.skipped[IN_SOFTWARE]},
        {0},
    };

    parse_flags(argc, argv,
                "Time PAPI's calls on multiplexed sets, into papi_*.dat in the current folder.",
                NULL, flags);
    plan.most = flag_number('x', most, 10, 1, MOST_EVENTS);
    plan.fewest = flag_number('m', fewest, 1, 1, plan.most);
    plan.count = flag_number('t', count, 100000, 1, MOST_ITERATIONS);
    if (plan.skipped[BY_KERNEL] && plan.skipped[IN_SOFTWARE])
        fail_usage("-k and -s together leave nothing to time");
    start_papi();
    require(PAPI_multiplex_init(), "multiplex");
    plan.codes = allocate(plan.most, sizeof *plan.codes);
    plan.samples = allocate(plan.count, sizeof *plan.samples);
    choose_events(&plan);
    for (int i = 0; i < OPERATION_COUNT; i++)
        write_table(&plan, &operations[i]);
    free(plan.samples);
    free(plan.codes);
    return finish(0);
}
