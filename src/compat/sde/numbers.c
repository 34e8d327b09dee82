#include "numbers.h"

#include <string.h>

static const struct {
    size_t size;
    erg_sde_compare *compare;
} types[] = {
    [PAPI_SDE_long_long] = {sizeof(long long), papi_sde_compare_long_long},
    [PAPI_SDE_int] = {sizeof(int), papi_sde_compare_int},
    [PAPI_SDE_double] = {sizeof(double), papi_sde_compare_double},
    [PAPI_SDE_float] = {sizeof(float), papi_sde_compare_float},
};

size_t erg_sde_type_size(int type)
{
    return (size_t)type < ERG_COUNT(types) ? types[type].size : 0;
}

int erg_sde_compared_type(erg_sde_compare *compare)
{
    for (size_t type = 0; type < ERG_COUNT(types); type++) {
        if (types[type].compare == compare)
            return (int)type;
    }
    return ERG_SDE_OPAQUE;
}

int erg_sde_element_type(erg_sde_compare *compare, size_t element_size)
{
    int type = erg_sde_compared_type(compare);

    return erg_sde_type_size(type) == element_size ? type : ERG_SDE_OPAQUE;
}

static bool is_aligned(const void *variable, int type)
{
    return (uintptr_t)variable % types[type].size == 0;
}

union erg_number erg_sde_load(const void *variable, int type)
{
    union erg_sde_bytes value;

    if (!is_aligned(variable, type))
        return erg_sde_number_in(variable, type);
    if (types[type].size == sizeof(int))
        value.as_int = ERG_LOAD(*(const int *)variable);
    else
        value.as_long_long = ERG_LOAD(*(const long long *)variable);
    return erg_sde_number_in(&value, type);
}

void erg_sde_store(void *variable, int type, union erg_number number)
{
    union erg_sde_bytes value = {.as_long_long = number.integer};

    if (type == PAPI_SDE_int)
        value.as_int = (int)number.integer;
    if (type == PAPI_SDE_float)
        value.as_float = (float)number.real;
    if (!is_aligned(variable, type))
        memcpy(variable, &value, types[type].size);
    else if (types[type].size == sizeof(int))
        ERG_STORE(*(int *)variable, value.as_int);
    else
        ERG_STORE(*(long long *)variable, value.as_long_long);
}

int papi_sde_compare_long_long(const void *left, const void *right)
{
    return erg_sde_order(left, right, PAPI_SDE_long_long);
}

int papi_sde_compare_int(const void *left, const void *right)
{
    return erg_sde_order(left, right, PAPI_SDE_int);
}

int papi_sde_compare_double(const void *left, const void *right)
{
    return erg_sde_order(left, right, PAPI_SDE_double);
}

int papi_sde_compare_float(const void *left, const void *right)
{
    return erg_sde_order(left, right, PAPI_SDE_float);
}
