/* Reading libsde's registry directly, as a tool does. */
#ifndef ERG_TESTS_SDE_WATCH_H
#define ERG_TESTS_SDE_WATCH_H

#include <sde_lib.h>
#include <stdlib.h>

#include "sources/sde/reader.h"
#include "support/unit.h"

#define assert_ok(call) assert_int_equal((call), SDE_OK)
#define assert_refused(call) assert_int_equal((call), SDE_EINVAL)

static inline struct erg_sde_watch *watch_with(const char *name, unsigned flags)
{
    struct erg_sde_watch *opened = ERG_SDE_READER.open(name, flags);

    assert_non_null(opened);
    assert_true(ERG_SDE_READER.restart(opened));
    return opened;
}

static inline struct erg_sde_watch *watch(const char *name)
{
    return watch_with(name, 0);
}

static inline struct erg_sde_value value_of(struct erg_sde_watch *watched)
{
    struct erg_sde_value value;

    ERG_SDE_READER.read(watched, &value);
    return value;
}

static inline union erg_number number_of(struct erg_sde_watch *watched, bool is_real)
{
    struct erg_sde_value value = value_of(watched);

    if (value.cause)
        fail_msg("no number: %s", value.cause);
    assert_int_equal(value.traits.is_real, is_real);
    return value.number;
}

#define assert_count(watched, expected) \
    assert_int_equal(number_of(watched, false).integer, expected)
#define assert_real(watched, expected) assert_true(number_of(watched, true).real == (expected))

static inline void *copy_of(const char *name)
{
    void *copy = NULL;

    assert_true(ERG_SDE_READER.copy(name, false, &copy));
    return copy;
}

static inline void free_set(cset_list_object_t *list)
{
    for (cset_list_object_t *next; list; list = next) {
        next = list->next;
        free(list->ptr);
        free(list);
    }
}

static inline uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return *seed >> 33;
}

#endif
