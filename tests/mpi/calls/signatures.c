/* Compiles only if every row of the table has the parameters that this MPI's header declares. */
#include "intercept/mpi/module/parameters.h"

#define IS_DECLARED(name, ...) __builtin_types_compatible_p(__typeof__(PMPI_##name), __VA_ARGS__)

#define ERG_MPI_FUNCTION(name, kind, width, body, before, after, ...)              \
    _Static_assert(IS_DECLARED(name, int ERG_MPI_SIGNATURE(width, __VA_ARGS__)) || \
                       IS_DECLARED(name, int(void)),                               \
                   #name);
/* Later headers than MPICH 4.0's add a const here and there. */
#if !defined MPICH_NUMVERSION || MPICH_NUMVERSION / 100000 != 400
#define ERG_MPI_4_FUNCTION(...)
#endif
#include "intercept/mpi/calls.def"
