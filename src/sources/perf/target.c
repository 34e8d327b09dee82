/* Opening an event on each thread or CPU of a set's target. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "sources/perf/batch.h"
#include "sources/perf/explain.h"

enum {
    MOST_THREADS = 1 << 20,
    ATTEMPTS = 8,
    INHERIT_THREAD_BIT = 35 /* of the flags; headers before Linux 5.13 lack its name */
};

struct threads {
    int *ids; /* rising */
    size_t count;
};

struct opening {
    struct erg_batch *batch;
    struct erg_counter *counter;
    struct threads threads; /* of a process */
};

static void set_inherit_thread(struct perf_event_attr *attr)
{
    uint64_t flags;
    char *place = (char *)attr + offsetof(struct perf_event_attr, read_format) + sizeof flags;
    bool is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

    memcpy(&flags, place, sizeof flags);
    flags |= 1ULL << (is_little ? INHERIT_THREAD_BIT : 63 - INHERIT_THREAD_BIT);
    memcpy(place, &flags, sizeof flags);
}

/* The kernel checks the flags before it looks for the type. */
static bool kernel_has_inherit_thread(void)
{
    struct perf_event_attr attr = {.type = INT32_MAX, .inherit = 1, .exclude_kernel = 1};

    set_inherit_thread(&attr);
    return erg_perf_open(&attr, 0, -1, -1) >= 0 || errno != EINVAL;
}

static ergon_status_t open_on(struct opening *opening, const struct erg_perf_code *code, int pid,
                              int cpu, struct erg_error *error)
{
    struct erg_perf_counter *state = opening->counter->state;
    ergon_status_t status =
        erg_perf_open_part(opening->batch, opening->counter, code, pid, cpu, error);

    if (status == ERGON_OK && pid != -1 && code->pmu.role == ERG_PMU_CORE)
        state->parts->core_kind = state->core_kinds - 1;
    return status;
}

static ergon_status_t open_on_cpus(struct opening *opening, const struct erg_perf_code *code,
                                   struct erg_error *error)
{
    const struct erg_set_options *options = opening->batch->options;
    int only = code->cpu < 0 && options->target == ERG_TARGET_CPU ? options->id : code->cpu;
    ergon_status_t status = ERGON_OK;
    char cpus[ERG_CPU_LIST_MAX];

    if (options->target == ERG_TARGET_CPU && options->id < 0)
        return erg_fail(error, ERGON_INVALID, "there is no CPU %d", options->id);
    /* The kernel moves an uncore event to the CPU that serves the same box. */
    if (only >= 0 && code->pmu.role != ERG_PMU_CORE)
        return open_on(opening, code, -1, only, error);
    erg_pmu_cpus(&code->pmu, cpus);
    for (int cpu = -1; status == ERGON_OK && (cpu = erg_range_list_next(cpus, cpu)) >= 0;) {
        if (only < 0 || cpu == only)
            status = open_on(opening, code, -1, cpu, error);
    }
    return status;
}

static ergon_status_t open_on_threads(struct opening *opening, struct erg_perf_code *code,
                                      struct erg_error *error)
{
    struct erg_perf_counter *state = opening->counter->state;

    code->attr.inherit = 1;
    if (!opening->batch->options->inherit && kernel_has_inherit_thread())
        set_inherit_thread(&code->attr);
    else if (!opening->batch->options->inherit)
        state->caveat = "it includes child processes, which Linux before 5.13 cannot leave out";
    for (size_t i = 0; i < opening->threads.count; i++) {
        ergon_status_t status = open_on(opening, code, opening->threads.ids[i], code->cpu, error);

        if (status != ERGON_OK && errno != ESRCH)
            return status;
    }
    return ERGON_OK;
}

/* Whether getrusage covers just the target. */
static bool is_own(const struct erg_set_options *options)
{
    return !options->inherit &&
           (options->target == ERG_TARGET_SELF ||
            (options->target == ERG_TARGET_PROCESS && options->id == getpid()));
}

static ergon_status_t open_code(const struct erg_perf_code *named, void *context,
                                struct erg_error *error)
{
    struct opening *opening = context;
    const struct erg_set_options *options = opening->batch->options;
    struct erg_perf_counter *state = opening->counter->state;
    struct erg_perf_code code = *named;

