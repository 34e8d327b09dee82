/*
 * Heat spreading over a plate, by Jacobi iteration: each rank has a band of rows. It shows regions,
 * work units and a logged value.
 *
 *     mpicc heat.c $(pkg-config --cflags --libs ergon) -lm -o heat
 *     mpirun -n 2 ergon run -- ./heat
 */
#include <ergon.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum {
    ROWS = 400,
    COLUMNS = 1000,
    STEPS = 1000,
    STEPS_PER_CHECK = 50
};

typedef double band[ROWS + 2][COLUMNS];

static band plates[2];

static void exchange_edges(band plate, int above, int below)
{
    ergon_begin("exchange");
    MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[ROWS + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 1, plate[0], COLUMNS, MPI_DOUBLE, above,
                 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ergon_end("exchange");
}

static void relax(band from, band to)
{
    ergon_begin("relax");
    for (int i = 1; i <= ROWS; i++) {
        for (int j = 1; j < COLUMNS - 1; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
    }
    ergon_work(ROWS * (COLUMNS - 2), "cells");
    ergon_end("relax");
}

static double residual(void)
{
    double own = 0, all;

    ergon_begin("check");
    for (int i = 1; i <= ROWS; i++) {
        for (int j = 1; j < COLUMNS - 1; j++)
            own += pow(plates[0][i][j] - plates[1][i][j], 2);
    }
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    ergon_value("residual", sqrt(all));
    ergon_end("check");
    return sqrt(all);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    double last = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    ergon_begin("set up");
    for (int i = 0; i < ROWS + 2; i++) {
        for (int j = 0; j < COLUMNS; j++)
            plates[0][i][j] = plates[1][i][j] = j == 0 ? 100 : 20;
    }
    ergon_end("set up");

    ergon_begin("solve");
    for (int step = 1; step <= STEPS; step++) {
        exchange_edges(plates[step % 2], rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
        relax(plates[step % 2], plates[1 - step % 2]);
        if (step % STEPS_PER_CHECK == 0)
            last = residual();
    }
    ergon_end("solve");

    if (rank == 0)
        printf("residual after %d steps: %g\n", STEPS, last);
    MPI_Finalize();
    return 0;
}
