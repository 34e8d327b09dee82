/* Defining a Fortran routine under each name that a compiler may give it. */
#ifndef ERG_COMPAT_PAPI_FORTRAN_ROUTINE_H
#define ERG_COMPAT_PAPI_FORTRAN_ROUTINE_H

#include <papi.h>

#define MANGLED(symbol, lower)                 \
    extern __typeof__(routine_##lower)(symbol) \
        __attribute__((alias("routine_" #lower), visibility("default")))

/* Followed by the body. */
#define ROUTINE(lower, upper, ...)            \
    static void routine_##lower(__VA_ARGS__); \
    MANGLED(papif_##lower, lower);            \
    MANGLED(papif_##lower##_, lower);         \
    MANGLED(papif_##lower##__, lower);        \
    MANGLED(PAPIF_##upper, lower);            \
    static void routine_##lower(__VA_ARGS__)

#endif