    /* These count in every domain at once, and refuse to leave one out. */
    if (code.pmu.role == ERG_PMU_OTHER && !code.has_own_domains)
        code.attr.exclude_user = code.attr.exclude_kernel = code.attr.exclude_hv = 0;
    code.attr.sample_period = opening->counter->period;
    state->scale = code.scale;
    state->is_disowned |=
        code.attr.type >= PERF_TYPE_RAW && erg_pmu_disowns(&code.pmu, code.attr.config);
    if (code.pmu.role == ERG_PMU_UNCORE || options->target == ERG_TARGET_CPU ||
        options->target == ERG_TARGET_NODE)
        return open_on_cpus(opening, &code, error);
    if (code.pmu.role == ERG_PMU_CORE && state->core_kinds++ == ERG_MOST_CORE_KINDS)
        return erg_fail(error, ERGON_INVALID, "it is defined more than %d times",
                        ERG_MOST_CORE_KINDS);
    state->is_confined = code.is_for_one_core_kind || code.cpu >= 0;
    code.attr.inherit = options->inherit;
    code.attr.enable_on_exec = options->start_on_exec;
    state->by_rusage = opening->counter->event.is_in_process && is_own(options);
    if (state->by_rusage)
        return ERGON_OK;
    if (options->target == ERG_TARGET_PROCESS)
        return open_on_threads(opening, &code, error);
    if (options->target == ERG_TARGET_THREAD && options->id <= 0)
        return erg_perf_explain(ESRCH, &code, options->id, -1, error);
    return open_on(opening, &code, options->target == ERG_TARGET_SELF ? 0 : options->id, code.cpu,
                   error);
}

static ergon_status_t open_codes(struct opening *opening, struct erg_error *error)
{
    const struct erg_set_options *options = opening->batch->options;
    const struct erg_perf_counter *state = opening->counter->state;
    struct erg_event unused = {0};
    ergon_status_t status =
        erg_perf_encode(&(struct erg_perf_request){.name = opening->counter->event.name,
                                                   .domains = options->domains,
                                                   .event = &unused,
                                                   .visit = open_code,
                                                   .context = opening,
                                                   .error = error});

    if (status != ERGON_OK || state->parts || state->by_rusage)
        return status;
    if (options->target == ERG_TARGET_PROCESS && unused.scope == ERG_SCOPE_THREAD)
        return erg_fail(error, ERGON_INVALID, "there is no process %d", options->id);
    return erg_fail(error, ERGON_UNAVAILABLE, "its PMU serves no CPU that was asked for");
}

static size_t place_among(const struct threads *threads, int id)
{
    size_t low = 0, high = threads->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (threads->ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert_thread(const char *name, void *context)
{
    struct threads *threads = context;
    int id = (int)strtol(name, NULL, 10);
    size_t at = place_among(threads, id);

    if (at < threads->count && threads->ids[at] == id)
        return true;
    memmove(&threads->ids[at + 1], &threads->ids[at], (threads->count - at) * sizeof id);
    threads->ids[at] = id;
    return ++threads->count < MOST_THREADS;
}

/* Adds the process's present threads, and returns whether any was new. */
static bool find_new_threads(struct threads *threads, int pid)
{
    size_t before = threads->count;
    char folder[64];

    erg_format(folder, sizeof folder, "/proc/%d/task", pid);
    if (before < MOST_THREADS)
        erg_list_folder(folder, insert_thread, threads);
    return threads->count > before;
}

/* A thread born meanwhile may or may not have inherited the event, so then start again. */
static ergon_status_t open_on_process(struct opening *opening, struct erg_error *error)
{
    struct erg_perf_counter *state = opening->counter->state;
    int pid = opening->batch->options->id;

    for (int attempt = 1;; attempt++) {
        opening->threads.count = 0;
        find_new_threads(&opening->threads, pid);
        ergon_status_t status = open_codes(opening, error);
        if (status != ERGON_OK || !find_new_threads(&opening->threads, pid))
            return status;
        if (attempt == ATTEMPTS) {
            state->caveat = "threads were starting while it was attached, and some may be missing";
            return ERGON_OK;
        }
        erg_perf_close_parts(opening->batch, opening->counter);
    }
}

ergon_status_t erg_perf_add(struct erg_batch *batch, struct erg_counter *counter,
                            struct erg_error *error)
{
    struct opening opening = {.batch = batch, .counter = counter};
    ergon_status_t status;

    if (batch->options->target != ERG_TARGET_PROCESS || counter->event.scope == ERG_SCOPE_NODE)
        status = open_codes(&opening, error);
    else if ((opening.threads.ids = erg_pages_alloc(MOST_THREADS * sizeof(int))))
        status = open_on_process(&opening, error);
    else
        status = erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    erg_pages_free(opening.threads.ids, MOST_THREADS * sizeof(int));
    if (status != ERGON_OK)
        erg_perf_close_parts(batch, counter);
    return status;
}
