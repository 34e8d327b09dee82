/* A library that announces a software-defined event when a tool asks. */
#include <sde_lib.h>
#include <stdio.h>

long long hooked_steps;

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *sde)
{
    papi_handle_t library = sde->init("Hooked");

    fputs("hook\n", stderr);
    sde->register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                          &hooked_steps);
    return library;
}
