/* The events that a run was asked to count, from -e or ERGON_EVENTS. */
#ifndef ERG_COUNTERS_SELECTION_H
#define ERG_COUNTERS_SELECTION_H

#include "base/error.h"
#include "base/memory.h"

struct erg_selected {
    struct erg_selected *next;
    const char *name; /* as the user gave it */
};

/* Each name once, in the list's order. The entries live in the arena. */
ergon_status_t erg_selection_parse(const char *list, struct erg_arena *arena,
                                   struct erg_selected **first, struct erg_error *error);

#endif
