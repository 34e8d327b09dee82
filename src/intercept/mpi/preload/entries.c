/*
 * The exported MPI_* and PMPI_* functions. They know no MPI's types: each parameter is an integer
 * or a pointer, and every 64-bit Linux ABI passes those in one word.
 */
#include <stdint.h>

#include "intercept/mpi/preload/route.h"

ERG_THREAD_LOCAL struct erg_mpi_thread erg_mpi_thread;

#define WORD(unused, name) uintptr_t name
#define WORDS(...) ERG_MPI_EACH(WORD, , __VA_ARGS__)
#define FORWARD(code, ...) ((int (*)(WORDS(__VA_ARGS__)))(code))(__VA_ARGS__)

#define UNROUTED(...)                                                       \
    static int ERG_MPI_BY_ARITY(unrouted_, __VA_ARGS__)(WORDS(__VA_ARGS__)) \
    {                                                                       \
        return FORWARD(erg_mpi_find_target(), __VA_ARGS__);                 \
    }

UNROUTED(a)
UNROUTED(a, b)
UNROUTED(a, b, c)
UNROUTED(a, b, c, d)
UNROUTED(a, b, c, d, e)
UNROUTED(a, b, c, d, e, f)
UNROUTED(a, b, c, d, e, f, g)
UNROUTED(a, b, c, d, e, f, g, h)
UNROUTED(a, b, c, d, e, f, g, h, i)
UNROUTED(a, b, c, d, e, f, g, h, i, j)
UNROUTED(a, b, c, d, e, f, g, h, i, j, k)
UNROUTED(a, b, c, d, e, f, g, h, i, j, k, l)
UNROUTED(a, b, c, d, e, f, g, h, i, j, k, l, m)

struct erg_mpi_route erg_mpi_routes[ERG_MPI_SYMBOLS] = {
#define ERG_MPI_FUNCTION(name, kind, width, body, before, after, ...)     \
    {.target = (erg_mpi_code *)ERG_MPI_BY_ARITY(unrouted_, __VA_ARGS__)}, \
        {.target = (erg_mpi_code *)ERG_MPI_BY_ARITY(unrouted_, __VA_ARGS__)},
#include "intercept/mpi/calls.def"
};

/* Around an atomic load, GCC copies every stack argument. x86 orders plain loads just as well. */
#ifdef __x86_64__
#define TARGET(symbol) erg_mpi_routes[symbol].target
#else
#define TARGET(symbol) ERG_ACQUIRE(erg_mpi_routes[symbol].target)
#endif

/* Without a branch, this compiles to a jump that leaves the arguments where they are. */
#define ENTRY(name, symbol, ...)                             \
    int name(WORDS(__VA_ARGS__))                             \
    {                                                        \
        erg_mpi_thread.route = &erg_mpi_routes[symbol];      \
        erg_mpi_thread.caller = __builtin_return_address(0); \
        return FORWARD(TARGET(symbol), __VA_ARGS__);         \
    }

#define ERG_MPI_FUNCTION(name, kind, width, body, before, after, ...) \
    ENTRY(MPI_##name, 2 * ERG_MPI_ID_##name, __VA_ARGS__)             \
    ENTRY(PMPI_##name, 2 * ERG_MPI_ID_##name + 1, __VA_ARGS__)
#include "intercept/mpi/calls.def"
