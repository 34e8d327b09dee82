/*
 * The cost of a region pair, beside the floor of two clock reads.
 *
 *     bench-regions [LIBPHIPROF]     the table
 *     bench-regions --count CASE N   only N repeats of one case, for callgrind
 */
#include <dlfcn.h>
#include <ergon.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "record/process.h"
#include "timing.h"

enum {
    SIBLINGS = 1000,
    PEER_SIBLINGS = 100,
    NAME_SIZE = 24
};

static char names[SIBLINGS][NAME_SIZE];
static int shuffled[16 * SIBLINGS];

static struct {
    int (*initialize)(void), (*initialize_timer)(const char *);
    int (*start)(const char *), (*stop)(const char *), (*start_id)(int), (*stop_id)(int);
} phiprof;

static void floor_pair(long repeats)
{
    static volatile uint64_t sink;

    for (long i = 0; i < repeats; i++) {
        uint64_t start = erg_ticks();

        sink += erg_ticks() - start;
    }
    (void)sink;
}

static void by_handle(long repeats)
{
    ergon_region_t region = ergon_region("by handle");

    for (long i = 0; i < repeats; i++) {
        ergon_enter(region);
        ergon_leave(region);
    }
}

static void by_name(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        ergon_begin("compute forces");
        ergon_end("compute forces");
    }
}

static void siblings_in_turn(long repeats)
{
    ergon_begin("in turn");
    for (long i = 0, at = 0; i < repeats; i++, at = at + 1 == SIBLINGS ? 0 : at + 1) {
        ergon_begin(names[at]);
        ergon_end(names[at]);
    }
    ergon_end("in turn");
}

static void siblings_through_buffer(long repeats)
{
    char buffer[NAME_SIZE];

    ergon_begin("one buffer");
    for (long i = 0, at = 0; i < repeats; i++, at = at + 1 == SIBLINGS ? 0 : at + 1) {
        memcpy(buffer, names[at], sizeof buffer);
        ergon_begin(buffer);
        ergon_end(buffer);
    }
    ergon_end("one buffer");
}

static void siblings_at_random(long repeats)
{
    ergon_begin("at random");
    for (long i = 0; i < repeats; i++) {
        const char *name = names[shuffled[i % ERG_COUNT(shuffled)]];

        ergon_begin(name);
        ergon_end(name);
    }
    ergon_end("at random");
}

static void phiprof_by_id(long repeats)
{
    int id = phiprof.initialize_timer("by id");

    for (long i = 0; i < repeats; i++) {
        phiprof.start_id(id);
        phiprof.stop_id(id);
    }
}

static void phiprof_by_name(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        phiprof.start("compute forces");
        phiprof.stop("compute forces");
    }
}

static void phiprof_siblings(long repeats)
{
    phiprof.start("in turn");
    for (long i = 0; i < repeats; i++) {
        phiprof.start(names[i % PEER_SIBLINGS]);
        phiprof.stop(names[i % PEER_SIBLINGS]);
    }
    phiprof.stop("in turn");
}

static void *need(void *found)
{
    if (!found) {
        fprintf(stderr, "cannot use Phiprof: %s\n", dlerror());
        exit(1);
    }
    return found;
}

static void load_phiprof(const char *path)
{
    void *library = need(dlopen(path, RTLD_NOW | RTLD_GLOBAL));

    ((int (*)(int *, char ***))need(dlsym(library, "MPI_Init")))(NULL, NULL);
    phiprof.initialize = need(dlsym(library, "phiprof_initialize"));
    phiprof.initialize_timer = need(dlsym(library, "phiprof_initializeTimer"));
    phiprof.start = need(dlsym(library, "phiprof_start"));
    phiprof.stop = need(dlsym(library, "phiprof_stop"));
    phiprof.start_id = need(dlsym(library, "phiprof_startId"));
    phiprof.stop_id = need(dlsym(library, "phiprof_stopId"));
    phiprof.initialize();
}

static const struct {
    const char *what;
    void (*run)(long);
    double target;
} rows[] = {
    {"floor: two clock reads", floor_pair, 0},
    {"region pair by handle", by_handle, 1.15},
    {"region pair by name", by_name, 1.5},
    {"by name, 1,000 siblings in turn", siblings_in_turn, 2},
    {"by name, 1,000 siblings through one buffer", siblings_through_buffer, 2.5},
    {"by name, 1,000 siblings at random", siblings_at_random, 0},
    {"Phiprof by id", phiprof_by_id, 0},
    {"Phiprof by name", phiprof_by_name, 0},
    {"Phiprof by name, 100 siblings in turn", phiprof_siblings, 0},
};

enum {
    PEER_ROWS = 3
};

int main(int argc, char **argv)
{
    struct bench_case cases[ERG_COUNT(rows)];
    int count = (int)ERG_COUNT(rows) - (argc == 2 ? 0 : PEER_ROWS);
    unsigned seed = 1;

    for (int i = 0; i < SIBLINGS; i++)
        snprintf(names[i], sizeof names[i], "sibling region %d", i);
    for (size_t i = 0; i < ERG_COUNT(shuffled); i++)
        shuffled[i] = rand_r(&seed) % SIBLINGS;
    if (argc == 4) {
        rows[strtoul(argv[2], NULL, 10) % count].run(strtol(argv[3], NULL, 10));
        return 0;
    }
    if (!erg_recording) {
        erg_clock_is_counter = erg_clock_counter_is_trusted();
        count = 3;
    } else if (argc == 2) {
        load_phiprof(argv[1]);
    }
    for (int i = 0; i < count; i++)
        cases[i].run = rows[i].run;
    bench_compare(cases, count, 300, ERG_COUNT(shuffled));
    for (int i = !erg_recording; i < count; i++) {
        char what[80];

        snprintf(what, sizeof what, "%s%s", rows[i].what, erg_recording ? "" : ", not recording");
        bench_row(what, cases[i].ns, cases[0].ns, erg_recording ? rows[i].target : 0);
    }
    return 0;
}
