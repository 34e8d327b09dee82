/* What each way of reading a set costs over the system call that it makes. */
#include <ergon_counters.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/event_set.h"
#include "timing.h"

static const char *const names[] = {"page-faults", "minor-faults", "major-faults",
                                    "alignment-faults"};
static const int configs[] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
                              PERF_COUNT_SW_PAGE_FAULTS_MAJ, PERF_COUNT_SW_ALIGNMENT_FAULTS};

static int raw_fds[ERG_COUNT(names)];
static ergon_counters_t *public_set;
static struct erg_set *set, *guarded_set;
static long long values[8];
static struct erg_reading readings[ERG_COUNT(names)];

static void read_raw(long repeats)
{
    while (repeats-- > 0) {
        if (read(raw_fds[0], values, sizeof values) <= 0)
            abort();
    }
}

static void read_lean(long repeats)
{
    while (repeats-- > 0)
        erg_set_read_values(set, values);
}

static void accumulate(long repeats)
{
    while (repeats-- > 0)
        erg_set_accumulate(set, values);
}

static void read_public(long repeats)
{
    while (repeats-- > 0)
        ergon_counters_read(public_set);
}

static void read_guarded(long repeats)
{
    while (repeats-- > 0)
        erg_set_read(guarded_set, readings);
}

/* The floor asks for no times, and for a group only if it has to. */
static void open_raw(int count)
{
    for (int i = 0; i < count; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .read_format = count > 1 ? PERF_FORMAT_GROUP : 0,
                                       .disabled = i == 0,
                                       .exclude_kernel = 1};

        raw_fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? raw_fds[0] : -1, 0);
    }
    ioctl(raw_fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

static void compare(int count)
{
    static const char *const rows[] = {"raw read()", "lean read, as PAPI_read", "lean accumulate",
                                       "ergon_counters_read", "checked read, as at a region"};
    struct bench_case cases[] = {
        {read_raw, 0}, {read_lean, 0}, {accumulate, 0}, {read_public, 0}, {read_guarded, 0}};

    public_set = ergon_counters_create();
    set = erg_set_create(NULL);
    guarded_set = erg_set_create(&(struct erg_set_options){.distrust_descriptors = true});
    for (int i = 0; i < count; i++) {
        ergon_counters_add(public_set, names[i]);
        erg_set_add(set, names[i], NULL);
        erg_set_add(guarded_set, names[i], NULL);
    }
    open_raw(count);
    if (ergon_counters_start(public_set) || erg_set_start(set, NULL) ||
        erg_set_start(guarded_set, NULL))
        abort();
    bench_compare(cases, ERG_COUNT(cases), 500, 200);
    for (size_t i = 0; i < ERG_COUNT(cases); i++) {
        char label[64];

        snprintf(label, sizeof label, "%d event%s: %s", count, count > 1 ? "s" : "", rows[i]);
        bench_row(label, cases[i].ns, cases[0].ns, 0);
    }
    ergon_counters_destroy(public_set);
    erg_set_destroy(set);
    erg_set_destroy(guarded_set);
    while (count > 0)
        close(raw_fds[--count]);
}

int main(void)
{
    struct erg_error error;

    if (erg_event_check(names[0], NULL, &error) != ERGON_OK) {
        printf("skipped: %s\n", error.text);
        return 0;
    }
    compare(1);
    compare(ERG_COUNT(names));
    return 0;
}
