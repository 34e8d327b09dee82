/* Registering events: what the rest of libsde needs beside the public functions. */
#ifndef ERG_SDE_PUBLISH_H
#define ERG_SDE_PUBLISH_H

#pragma GCC visibility push(hidden)

/* Calls a library's papi_sde_hook_list_events, which may register NULL for any pointer. */
void erg_sde_run_hook(void *hook);

#pragma GCC visibility pop

#endif
