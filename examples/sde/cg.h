/* A conjugate-gradient solver that publishes its progress as software-defined events. */
#ifndef CG_H
#define CG_H

#include <stddef.h>

/* Sets product to A times vector, for a symmetric and positive definite A. */
typedef void cg_multiply(double *product, const double *vector, void *context);

/*
 * Solves A x = b from x = 0, until the residual is tolerance times b's length. Returns the number
 * of iterations, or -1 without memory or convergence.
 */
int cg_solve(size_t size, cg_multiply *multiply, void *context, const double *b, double *x,
             double tolerance);

#endif
