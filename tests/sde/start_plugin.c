/* start_plugin LIBRARY: starts a library, and then calls its hook. */
#include <sde_lib.h>

#include "sde/plugin.h"

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? plugin_load(argv[1]) : NULL;
    papi_handle_t (*hook)(papi_sde_fptr_struct_t *) = dlsym(plugin, "papi_sde_hook_list_events");
    papi_sde_fptr_struct_t functions;

    POPULATE_SDE_FPTR_STRUCT(functions);
    return !hook || !hook(&functions);
}
