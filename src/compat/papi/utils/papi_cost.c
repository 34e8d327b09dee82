#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "compat/papi/utils/cost.h"
#include "compat/papi/utils/events.h"

struct report {
    const char *percentiles, *outliers, *distribution;
    int bins, count;
    long long *samples;
};

static int compare(const void *one, const void *other)
{
    long long a = *(const long long *)one, b = *(const long long *)other;

    return (a > b) - (a < b);
}

static void print_percentiles(const struct report *report)
{
    static const int percents[] = {25, 50, 75, 99};

    qsort(report->samples, report->count, sizeof *report->samples, compare);
    for (size_t i = 0; i < ERG_COUNT(percents); i++)
        printf("%d%% cycles   : %lld\n", percents[i],
               report->samples[(long long)report->count * percents[i] / 100]);
}

static void print_outliers(const struct report *report, struct summary summary)
{
    puts("\nCalls that took longer than the mean plus this many standard deviations:\n"
         "0-------1-------2-------3-------4-------5-------6-------7-------8-------9-----10");
    for (int deviations = 1; deviations <= 10; deviations++) {
        int count = 0;

        for (int i = 0; i < report->count; i++)
            count += (double)report->samples[i] > summary.mean + deviations * summary.deviation;
        printf("  %d\t", count);
    }
    puts("\n");
}

static void print_distribution(const struct report *report, struct summary summary)
{
    enum {
        MOST_STARS = 100
    };
    long long width = (summary.max - summary.min) / report->bins + 1;
    int *counts = allocate(report->bins, sizeof *counts);

    for (int i = 0; i < report->count; i++)
        counts[(report->samples[i] - summary.min) / width]++;
    puts("\nCost distribution profile\n");
    for (int bin = 0; bin < report->bins; bin++) {
        printf("%8lld:", summary.min + bin * width);
        if (counts[bin] > MOST_STARS)
            printf("**************************** %d counts ", counts[bin]);
        print_rule('*', counts[bin] > MOST_STARS ? 28 : counts[bin]);
    }
    free(counts);
}

static void measure(const struct report *report, const struct operation *operation, int set,
                    const char *label)
{
    time_operation(operation, set, report->samples, report->count);
    struct summary summary = summarize(report->samples, report->count);
    printf("\nTotal cost for %s over %d iterations\n", label, report->count);
    printf("min cycles   : %lld\nmax cycles   : %lld\nmean cycles  : %f\nstd deviation: %f\n",
           summary.min, summary.max, summary.mean, summary.deviation);
    if (report->percentiles)
        print_percentiles(report);
    if (report->outliers)
        print_outliers(report, summary);
    if (report->distribution)
        print_distribution(report, summary);
}

static int make_set_of_two(void)
{
    int set = make_set(NULL), result = PAPI_add_event(set, PAPI_TOT_CYC);

    if (result == PAPI_OK)
        result = PAPI_add_event(set, PAPI_TOT_INS);
    if (result == PAPI_OK)
        return set;
    printf("Timing two of the kernel's software events, as cycles and instructions cannot be "
           "counted: %s\n",
           shown(PAPI_strerror(result)));
    require(PAPI_cleanup_eventset(set), "empty an event set");
    return make_set((char *[]){"perf::TASK-CLOCK", "perf::PAGE-FAULTS", NULL});
}

/* Reads the first preset that is derived in one of two ways. */
static void measure_derived(const struct report *report, const char *kind, const char *one,
                            const char *other)
{
    struct walk walk = {.mask = PAPI_PRESET_MASK};
    int set = make_set(NULL);
    char label[64];

    erg_format(label, sizeof label, "PAPI_read (1 %s counter)", kind);
    while (next_event(&walk)) {
        if ((strcmp(walk.info.derived, one) == 0 || strcmp(walk.info.derived, other) == 0) &&
            PAPI_add_event(set, walk.code) == PAPI_OK) {
            printf("\nPerforming %s test (%s)...\n", kind, walk.info.symbol);
            measure(report, &operations[READ], set, label);
            return;
        }
    }
    printf("\nNo %s preset counts here, so none is timed.\n", kind);
}

int main(int argc, char **argv)
{
    struct report report = {0};
    const char *bins = NULL, *count = NULL;
    const struct flag flags[] = {
        {'t', NULL, "COUNT", "calls to time of each kind (1000000)", &count},
        {'p', NULL, NULL, "show percentiles", &report.percentiles},
        {'s', NULL, NULL, "count the outliers", &report.outliers},
        {'d', NULL, NULL, "draw a histogram", &report.distribution},
        {'b', NULL, "BINS", "bins of the histogram (100)", &bins},
        {0},
    };

    parse_flags(argc, argv, "Time PAPI's calls on a set of two events.", NULL, flags);
    report.count = flag_number('t', count, 1000000, 1, MOST_ITERATIONS);
    report.bins = flag_number('b', bins, 100, 1, 100000);
    start_papi();
    puts("What PAPI's calls cost here. Each figure includes the loop latency.");
    int set = make_set_of_two();
    report.samples = allocate(report.count, sizeof *report.samples);
    puts("\nPerforming loop latency test...");
    measure(&report, NULL, set, "loop latency");
    for (int i = 0; i < OPERATION_COUNT; i++) {
        char label[64];

        printf("\nPerforming %s test...\n", operations[i].brief);
        erg_format(label, sizeof label, "%s (2 counters)", operations[i].name);
        measure(&report, &operations[i], set, label);
    }
    measure_derived(&report, "derived_postfix", "DERIVED_POSTFIX", "DERIVED_INFIX");
    measure_derived(&report, "derived_[add|sub]", "DERIVED_ADD", "DERIVED_SUB");
    free(report.samples);
    return finish(0);
}
