/* Starting the collector from inside any program, without that program noticing. */
#ifndef ERG_SESSION_SPAWN_H
#define ERG_SESSION_SPAWN_H

#include <stdbool.h>

/*
 * Runs arguments[0] in a session of its own, as nobody's child, with /dev/null for stdio, the two
 * descriptors as 3 and 4, and the environment without LD_PRELOAD. The caller gets no SIGCHLD and
 * runs no fork handler. False, with errno, if it could not be started.
 */
bool erg_spawn_detached(const char *const *arguments, int third, int fourth);

#endif
