/* Telling which ABI a loaded MPI library has. */
#ifndef ERG_BASE_MPI_ABI_H
#define ERG_BASE_MPI_ABI_H

#include <string.h>

#include "base/loaded.h"

enum erg_mpi_abi {
    ERG_MPI_UNKNOWN,
    ERG_MPI_OPEN_MPI,
    ERG_MPI_MPICH
};

/*
 * library is a handle for dlsym, and object is what defines PMPI_Comm_rank there. An ABI is known
 * by a symbol that its mpi.h refers to. The version string would not do: a library that translates
 * between ABIs passes on that of the MPI behind it.
 */
static inline enum erg_mpi_abi erg_mpi_abi_of(void *library, const struct erg_loaded *object)
{
    /* Both projects also build the standard ABI from the same sources, under this name. */
    if (strstr(object->path, "libmpi_abi"))
        return ERG_MPI_UNKNOWN;
    /* A function, since the program may hold its own copy of a variable. */
    if (erg_loaded_holds(object, erg_loaded_symbol(library, "OMPI_C_MPI_COMM_DUP_FN")))
        return ERG_MPI_OPEN_MPI;
    return erg_loaded_holds(object, erg_loaded_symbol(library, "MPIR_Dup_fn")) ? ERG_MPI_MPICH
                                                                               : ERG_MPI_UNKNOWN;
}

#endif
