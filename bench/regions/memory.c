/* Prints the resident KiB after 10^4 and after 10^8 entries into 100 regions. */
#include <ergon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REGIONS = 100
};

static ergon_region_t regions[REGIONS];

static long resident_kib(void)
{
    char line[256];
    long kib = -1;
    FILE *file = fopen("/proc/self/smaps_rollup", "r");

    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "Rss:", strlen("Rss:")) == 0)
            kib = strtol(line + strlen("Rss:"), NULL, 10);
    }
    if (file)
        fclose(file);
    return kib;
}

static void enter_regions(long entries)
{
    for (long i = 0; i < entries; i++) {
        ergon_enter(regions[i % REGIONS]);
        ergon_leave(regions[i % REGIONS]);
    }
}

int main(void)
{
    for (int i = 0; i < REGIONS; i++) {
        char name[32];

        snprintf(name, sizeof name, "region %d", i);
        regions[i] = ergon_region(name);
    }
    enter_regions(10000);
    resident_kib(); /* its own first use touches pages */
    long early = resident_kib();
    enter_regions(100000000);
    printf("%ld %ld\n", early, resident_kib());
    return 0;
}
