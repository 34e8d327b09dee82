/* From an event's name to what perf_event_open needs. One name may stand for several codes. */
#ifndef ERG_SOURCES_PERF_ENCODE_H
#define ERG_SOURCES_PERF_ENCODE_H

#include <linux/perf_event.h>

#include "counters/definitions.h"
#include "sources/perf/pmu.h"

struct erg_perf_code {
    struct perf_event_attr attr; /* type, configs and exclusions */
    struct erg_pmu pmu;          /* its name is "" where only the role matters */
    double scale;                /* 0 for none */
    int cpu;                     /* the only one to count on, or -1 */
    bool has_own_domains;        /* the name's modifiers chose them */
    bool is_for_one_core_kind;   /* the name chose one kind of core of a hybrid CPU */
};

typedef ergon_status_t erg_perf_code_visitor(const struct erg_perf_code *code, void *context,
                                             struct erg_error *error);

struct erg_perf_request {
    const char *name;
    unsigned domains;             /* where the name has no modifiers; 0 is user */
    struct erg_event *event;      /* gets the description, unit, scope and type */
    erg_perf_code_visitor *visit; /* for each kind of core or uncore box; may be NULL */
    void *context;
    struct erg_error *error;

    /* The name's modifiers, while it is being encoded. */
    struct erg_perf_modifiers {
        unsigned domains_on, domains_off;
        bool only_guest, only_host, not_idle, has_cpu;
        int cpu;
    } modifiers;
};

/* Fails as a source's find does, or as visit did. */
ergon_status_t erg_perf_encode(struct erg_perf_request *request);

/* Whether the name's form shows that it is perf's. */
bool erg_perf_claims(const char *name);

/* What follows is for the files that know one form of name each. */

/* Takes "uk" or "u=1:k=0:cpu=2". False if anything else is there. */
bool erg_perf_parse_modifiers(const char *text, struct erg_perf_modifiers *modifiers);
/* Decimal or 0x hexadecimal. */
bool erg_perf_parse_number(const char *text, uint64_t *value);

/* Applies the modifiers and visits the code. */
ergon_status_t erg_perf_emit(struct erg_perf_request *request, struct erg_perf_code code);
/* The same on every kind of core, for a generic hardware, cache or raw event. */
ergon_status_t erg_perf_emit_on_cores(struct erg_perf_request *request, struct erg_perf_code code);
/* Points such an event at one kind of core. */
void erg_perf_aim_at_core(struct erg_perf_code *code, const struct erg_pmu *core);
bool erg_perf_happens_in_kernel(const struct perf_event_attr *attr);

/* generic.c: the kernel's own names, and rNNN. event may be NULL. */
bool erg_perf_find_generic(const char *name, struct perf_event_attr *attr, struct erg_event *event);
bool erg_perf_list_generic(bool hardware, erg_event_visitor *visit, void *context);

/* terms.c: pmu/terms/ on every PMU that matches, and a bare name from sysfs or an event file. */
ergon_status_t erg_perf_encode_terms(struct erg_perf_request *request, const char *pmu_pattern,
                                     const char *terms);
ergon_status_t erg_perf_encode_listed(struct erg_perf_request *request, const char *name,
                                      bool by_cores);
ergon_status_t erg_perf_encode_from_files(struct erg_perf_request *request, const char *name);

/* native.c: libpfm4's names. */
ergon_status_t erg_perf_encode_native(struct erg_perf_request *request, const char *name);
bool erg_perf_list_native(bool uncore, erg_event_visitor *visit, void *context);
bool erg_perf_list_unit_masks(const char *name, erg_event_visitor *visit, void *context);
/* qualifiers is what follows the event in a name, from its first ':' or '.'. */
bool erg_perf_has_qualifier(const char *qualifiers, const char *word);

/* errata.c: puts right the code that libpfm4 gave for its event with these qualifiers. */
void erg_perf_correct(const char *event, const char *qualifiers, struct perf_event_attr *attr);

/* tracepoint.c */
ergon_status_t erg_perf_encode_tracepoint(struct erg_perf_request *request, const char *system,
                                          const char *name);
bool erg_perf_list_tracepoints(const char *system, erg_event_visitor *visit, void *context);

#endif
