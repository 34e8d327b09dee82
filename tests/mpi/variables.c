/*
 * mpi_variables before|after|papi EVENTS
 *
 * Starts counting before or after MPI_Init, or through libpapi. Prints the values while five
 * messages of 12 bytes wait unreceived, and again after MPI_Finalize.
 */
#include <ergon_counters.h>
#include <mpi.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>

static ergon_counters_t *set;
static int papi_set = PAPI_NULL;

static void start(const char *events)
{
    set = ergon_counters_create();
    if (ergon_counters_add(set, events) != ERGON_OK || ergon_counters_start(set) != ERGON_OK)
        printf("failed: %s\n", ergon_counters_error(set));
}

static void start_papi(const char *event)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&papi_set) != PAPI_OK ||
        PAPI_add_named_event(papi_set, event) != PAPI_OK || PAPI_start(papi_set) != PAPI_OK)
        printf("failed\n");
}

static void print_values(void)
{
    long long count;

    if (papi_set != PAPI_NULL && PAPI_read(papi_set, &count) == PAPI_OK)
        printf("%lld\n", count);
    if (ergon_counters_read(set) != ERGON_OK)
        return;
    for (int i = 0; i < ergon_counters_size(set); i++) {
        const ergon_value_t *value = ergon_counters_value(set, i);

        if (value->quality == ERGON_VALUE_MEASURED)
            printf("%.12g%s\n", value->real, value->unit);
        else
            printf("unavailable: %s\n", value->cause);
    }
}

int main(int argc, char **argv)
{
    MPI_Request requests[5];
    int numbers[3] = {0}, level;

    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "before") == 0)
        start(argv[2]);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    if (strcmp(argv[1], "after") == 0)
        start(argv[2]);
    if (strcmp(argv[1], "papi") == 0)
        start_papi(argv[2]);
    for (int i = 0; i < 5; i++)
        MPI_Issend("three ints.", 12, MPI_BYTE, 0, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Probe(0, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    print_values();
    for (int i = 0; i < 5; i++) {
        MPI_Recv(numbers, 12, MPI_BYTE, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
    MPI_Query_thread(&level);
    MPI_Finalize();
    print_values();
    return level != MPI_THREAD_SERIALIZED;
}
