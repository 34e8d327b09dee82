/*
 * bench_papi OURS [PEER]: the cost of libpapi's calls, beside the floor and another libpapi. Both
 * are loaded into one process, so that they can take turns.
 */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

enum {
    OURS,
    PEER,
    MILLION = 1000000,
    /* Enough pairs that each batch also pays for writing to the scratch file. */
    PAIRS_IN_BATCH = 2560
};

/* Software events, which are read by a system call on every machine. */
static const char *const names[] = {"perf::PAGE-FAULTS", "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS",
                                    "perf::TASK-CLOCK"};
static const int configs[] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
                              PERF_COUNT_SW_PAGE_FAULTS_MAJ, PERF_COUNT_SW_TASK_CLOCK};

static struct library {
    const char *path, *label;
    void *handle;
    int set;
} libraries[] = {{.label = "Ergon"}, {.label = "PAPI"}};
static int library_count, raw_fd;
static long long values[8];

#define FUNCTION(library, name) ((__typeof__(&(name)))dlsym(libraries[library].handle, #name))

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "bench_papi: cannot %s\n", what);
        _exit(1);
    }
}

static int load(int library)
{
    libraries[library].handle = dlopen(libraries[library].path, RTLD_NOW);
    require(libraries[library].handle, "load the library");
    return FUNCTION(library, PAPI_get_opt)(PAPI_LIB_VERSION, NULL) & ~0xffff;
}

static void start(int library, int event_count)
{
    int *set = &libraries[library].set;

    *set = PAPI_NULL;
    require(FUNCTION(library, PAPI_create_eventset)(set) == PAPI_OK, "make a set");
    for (int i = 0; i < event_count; i++)
        require(FUNCTION(library, PAPI_add_named_event)(*set, names[i]) == PAPI_OK, "add an event");
    require(FUNCTION(library, PAPI_start)(*set) == PAPI_OK, "start a set");
}

static int open_raw(int event_count)
{
    int leader = -1;

    for (int i = 0; i < event_count; i++) {
        struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                       .size = sizeof attr,
                                       .config = configs[i],
                                       .read_format = event_count > 1 ? PERF_FORMAT_GROUP : 0,
                                       .exclude_kernel = 1};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

        require(fd >= 0, "open a software event");
        leader = i ? leader : fd;
    }
    return leader;
}

static void raw_read(long repeats)
{
    while (repeats--)
        require(read(raw_fd, values, sizeof values) > 0, "read");
}

