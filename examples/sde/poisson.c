/*
 * Solves Poisson's equation on a coarse and a fine grid with the solver in cg.c.
 *
 *   ergon run -e sde:::CG::iterations,sde:::CG::residual -- example_poisson
 */
#include <ergon.h>
#include <stdio.h>
#include <stdlib.h>

#include "cg.h"

static void apply_laplacian(double *product, const double *u, void *context)
{
    size_t side = *(const size_t *)context;

    for (size_t row = 0, i = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++, i++)
            product[i] = 4 * u[i] - (column > 0 ? u[i - 1] : 0) -
                         (column + 1 < side ? u[i + 1] : 0) - (row > 0 ? u[i - side] : 0) -
                         (row + 1 < side ? u[i + side] : 0);
    }
}

static int solve(const char *name, size_t side)
{
    size_t size = side * side;
    double *load = calloc(2 * size, sizeof *load);

    if (!load)
        return -1;
    double *u = load + size;

    for (size_t i = 0; i < size; i++)
        load[i] = 1 / (double)((side + 1) * (side + 1));
    ergon_begin(name);
    int iterations = cg_solve(size, apply_laplacian, &side, load, u, 1e-8);
    ergon_end(name);
    printf("%s: %d iterations, %.5f at the centre\n", name, iterations, u[size / 2]);
    free(load);
    return iterations;
}

int main(void)
{
    return solve("coarse", 31) < 0 || solve("fine", 127) < 0;
}
