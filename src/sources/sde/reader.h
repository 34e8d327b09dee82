/*
 * How a tool reads the registry that libsde holds. libsde exports one such table; the source "sde"
 * finds it at run time, so neither library links to the other.
 */
#ifndef ERG_SOURCES_SDE_READER_H
#define ERG_SOURCES_SDE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "counters/event.h"

/* The number changes with anything in this file, since the two may come from different installs. */
#define ERG_SDE_READER erg_sde_reader_1

enum erg_sde_shape {
    ERG_SDE_NUMBER,
    ERG_SDE_SERIES,   /* a recorder; its number is the total of elements ever recorded */
    ERG_SDE_QUANTILE, /* has a number only if the recorder's type is known */
    ERG_SDE_MULTISET  /* a counting set; its number is that of its distinct elements */
};

struct erg_sde_traits {
    enum erg_sde_shape shape;
    bool is_real;
    bool is_level; /* otherwise a running total */
    bool is_writable;
    bool is_created; /* a listener hears of every increment */
};

struct erg_sde_value {
    union erg_number number;
    struct erg_sde_traits traits;
    bool is_known;      /* the event has been registered, so the traits hold */
    bool has_restarted; /* by its library, since the last read: earlier totals no longer apply */
    const char *cause;  /* why there is no number, or NULL; lasts until the next read */
};

enum {
    /* Leave the numbers of all but ERG_SDE_NUMBER at 0, and follow a library's resets. */
    ERG_SDE_AS_PAPI = 1,
    ERG_SDE_NO_QUANTILES = 2 /* they read as if they had not been registered */
};

enum erg_sde_news {
    ERG_SDE_INCREMENT,
    ERG_SDE_INTEGER_ELEMENT,
    ERG_SDE_REAL_ELEMENT,
    ERG_SDE_OTHER_ELEMENT /* of an unknown type, so without a number */
};

/* Runs on the library's thread. While it hears of an element, callbacks are not read. */
typedef void erg_sde_listener(void *context, enum erg_sde_news news, union erg_number number);

/* name is LIBRARY::EVENT. Returns false to end the listing. */
typedef bool erg_sde_visitor(const char *name, const char *description,
                             const struct erg_sde_traits *traits, void *context);

/* One tool's view of one event, which need not exist yet. One thread uses it at a time. */
struct erg_sde_watch;

struct erg_sde_reader {
    /* Visits the registered events; only the one of that name, unless name is NULL. */
    bool (*list)(const char *name, erg_sde_visitor *visit, void *context);

    /* NULL without memory. */
    struct erg_sde_watch *(*open)(const char *name, unsigned flags);
    void (*close)(struct erg_sde_watch *watch);

    /* Totals count from 0 again; as PAPI, a counting set is emptied. False without memory. */
    bool (*restart)(struct erg_sde_watch *watch);
    void (*read)(struct erg_sde_watch *watch, struct erg_sde_value *value);
    /* False unless the event is writable. A total counts on from the number. */
    bool (*write)(struct erg_sde_watch *watch, union erg_number number);

    /*
     * To the elements of a recorder, or else the increments of a created counter.
     * NULL ends the listening, and waits for calls on other threads. Returns false without memory.
     */
    bool (*listen)(struct erg_sde_watch *watch, bool to_elements, erg_sde_listener *listener,
                   void *context);

    /*
     * What PAPI_read gives for all but ERG_SDE_NUMBER, from malloc; NULL for an empty set, or for
     * a quantile of nothing. Returns false, and leaves *copy alone, for any other event.
     * copy may be NULL.
     */
    bool (*copy)(const char *name, bool empties_set, void **copy);

    /* Calls a library's papi_sde_hook_list_events. */
    void (*run_hook)(void *hook);
};

extern const struct erg_sde_reader ERG_SDE_READER;

#endif
