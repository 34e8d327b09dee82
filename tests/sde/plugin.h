/* Loading plugin.c's library. */
#ifndef ERG_TESTS_SDE_PLUGIN_H
#define ERG_TESTS_SDE_PLUGIN_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static inline void *plugin_load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!plugin) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    ((void (*)(void))dlsym(plugin, "plugin_start"))();
    return plugin;
}

static inline void plugin_run(void *plugin, int steps)
{
    ((void (*)(int))dlsym(plugin, "plugin_work"))(steps);
}

#endif
