/*
 * What differs between the releases of PAPI 7. abi.c is compiled once for each soname; everything
 * else sees the newest types and constants, and passes through these functions at the boundary.
 */
#ifndef ERG_COMPAT_PAPI_ABI_H
#define ERG_COMPAT_PAPI_ABI_H

#include <papi.h>
#include <stdbool.h>
#include <stddef.h>

extern const int erg_papi_version;
extern const int erg_papi_preset_count;

/* The caller's PAPI_event_info_t is this many bytes from the start of the newest one. */
extern const size_t erg_papi_event_info_size;

/* Whether a program that was compiled for this version has the library's layouts. */
bool erg_papi_abi_accepts(int version);

/* The caller's modifier of PAPI_enum_event as the newest release numbers it, or -1. */
int erg_papi_abi_modifier(int modifier);

/* PAPI_PRESET_BIT_* of the newest release as the caller numbers them. */
unsigned erg_papi_abi_topics(unsigned topics);

/* Rewrites a PAPI_component_info_t of the newest layout, in place, to the caller's. */
void erg_papi_abi_component(void *info);

#endif
