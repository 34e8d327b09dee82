/*
 * The program and its shared objects. Few libraries unregister their events, so libsde must notice
 * for itself when the memory that they point to goes away.
 */
#ifndef ERG_SDE_OBJECTS_H
#define ERG_SDE_OBJECTS_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/*
 * The object that holds an address, or NULL if none does. From now on, unloading it unregisters
 * the events that name it in their objects. With stays, it is never unloaded instead. Call it
 * without the lock.
 */
struct erg_sde_object *erg_sde_object_at(const void *address, bool stays);

bool erg_sde_is_on_main_stack(const void *address);

#pragma GCC visibility pop

#endif
