/* The cost of reading events from files. The argument is a made-up tree with ten RAPL packages. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysroot.h"
#include "counters/energy.h"
#include "sources/files/values.h"
#include "timing.h"

enum {
    FILES = 10,
    HERTZ = 100
};

/* Files of one number that every kernel has, to stand for RAPL's and the sensors'. */
static const char *const statistics[FILES] = {"rx_bytes",  "tx_bytes",  "rx_packets", "tx_packets",
                                              "rx_errors", "tx_errors", "rx_dropped", "tx_dropped",
                                              "multicast", "collisions"};

static bool list(erg_event_visitor *visit, void *context)
{
    bool more = true;

    for (int i = 0; more && i < FILES; i++) {
        struct erg_value value = {.path =
                                      ERG_TEXT("/sys/class/net/lo/statistics/%s", statistics[i])};

        /* With the checks that an energy counter gets. */
        erg_value_rule_for_energy(&value.rule, ERG_ENERGY_PART, 1e-9);
        more = erg_value_offer(&(struct erg_listing){visit, context}, statistics[i], &value);
    }
    return more;
}

static const struct erg_source sysfs = {
    .name = "sysfs", .description = "", .list = list, ERG_VALUES_SOURCE};

static struct erg_set *set;
static int fds[FILES];
static char text[1 << 16];
static long long values[FILES];

static void require(ergon_status_t status, const struct erg_error *error)
{
    if (status != ERGON_OK) {
        fprintf(stderr, "%s\n", error->text);
        exit(1);
    }
}

static void add(const char *name, int index)
{
    struct erg_error error;

    if (index == 0)
        set = erg_set_create(&(struct erg_set_options){.caller_polls = true});
    require(erg_set_add(set, name, &error), &error);
    fds[index] = erg_sys_open(O_RDONLY, "%s", erg_set_event(set, index)->path);
}

static void start(void)
{
    struct erg_error error;

    require(erg_set_start(set, &error), &error);
}

static void finish(void)
{
    for (unsigned i = 0; i < erg_set_size(set); i++)
        close(fds[i]);
    erg_set_destroy(set);
}

static void raw_reads(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        if (pread(fds[0], text, sizeof text, 0) <= 0)
            abort();
    }
}

static void event_reads(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        if (erg_set_read_values(set, values) != ERGON_OK)
            abort();
    }
}

static void compare(const char *what, const char *name, double target)
{
    struct bench_case cases[] = {{.run = raw_reads}, {.run = event_reads}};

    add(name, 0);
    start();
    bench_compare(cases, 2, 400, 100);
    bench_row(ERG_TEXT("%s: raw pread", what), cases[0].ns, cases[0].ns, 0);
    bench_row(ERG_TEXT("%s: event", what), cases[1].ns, cases[0].ns, target);
    finish();
}

static void raw_reads_of_all(long repeats)
{
    for (long i = 0; i < repeats * FILES; i++) {
        if (pread(fds[i % FILES], text, sizeof text, 0) <= 0)
            abort();
    }
}

/* With the waking up, and with caches as cold as they then are. */
static double percent_of_core(void (*reads)(long repeats))
{
    uint64_t cpu = erg_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

    for (int i = 0; i < HERTZ / 2; i++) {
        erg_sleep_ms(1000 / HERTZ);
        reads(1);
    }
    return 2e-7 * (double)(erg_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu);
}

static void sample(const char *what, const char *format)
{
    double raw = 100, ours = 100;

    for (int i = 0; i < FILES; i++)
        add(format ? ERG_TEXT(format, i) : ERG_TEXT("sysfs:::%s", statistics[i]), i);
    start();
    for (int round = 0; round < 4; round++) {
        raw = fmin(raw, percent_of_core(raw_reads_of_all));
        ours = fmin(ours, percent_of_core(event_reads));
    }
    printf("%-52s %10.2f %% of a core\n", ERG_TEXT("%s: raw preads", what), raw);
    printf("%-52s %10.2f %% of a core   target 1 %%: %s\n", ERG_TEXT("%s: events", what), ours,
           ours < 1 ? "met" : "MISSED");
    finish();
}

static void open_meters(long repeats)
{
    for (long i = 0; i < repeats; i++)
        erg_energy_close(erg_energy_open());
}

static void time_opening(const char *what)
{
    struct bench_case opening = {.run = open_meters};

    bench_compare(&opening, 1, 50, 1);
    printf("%-52s %10.1f us\n", what, opening.ns / 1e3);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    erg_source_register(&sysfs, NULL);
    compare("one number in sysfs", "sysfs:::rx_bytes", 1.2);
    compare("/proc/net/dev", "net:::lo:tx:bytes", 1.2);
    compare("/proc/self/io", "io:::write_bytes", 1.2);
    compare("/proc/meminfo", "memory:::used", 1.2);
    compare("/proc/stat", "stealtime:::TOTAL", 1.2);
    sample("ten sysfs files at 100 Hz", NULL);
    time_opening("opening this machine's energy meter");
    setenv("ERGON_SYSROOT", argv[1], 1);
    compare("replayed file", "powercap:::MAX_ENERGY_RANGE_UJ:ZONE0", 0);
    sample("ten replayed files at 100 Hz", "powercap:::MAX_ENERGY_RANGE_UJ:ZONE%d");
    time_opening("opening a meter of ten replayed packages");
    return 0;
}
