/*
 * Counting events of any sources together:
 *
 *     ergon_counters_t *set = ergon_counters_create();
 *     if (ergon_counters_add(set, "instructions,page-faults") != ERGON_OK)
 *         fprintf(stderr, "%s\n", ergon_counters_error(set));
 *     ergon_counters_start(set);
 *     work();
 *     ergon_counters_stop(set);
 *     const ergon_value_t *instructions = ergon_counters_value(set, 0);
 *
 * A thread may run any number of sets; one set is used by one thread at a time. A call that fails
 * leaves the set as it was. A forked child can only destroy the sets that it inherits.
 */
#ifndef ERGON_COUNTERS_H
#define ERGON_COUNTERS_H

#include <ergon_status.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ergon_counters ergon_counters_t;

typedef enum ergon_quality {
    ERGON_VALUE_MEASURED = 0,
    ERGON_VALUE_ESTIMATED = 1,
    ERGON_VALUE_UNAVAILABLE = 2
} ergon_quality_t;

typedef enum ergon_scope {
    ERGON_SCOPE_THREAD = 0, /* or whatever the set is attached to */
    ERGON_SCOPE_PROCESS = 1,
    ERGON_SCOPE_NODE = 2
} ergon_scope_t;

/* Only the library makes these, and later releases may add fields at the end. */
typedef struct ergon_value {
    const char *name; /* as it was added */
    const char *unit; /* "" for a plain count */
    ergon_scope_t scope;
    ergon_quality_t quality;
    const char *cause; /* why it is not measured, or NULL */
    int is_real;       /* integer is not set */
    int is_level;      /* a present state, ratio or rate, rather than a count since the start */
    double real;       /* the value of either type; NaN if unavailable */
    int64_t integer;
    uint64_t enabled_ns, running_ns; /* both 0 if the source keeps no times */
} ergon_value_t;

/* The last of the four that choose what to count replaces the others. */
typedef enum ergon_counters_option {
    ERGON_COUNT_THREAD = 0,   /* a thread's id; 0, the default, is the thread that starts the set */
    ERGON_COUNT_PROCESS = 1,  /* a process's id, or 0 for this one: all its threads */
    ERGON_COUNT_CPU = 2,      /* a CPU's number: whatever runs there */
    ERGON_COUNT_NODE = 3,     /* 1: whatever runs on any CPU */
    ERGON_COUNT_DOMAINS = 4,  /* ERGON_DOMAIN_* bits; the default is user code only */
    ERGON_COUNT_CHILDREN = 5, /* 1: also the threads and processes that are started later */
    ERGON_COUNT_MULTIPLEX = 6, /* 1: events take turns if counters are too few, and are estimated */
} ergon_counters_option_t;

enum {
    ERGON_DOMAIN_USER = 1,
    ERGON_DOMAIN_KERNEL = 2,
    ERGON_DOMAIN_HYPERVISOR = 4
};

/* NULL without memory. Every function takes NULL for a set, and fails if it can. */
ergon_counters_t *ergon_counters_create(void);
void ergon_counters_destroy(ergon_counters_t *set);

/* Why the latest call that failed did, with the remedy where there is one. Never NULL. */
const char *ergon_counters_error(const ergon_counters_t *set);

/* These change a stopped set. add takes a comma list of events, metrics and groups: all or none. */
ergon_status_t ergon_counters_add(ergon_counters_t *set, const char *names);
ergon_status_t ergon_counters_remove(ergon_counters_t *set, int index);
ergon_status_t ergon_counters_configure(ergon_counters_t *set, ergon_counters_option_t option,
                                        int value);

/* Counts begin at 0 on start and reset. read and stop take new values. */
ergon_status_t ergon_counters_start(ergon_counters_t *set);
ergon_status_t ergon_counters_read(ergon_counters_t *set);
ergon_status_t ergon_counters_reset(ergon_counters_t *set);
ergon_status_t ergon_counters_stop(ergon_counters_t *set);

int ergon_counters_size(const ergon_counters_t *set);

/*
 * An event's value at the latest read or stop, or NULL if there is no such index. It lasts until
 * the next call on the set other than this one.
 */
const ergon_value_t *ergon_counters_value(ergon_counters_t *set, int index);

/* Sets a writable event, such as a power limit. Any other count goes on from the value. */
ergon_status_t ergon_counters_write(ergon_counters_t *set, int index, double value);

/* Usually runs in a signal handler. address is the interrupted instruction, or NULL. */
typedef void ergon_overflow_handler_t(ergon_counters_t *set, int index, void *address,
                                      void *context);

/*
 * On a stopped set: calls the handler, on the thread that starts the set, each time the event
 * advances by the threshold; 0 turns that off. An event that cannot interrupt is polled.
 */
ergon_status_t ergon_counters_on_overflow(ergon_counters_t *set, int index, uint64_t threshold,
                                          ergon_overflow_handler_t *handler, void *context);

#ifdef __cplusplus
}
#endif

#endif
