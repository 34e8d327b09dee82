/* A set's open perf events. A counter is the sum of parts, and each part is in a kernel group. */
#ifndef ERG_SOURCES_PERF_BATCH_H
#define ERG_SOURCES_PERF_BATCH_H

#include "counters/signals.h"
#include "counters/source.h"
#include "sources/perf/encode.h"
#include "sources/perf/machine.h"

enum {
    ERG_PERF_GROUP_MAX = 64
};

/* What read(2) gives for a leader: itself alone, which is faster. Any other member gives all. */
struct erg_perf_one {
    uint64_t value, enabled_ns, running_ns;
};

struct erg_perf_all {
    uint64_t count, enabled_ns, running_ns, values[ERG_PERF_GROUP_MAX];
};

/* One descriptor: an event on one thread or CPU, and one PMU. */
struct erg_perf_part {
    int fd;
    uint64_t id;         /* tells our descriptor from another that took its number */
    erg_perf_page *page; /* if it can be read in user space */
    uint64_t value;
    unsigned core_kind;
    struct erg_counter *counter; /* NULL for a leader that only the kernel asks for */
    struct erg_perf_group *group;
    struct erg_perf_part *next_in_group, *next_of_counter;
    struct erg_listener *listener;
};

struct erg_perf_group {
    struct erg_perf_place {
        int pid, cpu;
        uint64_t family; /* parts of one family may share a group; 0 shares with none */
    } place;
    struct erg_perf_part *leader;
    unsigned count;
    uint64_t enabled_ns, running_ns;
    bool has_pages; /* every part has */
    bool is_lost;   /* the program closed a descriptor */
    struct erg_perf_group *next;
};

struct erg_perf_counter {
    struct erg_perf_part *parts;
    double scale;
    unsigned core_kinds; /* that a thread moves between */
    bool is_confined;    /* to some CPUs, so time spent elsewhere is not time missed */
    bool is_disowned;    /* see erg_pmu_disowns */
    bool by_rusage;      /* context switches, where perf may not count them */
    const char *caveat;  /* why it is only an estimate */
};

struct erg_perf_batch {
    struct erg_perf_group *groups;
    void *owner; /* the thread that started it */
    bool has_run;
    struct erg_perf_shortcut *shortcut;
};

/* part.c. Returns the descriptor, or -1 with errno. */
int erg_perf_open(struct perf_event_attr *attr, int pid, int cpu, int leader);
/* For an event of a core. Does nothing on other CPUs. */
void erg_perf_adapt_to_arm(struct perf_event_attr *attr, bool wants_user_reads);
/* Whether the descriptor is still ours. If not, its group is lost. */
bool erg_perf_part_is_ours(struct erg_perf_part *part);
bool erg_perf_part_control(struct erg_perf_part *part, unsigned long request, const void *argument);
void erg_perf_part_map(struct erg_perf_part *part);
void erg_perf_part_unmap(struct erg_perf_part *part);
void erg_perf_part_close(struct erg_perf_part *part, bool is_forked);

/* group.c. counter's state has the new part first. */
ergon_status_t erg_perf_open_part(struct erg_batch *batch, struct erg_counter *counter,
                                  const struct erg_perf_code *code, int pid, int cpu,
                                  struct erg_error *error);
void erg_perf_close_parts(struct erg_batch *batch, struct erg_counter *counter);

/* target.c */
ergon_status_t erg_perf_add(struct erg_batch *batch, struct erg_counter *counter,
                            struct erg_error *error);

/* read.c */
void erg_perf_read_group(struct erg_perf_group *group, bool distrusts);
void erg_perf_read(struct erg_batch *batch);

/* shortcut.c */
void erg_perf_shortcut(struct erg_batch *batch, struct erg_set_reads *reads);
void erg_perf_shortcut_disarm(struct erg_perf_batch *state);
void erg_perf_shortcut_close(struct erg_perf_batch *state);

#endif
