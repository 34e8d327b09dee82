/* The sources that are built in, followed by those registered at run time. */
#include <strings.h>

#include "counters/source.h"

enum {
    MOST_REGISTERED = 32
};

static const struct erg_source *registered[MOST_REGISTERED];

const struct erg_source *erg_source_at(unsigned index)
{
    for (const struct erg_source *const *source = erg_builtin_sources; *source; source++) {
        if (index-- == 0)
            return *source;
    }
    return index < MOST_REGISTERED ? ERG_ACQUIRE(registered[index]) : NULL;
}

const struct erg_source *erg_source_named(const char *name)
{
    const struct erg_source *source;

    for (unsigned i = 0; (source = erg_source_at(i)); i++) {
        if (strcasecmp(name, source->name) == 0 ||
            (source->alias && strcasecmp(name, source->alias) == 0))
            break;
    }
    return source;
}

ergon_status_t erg_source_register(const struct erg_source *source, struct erg_error *error)
{
    for (unsigned i = 0; i < MOST_REGISTERED; i++) {
        const struct erg_source *namesake = erg_source_named(source->name), *none = NULL;

        if (namesake == source)
            return ERGON_OK;
        if (namesake)
            return erg_fail(error, ERGON_CONFLICT, "another source is called '%s'", source->name);
        if (__atomic_compare_exchange_n(&registered[i], &none, source, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            return ERGON_OK;
    }
    return erg_fail(error, ERGON_NO_MEMORY, "%d sources are registered already", MOST_REGISTERED);
}

ergon_status_t erg_source_probe(const struct erg_source *source, struct erg_error *error)
{
    return source->probe ? source->probe(error) : ERGON_OK;
}
