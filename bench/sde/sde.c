/* bench_sde OURS [PEER]: the same calls on each libsde, taking turns; the best batch counts. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sde_lib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

enum {
    UPDATES = 250000, /* within one time slice, should the machine be busy */
    RECORDS = 1000000,
    KEYS = 200000
};

struct library {
    papi_sde_fptr_struct_t call;
    int (*compare_double)(const void *, const void *);
    int (*name_to_code)(const char *, uint32_t *);
    int (*read)(uint32_t, long long *);
    papi_handle_t handle;
    void *event;
    bool is_peer;
};

/* Each returns nanoseconds, and checks what the library then holds. */
typedef double measurement(struct library *library, int variant);

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "bench_sde: %s\n", what);
        exit(1);
    }
}

static void open_library(struct library *library, const char *path)
{
    void *file = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    require(file, path);
#define FIND(member, name) require((*(void **)&library->member = dlsym(file, name)), name)
    FIND(call.init, "papi_sde_init");
    FIND(call.create_counter, "papi_sde_create_counter");
    FIND(call.inc_counter, "papi_sde_inc_counter");
    FIND(call.create_recorder, "papi_sde_create_recorder");
    FIND(call.record, "papi_sde_record");
    FIND(call.create_counting_set, "papi_sde_create_counting_set");
    FIND(call.counting_set_insert, "papi_sde_counting_set_insert");
    FIND(call.unregister_counter, "papi_sde_unregister_counter");
    FIND(compare_double, "papi_sde_compare_double");
    FIND(name_to_code, "sde_ti_name_to_code");
    FIND(read, "sde_ti_read_counter");
    library->handle = library->call.init("B");
}

static long long read_event(struct library *library, const char *suffix)
{
    char full_name[64];
    long long value = 0;
    uint32_t code;

    snprintf(full_name, sizeof full_name, "B::e%s", suffix);
    require(!library->name_to_code(full_name, &code) && !library->read(code, &value), full_name);
    return value;
}

struct worker {
    struct library *library;
    void (*work)(struct library *);
    int cpu, *absent;
    double start, end;
};

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(worker->cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    __atomic_sub_fetch(worker->absent, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(worker->absent, __ATOMIC_RELAXED))
        continue;
    worker->start = bench_now_ns();
    worker->work(worker->library);
    worker->end = bench_now_ns();
    return NULL;
}

/* From the first start to the last end, so that threads gain nothing by running one by one. */
static double in_threads(struct library *library, int count, void (*work)(struct library *))
{
    struct worker workers[2];
    pthread_t threads[2];
    cpu_set_t allowed;
    int absent = count, cpu = -1;
    double start = 1e300, end = 0;

    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int i = 0; i < count; i++) {
        do
            cpu = (cpu + 1) % CPU_SETSIZE;
        while (!CPU_ISSET(cpu, &allowed));
        workers[i] = (struct worker){library, work, cpu, &absent, 0, 0};
        require(!pthread_create(&threads[i], NULL, run_worker, &workers[i]), "no thread");
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        start = workers[i].start < start ? workers[i].start : start;
        end = workers[i].end > end ? workers[i].end : end;
    }
    return (end - start) / UPDATES;
}

static void increment(struct library *library)
{
    for (int i = 0; i < UPDATES; i++)
        library->call.inc_counter(library->event, 1);
}

static double time_increments(struct library *library, int threads)
{
    library->call.create_counter(library->handle, "e", PAPI_SDE_INSTANT, &library->event);
    double ns = in_threads(library, threads, increment);

    require(read_event(library, "") == (long long)threads * UPDATES, "increments were lost");
    return ns;
}

static void record(struct library *library)
{
    for (long long i = 0; i < UPDATES; i++)
        library->call.record(library->event, sizeof i, &i);
}

static double time_records(struct library *library, int threads)
{
    library->call.create_recorder(library->handle, "e", 8, NULL, &library->event);
    double ns = in_threads(library, threads, record);

    require(read_event(library, ":CNT") == (long long)threads * UPDATES, "records were lost");
    return ns;
}

