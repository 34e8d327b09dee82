/*
 * A program that draws power on a made-up node: energy_user FILE REGION:MS:WATTS...
 * FILE is an energy_uj that never wraps, or "-". The region "-" is none.
 * THREAD_CPU names a CPU on which a second thread idles.
 */
#include <ergon.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void start_thread_on(int cpu)
{
    pthread_t thread;
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (pthread_create(&thread, NULL, idle, NULL) != 0 ||
        pthread_setaffinity_np(thread, sizeof cpus, &cpus) != 0)
        abort();
}

/* Prints the joules that it used. */
static void draw(int fd, long ms, long watts)
{
    static uint64_t microjoules;
    uint64_t start_ns = erg_now_ns(), before = microjoules, elapsed_us = 0;

    while (elapsed_us < (uint64_t)ms * 1000) {
        char text[32];

        usleep(1000);
        elapsed_us = (erg_now_ns() - start_ns) / 1000;
        microjoules = before + elapsed_us * watts;
        int length = snprintf(text, sizeof text, "%llu\n", (unsigned long long)microjoules);
        if (fd >= 0 && pwrite(fd, text, length, 0) != length)
            abort();
    }
    printf("%.6f\n", 1e-6 * (double)(microjoules - before));
}

int main(int argc, char **argv)
{
    const char *cpu = getenv("THREAD_CPU");
    int fd = strcmp(argv[1], "-") == 0 ? -1 : open(argv[1], O_WRONLY);

    if (cpu)
        start_thread_on((int)strtol(cpu, NULL, 10));
    for (int i = 2; i < argc; i++) {
        char *rest = argv[i], *region = strsep(&rest, ":");
        long ms = strtol(rest, &rest, 10), watts = strtol(rest + 1, NULL, 10);

        if (*region != '-') {
            ergon_begin(region);
            ergon_begin("inner");
        }
        draw(fd, ms, watts);
        if (*region != '-') {
            ergon_end("inner");
            ergon_end(region);
        }
    }
    return 0;
}
