/* Getting Ergon into a program that was not built with it. */
#ifndef ERG_CLI_RUN_PRELOAD_H
#define ERG_CLI_RUN_PRELOAD_H

#include <stddef.h>

#include "base/error.h"

/* The libraries to load, as a list for LD_PRELOAD. */
ergon_status_t erg_preload_find(char *list, size_t size, struct erg_error *error);

/* In the forked program: adds them to its environment. */
void erg_preload_apply(const char *list);

#endif
