/* Deciding where a call of an exported MPI symbol goes. */
#ifndef ERG_INTERCEPT_MPI_ROUTE_H
#define ERG_INTERCEPT_MPI_ROUTE_H

#include "intercept/mpi/table.h"

/* Function k is exported as symbol 2k, MPI_X, and as symbol 2k + 1, PMPI_X. */
enum {
    ERG_MPI_SYMBOLS = 2 * ERG_MPI_FUNCTIONS
};

/* A target leads to erg_mpi_find_target until the answer is the same for every caller. */
extern struct erg_mpi_route erg_mpi_routes[ERG_MPI_SYMBOLS] __attribute__((visibility("hidden")));

/* For the call that erg_mpi_thread describes. May change its route. Keeps errno. */
erg_mpi_code *erg_mpi_find_target(void);

/* The module for this library, which is a dlopen handle or RTLD_NEXT; NULL if there is none. */
const struct erg_mpi_module *erg_mpi_module_for(void *library);

/* Sets weak references to null again where only the preload defines the MPI function. */
void erg_mpi_hide_absent_functions(void);

#endif
