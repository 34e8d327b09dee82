/* The events that the kernel names alike on every CPU, and raw codes. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "sources/perf/encode.h"
#include "sources/perf/perf.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, "PERF_COUNT_HW_" #id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, "PERF_COUNT_SW_" #id

static const struct generic {
    uint32_t type;
    uint64_t config;
    const char *constant, *name, *alias, *unit, *description;
} generics[] = {
    {HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles", "", "Core cycles, at the actual frequency"},
    {HARDWARE(INSTRUCTIONS), "instructions", "", "", "Instructions completed"},
    {HARDWARE(CACHE_REFERENCES), "cache-references", "", "", "Cache accesses; the CPU picks which"},
    {HARDWARE(CACHE_MISSES), "cache-misses", "", "", "Misses among cache-references"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "", "Branches completed"},
    {HARDWARE(BRANCH_MISSES), "branch-misses", "", "", "Branches predicted wrongly"},
    {HARDWARE(BUS_CYCLES), "bus-cycles", "", "", "Cycles of the bus clock"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend", "",
     "Cycles with no instruction ready to issue"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend", "",
     "Cycles in which execution could take no more instructions"},
    {HARDWARE(REF_CPU_CYCLES), "ref-cycles", "", "", "Core cycles, at a fixed reference frequency"},
    {SOFTWARE(TASK_CLOCK), "task-clock", "", "ns", "Time on a CPU, in user and kernel code"},
    {SOFTWARE(CPU_CLOCK), "cpu-clock", "", "ns", "Time on a CPU, by that CPU's own timer"},
    {SOFTWARE(PAGE_FAULTS), "page-faults", "faults", "", "Page faults"},
    {SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", "", "", "Page faults served from memory"},
    {SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", "", "", "Page faults that waited for storage"},
    {SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", "", "Times taken off a CPU"},
    {SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations", "", "Moves to another CPU"},
    {SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", "", "",
     "Unaligned accesses that the kernel had to complete"},
    {SOFTWARE(EMULATION_FAULTS), "emulation-faults", "", "",
     "Instructions that the kernel had to emulate"},
    {PERF_TYPE_SOFTWARE, 11, "PERF_COUNT_SW_CGROUP_SWITCHES", "cgroup-switches", "", "",
     "Switches to a task of another control group"},
};

/* Both in the order of the kernel's numbers. */
static const struct {
    const char *name, *description;
    unsigned operations; /* a bit for each that makes sense */
} caches[] = {
    {"L1-dcache", "the level 1 data cache", 7}, {"L1-icache", "the level 1 instruction cache", 5},
    {"LLC", "the last-level cache", 7},         {"dTLB", "the data TLB", 7},
    {"iTLB", "the instruction TLB", 1},         {"branch", "the branch predictor", 1},
    {"node", "this NUMA node's memory", 7},
};

static const struct {
    const char *one, *many, *description;
} operations[] = {
    {"load", "loads", "Reads"},
    {"store", "stores", "Writes"},
    {"prefetch", "prefetches", "Prefetches"},
};

enum {
    CACHE_EVENTS = ERG_COUNT(caches) * ERG_COUNT(operations) * 2
};

/* Returns false for a combination that makes no sense. */
static bool describe_cache_event(unsigned number, struct erg_event *event, uint64_t *config)
{
    unsigned misses = number % 2, operation = number / 2 % ERG_COUNT(operations);
    unsigned cache = number / 2 / ERG_COUNT(operations);

    erg_format(event->name, sizeof event->name, "%s-%s%s", caches[cache].name,
               misses ? operations[operation].one : operations[operation].many,
               misses ? "-misses" : "");
    erg_format(event->description, sizeof event->description, "%s that %s %s",
               operations[operation].description, misses ? "miss" : "reach",
               caches[cache].description);
    *config = cache | operation << 8 | misses << 16;
    return caches[cache].operations & 1U << operation;
}

static bool find_cache_event(const char *name, uint64_t *config, struct erg_event *found)
{
    for (unsigned number = 0; number < CACHE_EVENTS; number++) {
        const char *cache = caches[number / 2 / ERG_COUNT(operations)].name;

        if (strncasecmp(name, cache, strlen(cache)) == 0 &&
            describe_cache_event(number, found, config) && strcasecmp(name, found->name) == 0)
            return true;
    }
    return false;
}

static bool find_raw(const char *name, uint64_t *config, struct erg_event *found)
{
    char number[32];

    erg_format(found->description, sizeof found->description, "Raw event code of this CPU");
    return name[0] == 'r' &&
           erg_format(number, sizeof number, "%s%s", erg_starts_with(name, "r0x") ? "" : "0x",
                      name + 1) &&
           erg_perf_parse_number(number, config);
}

static void describe(const struct generic *generic, struct erg_event *event)
{
    erg_copy(event->unit, sizeof event->unit, generic->unit);
    erg_copy(event->description, sizeof event->description, generic->description);
}

bool erg_perf_find_generic(const char *name, struct perf_event_attr *attr, struct erg_event *event)
{
    struct erg_event found;
    uint64_t config;

    for (const struct generic *row = generics; *name && row < generics + ERG_COUNT(generics);
         row++) {
        if (strcasecmp(name, row->name) != 0 && strcasecmp(name, row->alias) != 0 &&
            strcasecmp(name, row->constant) != 0)
            continue;
        attr->type = row->type;
        attr->config = row->config;
        if (event)
            describe(row, event);
        return true;
    }
    bool is_cache = find_cache_event(name, &config, &found);
    if (!is_cache && !find_raw(name, &config, &found))
        return false;
    attr->type = is_cache ? PERF_TYPE_HW_CACHE : PERF_TYPE_RAW;
    attr->config = config;
    if (event)
        erg_copy(event->description, sizeof event->description, found.description);
    return true;
}

bool erg_perf_list_generic(bool hardware, erg_event_visitor *visit, void *context)
{
    struct erg_event event = {0};
    uint64_t config;

    for (const struct generic *row = generics; row < generics + ERG_COUNT(generics); row++) {
        erg_copy(event.name, sizeof event.name, row->name);
        describe(row, &event);
        if ((row->type == PERF_TYPE_HARDWARE) == hardware && !visit(&event, context))
            return false;
    }
    for (unsigned number = 0; hardware && number < CACHE_EVENTS; number++) {
        if (describe_cache_event(number, &event, &config) && !visit(&event, context))
            return false;
    }
    return true;
}

static bool visit_spelt(struct erg_event event, const char *name, erg_event_visitor *visit,
                        void *context)
{
    erg_format(event.name, sizeof event.name, "perf::%s", name);
    for (char *c = event.name + strlen("perf::"); *c; c++)
        *c = *c >= 'a' && *c <= 'z' ? (char)(*c - 'a' + 'A') : *c;
    return !*name || visit(&event, context);
}

bool erg_perf_visit_as_libpfm(const struct erg_event *event, erg_event_visitor *visit,
                              void *context)
{
    struct erg_event unused;
    uint64_t config;

    for (const struct generic *row = generics; row < generics + ERG_COUNT(generics); row++) {
        if (strcmp(event->name, row->name) == 0)
            return visit_spelt(*event, row->constant, visit, context) &&
                   visit_spelt(*event, row->name, visit, context) &&
                   visit_spelt(*event, row->alias, visit, context);
    }
    return find_cache_event(event->name, &config, &unused)
               ? visit_spelt(*event, event->name, visit, context)
               : visit(event, context);
}
