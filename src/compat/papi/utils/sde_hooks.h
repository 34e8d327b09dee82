/* Making a library announce its software-defined events without running a program. */
#ifndef ERG_COMPAT_PAPI_UTILS_SDE_HOOKS_H
#define ERG_COMPAT_PAPI_UTILS_SDE_HOOKS_H

/*
 * Calls papi_sde_hook_list_events in the file and in each library that it needs. Fails if none has
 * that function.
 */
void call_sde_hooks(const char *file);

#endif
