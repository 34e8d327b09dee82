/* Telling tools of each increment or recorded element, on the thread that makes it. */
#ifndef ERG_SDE_LISTENERS_H
#define ERG_SDE_LISTENERS_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* These three need the write lock. The first gives NULL without memory. */
struct erg_sde_ear *erg_sde_add_listener(struct erg_sde_entry *entry, bool to_elements,
                                         erg_sde_listener *listener, void *context);
bool erg_sde_has_listener(const struct erg_sde_entry *entry);
/* In a forked child, where the parent's tools do not run. */
void erg_sde_forget_listeners(void);

/* Waits for calls on other threads. Call it without the lock. */
void erg_sde_remove_listener(struct erg_sde_entry *entry, struct erg_sde_ear *ear);

/* Call it without the lock. What a listener itself publishes is not heard. */
void erg_sde_tell_listeners(const struct erg_sde_entry *entry, enum erg_sde_news news,
                            union erg_number number);

/* Whether this thread is inside papi_sde_record, where the library may hold its own locks. */
bool erg_sde_is_telling_of_element(void);

#pragma GCC visibility pop

#endif
