/* The library needs only libsde, and runs the same whether or not a tool reads its events. */
#include "cg.h"

#include <math.h>
#include <sde_lib.h>
#include <stdlib.h>
#include <string.h>

static void *iterations, *residuals;

static papi_handle_t publish_events(papi_sde_fptr_struct_t *sde)
{
    papi_handle_t library = sde->init("CG");

    sde->create_counter(library, "iterations", PAPI_SDE_DELTA, &iterations);
    sde->describe_counter(library, "iterations", "Iterations of the solver");
    sde->create_recorder(library, "residual", sizeof(double), papi_sde_compare_double, &residuals);
    sde->describe_counter(library, "residual", "Relative residual after each iteration");
    return library;
}

/* `ergon events --library` and `papi_native_avail -sde` call this. */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *functions)
{
    return publish_events(functions);
}

__attribute__((constructor)) static void start(void)
{
    papi_sde_fptr_struct_t functions;

    POPULATE_SDE_FPTR_STRUCT(functions);
    publish_events(&functions);
}

static double dot(size_t size, const double *left, const double *right)
{
    double sum = 0;

    for (size_t i = 0; i < size; i++)
        sum += left[i] * right[i];
    return sum;
}

int cg_solve(size_t size, cg_multiply *multiply, void *context, const double *b, double *x,
             double tolerance)
{
    double *r = calloc(3 * size, sizeof *r);

    if (!r)
        return -1;
    double *direction = r + size, *product = direction + size;
    double first_square = dot(size, b, b), square = first_square;
    double residual = square > 0 ? 1 : 0;
    size_t done = 0;

    memset(x, 0, size * sizeof *x);
    memcpy(r, b, size * sizeof *r);
    memcpy(direction, b, size * sizeof *r);
    /* The recorder holds one solve, so it does not grow with the run. */
    papi_sde_reset_recorder(residuals);
    for (; residual > tolerance && done < 10 * size; done++) {
        multiply(product, direction, context);
        double step = square / dot(size, direction, product), previous_square = square;

        for (size_t i = 0; i < size; i++) {
            x[i] += step * direction[i];
            r[i] -= step * product[i];
        }
        square = dot(size, r, r);
        for (size_t i = 0; i < size; i++)
            direction[i] = r[i] + square / previous_square * direction[i];
        residual = sqrt(square / first_square);

        papi_sde_inc_counter(iterations, 1);
        papi_sde_record(residuals, sizeof residual, &residual);
    }
    free(r);
    return residual <= tolerance ? (int)done : -1;
}
