/*
 * What a preloaded profiler adds to MPI calls: each is timed through the profiler and, in the same
 * process, straight from the MPI library.
 *
 *   mpi_cost_ABI LABEL [targets]   prints the table; writes the dearest call's cost to cost.ns
 *   mpi_cost_ABI --count           runs each loop once inside counted(), for callgrind
 *   mpi_cost_ABI --start           only starts and ends MPI
 */
#include <dlfcn.h>
#include <mpi.h>
#include <string.h>

#include "base/clock.h"
#include "timing.h"

enum {
    COUNTED_REPEATS = 10000
};

static struct functions {
    __typeof__(MPI_Iprobe) *iprobe;
    __typeof__(MPI_Sendrecv) *sendrecv;
    __typeof__(MPI_Irecv) *irecv;
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Wait) *wait;
} direct, profiled = {MPI_Iprobe, MPI_Sendrecv, MPI_Irecv, MPI_Send, MPI_Wait};

static double out[1], in[1];

static void read_clock_twice(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        uint64_t first = erg_ticks(), second = erg_ticks();

        __asm__ volatile("" : : "r"(first), "r"(second));
    }
}

static ERG_NOINLINE void probe(const struct functions *mpi, long repeats)
{
    MPI_Status status;
    int flag;

    for (long i = 0; i < repeats; i++)
        mpi->iprobe(0, 1, MPI_COMM_WORLD, &flag, &status);
}

static ERG_NOINLINE void exchange(const struct functions *mpi, long repeats)
{
    MPI_Status status;

    for (long i = 0; i < repeats; i++)
        mpi->sendrecv(out, 1, MPI_DOUBLE, 0, 0, in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &status);
}

static ERG_NOINLINE void post(const struct functions *mpi, long repeats)
{
    MPI_Request request;
    MPI_Status status;

    for (long i = 0; i < repeats; i++) {
        mpi->irecv(in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        mpi->send(out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        mpi->wait(&request, &status);
    }
}

#define BOTH_WAYS(loop)                       \
    static void loop##_direct(long repeats)   \
    {                                         \
        loop(&direct, repeats);               \
    }                                         \
    static void loop##_profiled(long repeats) \
    {                                         \
        loop(&profiled, repeats);             \
    }

BOTH_WAYS(probe)
BOTH_WAYS(exchange)
BOTH_WAYS(post)

static struct bench_case cases[] = {{.run = probe_direct},    {.run = probe_profiled},
                                    {.run = exchange_direct}, {.run = exchange_profiled},
                                    {.run = post_direct},     {.run = post_profiled},
                                    {.run = read_clock_twice}};

static const struct {
    const char *what;
    int calls;
    double target;
} rows[] = {{"MPI_Iprobe", 1, 1.2}, {"a self MPI_Sendrecv", 1, 1.7}, {"Irecv, Send or Wait", 3, 0}};

/* A lookup in the library's own handle passes over anything that is preloaded. */
static bool find_direct(void)
{
    Dl_info info;
    void *library = dladdr(PMPI_Get_version, &info) ? dlopen(info.dli_fname, RTLD_NOW) : NULL;

    if (library)
        direct = (struct functions){dlsym(library, "PMPI_Iprobe"), dlsym(library, "PMPI_Sendrecv"),
                                    dlsym(library, "PMPI_Irecv"), dlsym(library, "PMPI_Send"),
                                    dlsym(library, "PMPI_Wait")};
    return library;
}

static void print_table(const char *label, bool has_targets)
{
    double dearest = 0;
    char what[128];

    bench_compare(cases, ERG_COUNT(cases), 1000, 500);
    double floor_ns = cases[ERG_COUNT(cases) - 1].ns;
    bench_row("Floor: two reads of the clock", floor_ns, floor_ns, 0);
    for (size_t i = 0; i < ERG_COUNT(rows); i++) {
        double added = (cases[2 * i + 1].ns - cases[2 * i].ns) / rows[i].calls;

        snprintf(what, sizeof what, "%s adds to %s", label, rows[i].what);
        bench_row(what, added, floor_ns, has_targets ? rows[i].target : 0);
        dearest = ERG_MAX(dearest, added);
    }
    FILE *file = fopen("cost.ns", "w");
    if (file) {
        fprintf(file, "%f\n", dearest);
        fclose(file);
    }
}

ERG_NOINLINE void counted(const struct bench_case *which)
{
    which->run(COUNTED_REPEATS);
    __asm__ volatile(""); /* no tail call */
}

int main(int argc, char **argv)
{
    if (argc < 2 || !find_direct())
        return 2;
    erg_clock_is_counter = erg_clock_counter_is_trusted();
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "--count") == 0) {
        for (size_t i = 0; i < 2 * ERG_COUNT(rows); i++) {
            cases[i].run(100);
            counted(&cases[i]);
        }
    } else if (strcmp(argv[1], "--start") != 0) {
        print_table(argv[1], argc > 2);
    }
    return MPI_Finalize();
}
