/* The inside of an event set, shared by the files that implement it. */
#ifndef ERG_COUNTERS_SET_PRIVATE_H
#define ERG_COUNTERS_SET_PRIVATE_H

#include <pthread.h>

#include "counters/definitions.h"
#include "counters/fork.h"
#include "counters/signals.h"
#include "counters/source.h"

/* How to get an event's value: from a counter, by a formula over terms, or not at all. */
struct erg_recipe {
    struct erg_counter *counter; /* recipes share the counter of an event that they share */
    const struct erg_derivation *derivation;
    struct erg_recipe *terms;
    struct erg_reading *term_readings;
    const char *failure;
    bool is_real, is_level;
};

/* An event as it was asked for. */
struct erg_entry {
    char name[ERG_EVENT_NAME_MAX];
    struct erg_overflow overflow;

    /* The rest is rebuilt with the plan. */
    struct erg_event *event;
    struct erg_recipe recipe;
    union erg_number written;   /* added to the count since erg_set_write */
    bool interrupts, is_polled; /* both, for an event that was pending */
    double next_overflow;
    unsigned overflows_due;
};

struct erg_source_batch {
    struct erg_batch batch;
    const struct erg_source *source;
    struct erg_source_batch *next;
    bool is_started;
};

/* Reads the batches that need it in the background. */
struct erg_poller {
    pthread_t thread;
    pthread_mutex_t lock; /* over the batches, while is_on */
    pthread_cond_t wake;
    bool is_on, must_end;
};

struct erg_set {
    struct erg_set_reads reads;
    struct erg_set_options options;
    enum {
        ERG_SET_NEW,
        ERG_SET_RUNNING,
        ERG_SET_STOPPED
    } state;
    unsigned epoch;
    struct erg_entry *entries;
    unsigned size, capacity;

    /* The plan: the open counters behind the entries. All but an add closes it and makes another.
     */
    struct erg_arena arena;
    struct erg_source_batch *batches;
    unsigned counter_count;
    int thread; /* whose thread-scope events are open, or 0 */
    bool has_formulas;

    uint64_t origin_ns, read_ns; /* only with formulas */
    bool is_busy;                /* a signal handler must keep out */
    bool has_overflows_due;
    void *overflow_address;
    struct erg_listener *overflow_timer;
    struct erg_poller poller;
};

/* set_plan.c. A failed entry reads as unavailable, and may leave counters of its terms open. */
ergon_status_t erg_plan_entry(struct erg_set *set, struct erg_entry *entry,
                              struct erg_error *error);
ergon_status_t erg_plan_failure(struct erg_set *set, struct erg_entry *entry, const char *cause);
/* Returns the first failure, unless the set keeps failed events. */
ergon_status_t erg_plan_again(struct erg_set *set, struct erg_error *error);
void erg_plan_close(struct erg_set *set);
bool erg_plan_is_for_another_thread(const struct erg_set *set);

/* set_read.c. All but erg_set_enter need the set entered. */
bool erg_set_enter(struct erg_set *set);
void erg_set_leave(struct erg_set *set);
void erg_batch_read(struct erg_source_batch *batch);
void erg_set_refresh(struct erg_set *set);
void erg_set_take_origin(struct erg_set *set);
void erg_entry_evaluate(const struct erg_set *set, struct erg_entry *entry,
                        struct erg_reading *reading);
void erg_set_use_general_reads(struct erg_set *set);

/* set_overflow.c */
ergon_status_t erg_overflow_start(struct erg_set *set, struct erg_error *error);
void erg_overflow_deliver(struct erg_set *set, void *address, void *ucontext);

/* set_poller.c */
ergon_status_t erg_poller_start(struct erg_set *set, struct erg_error *error);
void erg_poller_stop(struct erg_set *set);

/* event_set.c */
ergon_status_t erg_set_check_index(const struct erg_set *set, unsigned index,
                                   struct erg_error *error);
ergon_status_t erg_set_check_stopped(const struct erg_set *set, struct erg_error *error);

#endif
