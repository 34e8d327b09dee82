/* Runs the named group of checks, then writes expected.RANK: region, name, calls, out and in. */
#include <ergon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

int rank, ranks;
int out[4096], in[4096];

static struct check {
    const char *name;
    char region[64];
    long line, calls, bytes_out, bytes_in;
} checks[1024], *current;

void require(int truth, const char *file, int line)
{
    if (!truth) {
        fprintf(stderr, "rank %d: %s:%d failed\n", rank, file, line);
        MPI_Abort(WORLD, 1);
    }
}

void enter_check(int line, const char *name, long bytes_out, long bytes_in)
{
    current = checks;
    while (current->name && (current->line != line || strcmp(current->name, name) != 0))
        current++;
    current->name = name;
    current->line = line;
    current->calls++;
    current->bytes_out += bytes_out;
    current->bytes_in += bytes_in;
    snprintf(current->region, sizeof current->region, "%s:%d", name, line);
    ergon_begin(current->region);
}

void leave_check(int result)
{
    ergon_end(current->region);
    require(result == MPI_SUCCESS, current->name, (int)current->line);
}

static void write_expected(void)
{
    char path[32];

    snprintf(path, sizeof path, "expected.%d", rank);
    FILE *file = fopen(path, "w");
    if (!file)
        exit(1);
    for (const struct check *check = checks; check->name; check++)
        fprintf(file, "%s %s %ld %ld %ld\n", check->region, check->name, check->calls,
                check->bytes_out, check->bytes_in);
    fclose(file);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } groups[] = {{"point_to_point", point_to_point},
                  {"completions", completions},
                  {"collectives", collectives},
                  {"communicators", communicators},
                  {"one_sided", one_sided},
                  {"files", files},
                  {"version_4", version_4}};
    int provided;

    if (argc > 2)
        CALLS(Init_thread, &argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        CALLS(Init, &argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if (strcmp(argv[1], groups[i].name) == 0)
            groups[i].run();
    CALLS(Finalize, );
    write_expected();
    return 0;
}
