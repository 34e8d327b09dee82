/* The four types of value, and arithmetic on a number that is an integer or a real. */
#ifndef ERG_SDE_NUMBERS_H
#define ERG_SDE_NUMBERS_H

#include <string.h>

#include "registry.h"

#pragma GCC visibility push(hidden)

union erg_sde_bytes {
    long long as_long_long;
    int as_int;
    float as_float;
};

static inline bool erg_sde_type_is_real(int type)
{
    return type == PAPI_SDE_double || type == PAPI_SDE_float;
}

/* 0 for anything that is not one of the four. */
size_t erg_sde_type_size(int type);

/* The type that compare is for, if it is one of ours; or ERG_SDE_OPAQUE. */
int erg_sde_compared_type(erg_sde_compare *compare);
/* The same, if elements of that size are nothing but that type. */
int erg_sde_element_type(erg_sde_compare *compare, size_t element_size);

/* bytes need not be aligned. */
ERG_INLINE union erg_number erg_sde_number_in(const void *bytes, int type)
{
    union erg_sde_bytes value;

    if (type == PAPI_SDE_int || type == PAPI_SDE_float)
        memcpy(&value, bytes, sizeof(int));
    else
        memcpy(&value, bytes, sizeof value);
    if (type == PAPI_SDE_float)
        return (union erg_number){.real = value.as_float};
    return (union erg_number){.integer = type == PAPI_SDE_int ? value.as_int : value.as_long_long};
}

/* Each in one piece, since the library's threads use the variable too. */
union erg_number erg_sde_load(const void *variable, int type);
void erg_sde_store(void *variable, int type, union erg_number number);

/* Integers wrap. */
static inline union erg_number erg_sde_plus(union erg_number a, union erg_number b, bool is_real)
{
    if (is_real)
        return (union erg_number){.real = a.real + b.real};
    return (union erg_number){.integer = (int64_t)((uint64_t)a.integer + (uint64_t)b.integer)};
}

static inline union erg_number erg_sde_minus(union erg_number a, union erg_number b, bool is_real)
{
    if (is_real)
        return (union erg_number){.real = a.real - b.real};
    return (union erg_number){.integer = (int64_t)((uint64_t)a.integer - (uint64_t)b.integer)};
}

/* A total order, in which NaN is greater than every number. */
ERG_INLINE bool erg_sde_is_less(union erg_number a, union erg_number b, bool is_real)
{
    if (is_real)
        return !(a.real >= b.real) & !__builtin_isnan(a.real);
    return a.integer < b.integer;
}

ERG_INLINE int erg_sde_order(const void *left, const void *right, int type)
{
    union erg_number a = erg_sde_number_in(left, type), b = erg_sde_number_in(right, type);
    bool is_real = erg_sde_type_is_real(type);

    return erg_sde_is_less(b, a, is_real) - erg_sde_is_less(a, b, is_real);
}

#pragma GCC visibility pop

#endif