static void raw_clock(long repeats)
{
    struct timespec now;

    while (repeats--)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static void call_with_values(int library, int (*call)(int, long long *), long repeats)
{
    for (int set = libraries[library].set; repeats--;)
        require(call(set, values) == PAPI_OK, "read a set");
}

static void reads(int library, long repeats)
{
    call_with_values(library, FUNCTION(library, PAPI_read), repeats);
}

static void accumulates(int library, long repeats)
{
    call_with_values(library, FUNCTION(library, PAPI_accum), repeats);
}

static void clocks(int library, long repeats)
{
    for (long long (*call)(void) = FUNCTION(library, PAPI_get_real_nsec); repeats--;)
        call();
}

static void pairs(int library, long repeats)
{
    int (*begin)(const char *) = FUNCTION(library, PAPI_hl_region_begin);
    int (*end)(const char *) = FUNCTION(library, PAPI_hl_region_end);

    while (repeats--)
        require(begin("solve") == PAPI_OK && end("solve") == PAPI_OK, "time a region");
}

static void (*measured)(int library, long repeats);

static void run_ours(long repeats)
{
    measured(OURS, repeats);
}

static void run_peer(long repeats)
{
    measured(PEER, repeats);
}

static void print_rows(const char *what, const double *ns, double floor_ns, double target)
{
    char label[64];

    for (int library = OURS; library <= PEER && libraries[library].path; library++) {
        snprintf(label, sizeof label, "%s, %s", what, libraries[library].label);
        bench_row(label, ns[library], floor_ns, library == OURS ? target : 0);
    }
}

static const struct row {
    const char *what, *floor;
    void (*run)(int, long), (*run_floor)(long);
    int event_count, batches;
    long repeats;
    double target;
} rows[] = {
    {"PAPI_read, 1 event", "read(), 1 event", reads, raw_read, 1, 1500, 200, 1.03},
    {"PAPI_read, 4 events", "read(), 4 events", reads, raw_read, 4, 1500, 200, 1.03},
    {"PAPI_accum, 4 events", "read(), 4 events", accumulates, raw_read, 4, 1500, 200, 1.05},
    {"PAPI_get_real_nsec", "clock_gettime", clocks, raw_clock, 1, 100, 5000, 1.2},
    {"High-level pair", "read(), 1 event", pairs, raw_read, 1, 300, PAIRS_IN_BATCH, 2.2},
};

static void compare(int index, double *unused)
{
    const struct row *row = &rows[index];
    struct bench_case cases[] = {{row->run_floor, 0}, {run_ours, 0}, {run_peer, 0}};

    (void)unused;
    for (int library = 0; library < library_count; library++) {
        int version = load(library);

        require(FUNCTION(library, PAPI_library_init)(version) == version, "initialise");
        if (row->run != pairs)
            start(library, row->event_count);
    }
    raw_fd = open_raw(row->event_count);
    /* Of equal groups, the kernel often reads the newest 5 % faster. So that is one nobody reads.
     */
    open_raw(row->event_count);
    measured = row->run;
    bench_compare(cases, libraries[PEER].path ? 3 : 2, row->batches, row->repeats);
    bench_row(row->floor, cases[0].ns, cases[0].ns, 0);
    print_rows(row->what, (double[]){cases[1].ns, cases[2].ns}, cases[0].ns, row->target);
    fflush(stdout);
}

/* Ours puts work off until it is needed, so the time to the first count is shown as well. */
static void time_start(int library, double *ns)
{
    double before_load = bench_now_ns();
    int version = load(library), (*init)(int) = FUNCTION(library, PAPI_library_init);
    double before_init = bench_now_ns();

    require(init(version) == version, "initialise");
    ns[0] = bench_now_ns() - before_init;
    start(library, 1);
    ns[1] = bench_now_ns() - before_load;
}

static void measure_growth(int library, double *kib)
{
    PAPI_dmem_info_t before, after;

    load(library);
    pairs(library, 1);
    FUNCTION(library, PAPI_get_dmem_info)(&before);
    pairs(library, MILLION);
    FUNCTION(library, PAPI_get_dmem_info)(&after);
    *kib = (double)(after.high_water_mark - before.high_water_mark);
}

/* A process for each measurement: libraries start only once, and this one writes no regions. */
static const double *in_child(void (*measure)(int, double *), int argument)
{
    static double *results;
    int status;

    if (!results)
        results = mmap(NULL, 2 * sizeof *results, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    if (fork() == 0) {
        measure(argument, results);
        _exit(0);
    }
    require(wait(&status) > 0 && status == 0, "finish a measurement");
    return results;
}

static void compare_starts(void)
{
    double best[2][2] = {{1e18, 1e18}, {1e18, 1e18}};

    /* With no event open anywhere, the kernel takes milliseconds to turn perf_event on. */
    int keeps_kernel_ready = open_raw(1);
    for (int attempt = 0; attempt < 30 * library_count; attempt++) {
        int library = attempt % library_count;
        const double *ns = in_child(time_start, library);

        for (int i = 0; i < 2; i++)
            best[i][library] = ns[i] < best[i][library] ? ns[i] : best[i][library];
    }
    close(keeps_kernel_ready);
    print_rows("PAPI_library_init", best[0], best[0][library_count - 1],
               library_count > 1 ? 1.0 / 3 : 0);
    print_rows("From loading to the first count", best[1], best[1][library_count - 1], 0);
}

int main(int argc, char **argv)
{
    require(argc == 2 || argc == 3, "run without the path of a libpapi");
    for (library_count = 0; library_count < argc - 1; library_count++)
        libraries[library_count].path = argv[library_count + 1];
    setenv("PAPI_EVENTS", names[0], 1);
    for (int row = 0; row < (int)(sizeof rows / sizeof *rows); row++)
        in_child(compare, row);
    compare_starts();
    for (int library = 0; library < library_count; library++) {
        double mb = *in_child(measure_growth, library) * 1024 / MILLION;

        printf("Memory after 10^6 high-level pairs, %-16s %10.1f MB more%s\n",
               libraries[library].label, mb,
               library == PEER ? ""
               : mb < 4        ? "   target 4 MB: met"
                               : "   target 4 MB: MISSED");
    }
    return 0;
}