static double insert(struct library *library, long long first, long long end)
{
    double start = bench_now_ns();
    int result = SDE_OK;

    for (long long key = first; key < end; key++)
        result |= library->call.counting_set_insert(library->event, 8, 8, &key, 0);
    require(result == SDE_OK, "an insertion failed");
    return (bench_now_ns() - start) / (double)(end - first);
}

static double time_inserts(struct library *library, int keys)
{
    if (library->is_peer && keys == KEYS && !getenv("BENCH_SLOW"))
        return 0;
    library->call.create_counting_set(library->handle, "e", &library->event);
    return insert(library, 0, keys);
}

static int compare_own(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double time_median(struct library *library, int has_own_comparison)
{
    library->call.create_recorder(library->handle, "e", sizeof(double),
                                  has_own_comparison ? compare_own : library->compare_double,
                                  &library->event);
    double *values = malloc(RECORDS * sizeof *values);

    require(values, "no memory");
    srandom(1);
    for (int i = 0; i < RECORDS; i++) {
        long other = random() % (i + 1);

        values[i] = other == i ? 0 : values[other];
        values[other] = i;
    }
    for (int i = 0; i < RECORDS; i++)
        library->call.record(library->event, sizeof *values, &values[i]);
    free(values);
    double start = bench_now_ns();
    double *median = (double *)read_event(library, ":MED");
    double ns = bench_now_ns() - start;

    require(*median == RECORDS / 2.0, "the median is wrong");
    free(median);
    return ns;
}

struct row {
    const char *what;
    measurement *measure;
    int variant, batches;
    double target_ns, target_ratio;
};

/* In a child, so that each batch starts empty: PAPI's libsde crashes after unregistering some. */
static double run_batch(const struct row *row, struct library *library)
{
    double ns = 0;
    int ends[2];

    fflush(stdout);
    require(pipe(ends) == 0, "no pipe");
    pid_t child = fork();

    if (child == 0) {
        ns = row->measure(library, row->variant);
        _exit(write(ends[1], &ns, sizeof ns) != sizeof ns);
    }
    close(ends[1]);
    require(child > 0 && read(ends[0], &ns, sizeof ns) == sizeof ns, row->what);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return ns;
}

static void run_row(const struct row *row, struct library *libraries, int count)
{
    double best[2] = {0};

    for (int batch = 0; batch < row->batches; batch++) {
        /* The peer is slow, and gets every third turn. */
        for (int i = 0; i < (batch % 3 ? 1 : count); i++) {
            double ns = run_batch(row, &libraries[i]);

            best[i] = batch == 0 || ns < best[i] ? ns : best[i];
        }
    }
    printf("%-40s %12.1f", row->what, best[0]);
    if (best[1] > 0)
        printf(" %13.1f %9.4f", best[1], best[0] / best[1]);
    else
        printf(" %13s %9s", "-", "-");
    if (row->target_ns > 0)
        printf("   target %.0f ns: %s", row->target_ns,
               best[0] <= row->target_ns ? "met" : "MISSED");
    if (row->target_ratio > 0 && best[1] > 0)
        printf("   target %.2f x: %s", row->target_ratio,
               best[0] <= row->target_ratio * best[1] ? "met" : "MISSED");
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct row rows[] = {
        {"increment, 1 thread", time_increments, 1, 90, 5, 0},
        {"increment, 2 threads on one counter", time_increments, 2, 90, 5, 0},
        {"record, 1 thread", time_records, 1, 150, 0, 0},
        {"record, 2 threads in one recorder", time_records, 2, 150, 10, 0},
        {"counting-set insert, 20,000 keys", time_inserts, KEYS / 10, 9, 0, 0},
        {"counting-set insert, 200,000 keys", time_inserts, KEYS, 24, 150, 0},
        {"median of 10^6 doubles", time_median, false, 6, 0, 0.1},
        {"median of 10^6, own comparison", time_median, true, 6, 0, 0.1},
    };
    struct library libraries[2] = {[1].is_peer = true};

    require(argc == 2 || argc == 3, "usage: bench_sde OURS [PEER]");
    for (int i = 1; i < argc; i++)
        open_library(&libraries[i - 1], argv[i]);
    printf("%-40s %12s %13s %9s\n", "Software-defined events", "Ergon, ns", "PAPI, ns", "ratio");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        run_row(&rows[i], libraries, argc - 1);
    return 0;
}
