/*
 * Event sets: events of any sources that start, stop and are read together. A thread may run any
 * number of sets; one set is used by one thread at a time. Sets take their memory from the kernel,
 * not from malloc. A call that fails leaves the set as it was.
 *
 * In a forked child, every call on an older set but erg_set_destroy fails with ERGON_BAD_STATE, and
 * none touches the parent's counters.
 */
#ifndef ERG_COUNTERS_EVENT_SET_H
#define ERG_COUNTERS_EVENT_SET_H

#include "counters/event.h"

/* Whose thread-scope events a set counts. Node-scope events ignore it. */
enum erg_target {
    ERG_TARGET_SELF,    /* the thread that starts the set */
    ERG_TARGET_THREAD,  /* id is a thread, of any process */
    ERG_TARGET_PROCESS, /* id is a process: all its present and future threads; outlives it */
    ERG_TARGET_CPU,     /* id is a CPU: whatever runs there */
    ERG_TARGET_NODE     /* every CPU */
};

enum {
    ERG_DOMAIN_USER = 1,
    ERG_DOMAIN_KERNEL = 2,
    ERG_DOMAIN_HYPERVISOR = 4
};

struct erg_set;

/* All zero is the default. */
struct erg_set_options {
    enum erg_target target;
    int id;
    /*
     * 0 is user, which needs no privilege. A name's own modifiers win, and an event that happens
     * only in the kernel, such as a context switch, includes the kernel whatever this says.
     */
    unsigned domains;
    bool inherit;       /* also count the threads and processes that the target starts later */
    bool multiplex;     /* take turns where counters are too few, instead of ERGON_CONFLICT */
    bool start_on_exec; /* after erg_set_start, perf events wait for the target's next exec */
    /* An event that cannot be added still takes its index, and reads as unavailable. */
    bool keep_failed;
    /* The program may close our descriptors: check each before reading it, at a system call each.
     * Also leave it the upper half of its limit.
     */
    bool distrust_descriptors;
    /* The caller reads at least every erg_set_poll_ms, so no thread is started to do it. */
    bool caller_polls;
    /* Software-defined events read as in PAPI: see sources/sde/sde.h. */
    bool is_papi;
    /* A lean read that fails returns what this does, so that an adapter can tail-call the read. */
    int (*explain_failure)(struct erg_set *set);
    /* It is read very often, so what is dear to compute, such as a median, stays pending. */
    bool is_for_regions;
    /*
     * Called while the set runs, on the recording thread, with each element of an event that is a
     * series; with NULL for one that is not a number.
     */
    void (*on_element)(const struct erg_event *event, const double *element);
};

/* From best to worst. */
enum erg_quality {
    ERG_MEASURED,
    ERG_ESTIMATED,
    ERG_UNAVAILABLE
};

struct erg_reading {
    union erg_number value; /* a level, or the count since start or reset; 0 if unavailable */
    uint64_t enabled_ns, running_ns; /* since then; both 0 if the source keeps no times */
    const char *cause;               /* NULL if measured; lasts until the next call on the set */
    enum erg_quality quality;
    bool is_real;
};

static inline double erg_reading_real(const struct erg_reading *reading)
{
    return reading->is_real ? reading->value.real : (double)reading->value.integer;
}

/* options may be NULL. Returns NULL without memory. */
struct erg_set *erg_set_create(const struct erg_set_options *options);
void erg_set_destroy(struct erg_set *set);

const struct erg_set_options *erg_set_options(const struct erg_set *set);
unsigned erg_set_size(const struct erg_set *set);
bool erg_set_is_running(const struct erg_set *set);
bool erg_set_is_forked(const struct erg_set *set);
/* Its name is the one given to erg_set_add. Lasts until the set is next changed or started. */
const struct erg_event *erg_set_event(const struct erg_set *set, unsigned index);
/* How often a running set must be read so that no counter wraps unseen; 0 if never. */
unsigned erg_set_poll_ms(const struct erg_set *set);

/*
 * These change a stopped set. add really opens the event, as the last index; it fails as
 * erg_event_find does, or with ERGON_CONFLICT if the event does not fit beside the others. Under
 * keep_failed it reports the failure and adds the event anyway, unless memory ran out.
 */
ergon_status_t erg_set_add(struct erg_set *set, const char *name, struct erg_error *error);
ergon_status_t erg_set_remove(struct erg_set *set, unsigned index, struct erg_error *error);
ergon_status_t erg_set_configure(struct erg_set *set, const struct erg_set_options *options,
                                 struct erg_error *error);

/* Counts start from 0. After stop, reads give the values at that moment. */
ergon_status_t erg_set_start(struct erg_set *set, struct erg_error *error);
ergon_status_t erg_set_stop(struct erg_set *set, struct erg_error *error);

/*
 * Fills erg_set_size readings; one that is unavailable fails neither the call nor the others.
 * All three keep errno, and give ERGON_BAD_STATE before the first start and in a forked child.
 */
ergon_status_t erg_set_read(struct erg_set *set, struct erg_reading *readings);
ergon_status_t erg_set_read_and_reset(struct erg_set *set, struct erg_reading *readings);
ergon_status_t erg_set_reset(struct erg_set *set);

/* Writes a writable event. Any other that accumulates counts on from value, if the set runs. */
ergon_status_t erg_set_write(struct erg_set *set, unsigned index, union erg_number value,
                             struct erg_error *error);

/*
 * The lean reads, chosen at start; every set begins with this. They return a status. A real arrives
 * as its bits. An unavailable event gives 0, and the call ERGON_UNAVAILABLE after the others are
 * filled.
 */
struct erg_set_reads {
    int (*read)(struct erg_set *set, long long *values);
    int (*accumulate)(struct erg_set *set, long long *values);
    void *shortcut; /* the source's */
};

ERG_INLINE int erg_set_read_values(struct erg_set *set, long long *values)
{
    return ((struct erg_set_reads *)set)->read(set, values);
}

/* Adds counts to values (reals as reals), stores levels, and resets, all in one read. */
ERG_INLINE int erg_set_accumulate(struct erg_set *set, long long *values)
{
    return ((struct erg_set_reads *)set)->accumulate(set, values);
}

/* Usually runs in a signal handler, and may read the set. address and ucontext may be NULL. */
typedef void erg_overflow_handler(struct erg_set *set, unsigned index, void *address,
                                  void *ucontext, void *context);

struct erg_overflow {
    uint64_t threshold; /* 0 turns it off */
    erg_overflow_handler *handler;
    void *context;
    bool force_polling; /* even where the source could interrupt */
};

/*
 * On a stopped set: calls the handler, on the thread that starts the set, each time the event
 * advances by the threshold. Events that cannot interrupt, derived ones too, are polled on that
 * thread's CPU time, with one call however many thresholds have passed.
 */
ergon_status_t erg_set_overflow(struct erg_set *set, unsigned index,
                                const struct erg_overflow *overflow, struct erg_error *error);
bool erg_set_overflow_is_polled(const struct erg_set *set, unsigned index);

#endif
