/* What the benchmarks share: timing by the best of many batches, and the table they print. */
#ifndef ERG_BENCH_TIMING_H
#define ERG_BENCH_TIMING_H

#include <stdio.h>
#include <time.h>

struct bench_case {
    void (*run)(long repeats);
    double ns; /* per repeat; set by bench_compare */
};

static inline double bench_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The cases take turns, so that a change of clock speed or load affects them alike. */
static inline void bench_compare(struct bench_case *cases, int count, int batches, long repeats)
{
    for (int batch = 0; batch < batches; batch++) {
        for (int i = 0; i < count; i++) {
            double start = bench_now_ns();

            cases[i].run(repeats);
            double ns = (bench_now_ns() - start) / (double)repeats;
            if (batch == 0 || ns < cases[i].ns)
                cases[i].ns = ns;
        }
    }
}

/* A target of 0 means that the row has none, as for a floor or a peer. */
static inline void bench_row(const char *what, double ns, double floor_ns, double target)
{
    printf("%-52s %10.1f ns %7.2f x", what, ns, ns / floor_ns);
    if (target > 0)
        printf("   target %.2f x: %s", target, ns / floor_ns <= target ? "met" : "MISSED");
    printf("\n");
}

#endif
