#include "counters/selection.h"

#include <string.h>

#include "counters/event.h"

static bool add_once(struct erg_selected **link, const char *name, struct erg_arena *arena)
{
    for (; *link; link = &(*link)->next) {
        if (strcmp((*link)->name, name) == 0)
            return true;
    }
    const char *copy = erg_arena_copy(arena, name);
    *link = copy ? erg_arena_alloc(arena, sizeof **link) : NULL;
    if (*link)
        (*link)->name = copy;
    return *link;
}

ergon_status_t erg_selection_parse(const char *list, struct erg_arena *arena,
                                   struct erg_selected **first, struct erg_error *error)
{
    char name[ERG_EVENT_NAME_MAX];
    ergon_status_t status;

    *first = NULL;
    while ((status = erg_event_next_name(&list, name, error)) == ERGON_OK) {
        if (!add_once(first, name, arena))
            return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    }
    return status == ERGON_NOT_FOUND ? ERGON_OK : status;
}
