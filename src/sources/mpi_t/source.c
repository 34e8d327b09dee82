/*
 * The MPI library's performance variables. They exist only between MPI_Init and MPI_Finalize: one
 * that is named earlier is pending, and afterwards each keeps its last value.
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "counters/source.h"
#include "sources/mpi_t/library.h"
#include "sources/mpi_t/mpi_t.h"

enum {
    ALL_ELEMENTS = -1
};

/* NAME, the sum of a variable's elements, or NAME:ELEMENT. All counters of a name share one. */
struct variable {
    struct variable *next;
    char name[ERG_EVENT_NAME_MAX];
    enum {
        PENDING,
        OPEN,
        FAILED
    } state;
    struct erg_error error; /* unless it is open */
    struct erg_event event;
    struct erg_pvar pvar;
    int64_t element;
    void *elements;
    union erg_number value;
};

static enum {
    WAITING,
    RUNNING,
    LISTING, /* in a process that is no MPI program */
    ENDED
} phase;
static pid_t owner;
static struct variable *variables;
static struct erg_arena arena;

/* It fails, rather than waits, in a signal handler that has interrupted its holder. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void update(struct variable *variable)
{
    const struct erg_pvar *pvar = &variable->pvar;
    union erg_number sum = {0};

    if (variable->state != OPEN || !pvar->handle)
        return;
    if (!erg_pvar_read(pvar, variable->elements)) {
        erg_error_set(&variable->error, ERGON_UNAVAILABLE, "the MPI library could not read it");
        variable->state = FAILED;
        return;
    }
    for (int i = 0; i < pvar->elements; i++) {
        if (variable->element != ALL_ELEMENTS && variable->element != i)
            continue;
        if (pvar->type == ERG_PVAR_DOUBLE)
            sum.real += ((double *)variable->elements)[i];
        else if (pvar->type == ERG_PVAR_64_BITS)
            sum.integer = (int64_t)(sum.integer + ((uint64_t *)variable->elements)[i]);
        else if (pvar->type == ERG_PVAR_INT)
            sum.integer += ((int *)variable->elements)[i];
        else
            sum.integer += ((unsigned *)variable->elements)[i];
    }
    /* A count of 32 bits may have wrapped since the last reading. */
    if (pvar->type == ERG_PVAR_UNSIGNED && !variable->event.is_level &&
        sum.integer < variable->value.integer)
        sum.integer = variable->value.integer + (uint32_t)(sum.integer - variable->value.integer);
    variable->value = sum;
}

static void keep_last_values(void)
{
    pthread_mutex_lock(&lock);
    for (struct variable *variable = variables; variable; variable = variable->next) {
        update(variable);
        if (variable->pvar.handle)
            erg_pvar_close(&variable->pvar);
    }
    phase = ENDED;
    pthread_mutex_unlock(&lock);
}

static ergon_status_t look_up(const char *name, struct variable *variable)
{
    struct erg_suggestion suggestion = {.typed = name};
    const char *colon = strrchr(name, ':');
    uint64_t element;
    bool has_element = colon && erg_parse_u64(colon + 1, &element);
    size_t length = has_element ? (size_t)(colon - name) : strlen(name);
    int count = erg_pvars_count();

    variable->element = has_element ? (int64_t)ERG_MIN(element, INT64_MAX) : ALL_ELEMENTS;
    for (int i = 0; i < count; i++) {
        if (!erg_pvar_describe(i, &variable->pvar, &variable->event))
            continue;
        if (strncmp(variable->event.name, name, length) == 0 && !variable->event.name[length])
            return ERGON_OK;
        erg_suggest_offer(&suggestion, variable->event.name);
    }
    if (!count)
        return erg_fail(&variable->error, ERGON_NOT_FOUND,
                        "this MPI library was built without performance variables");
    return erg_fail(&variable->error, ERGON_NOT_FOUND,
                    "this MPI library has no such performance variable%s",
                    erg_suggest_hint(&suggestion));
}

static ergon_status_t open_variable(struct variable *variable)
{
    ergon_status_t status = look_up(variable->name, variable);

    if (status == ERGON_OK)
        status = erg_pvar_open(&variable->pvar, variable->name, &variable->error);
    if (status != ERGON_OK)
        return status;
    if (variable->element >= variable->pvar.elements)
        return erg_fail(&variable->error, ERGON_UNAVAILABLE, "it has only %d elements",
                        variable->pvar.elements);
    variable->elements = erg_arena_alloc(&arena, variable->pvar.elements * sizeof(uint64_t));
    return variable->elements ? ERGON_OK
                              : erg_fail(&variable->error, ERGON_NO_MEMORY, "out of memory");
}

/* Starts the tool interface if MPI now runs, and opens what is pending. */
static void catch_up(void)
{
    struct erg_error error = {ERGON_UNAVAILABLE, "MPI has been finalized"};
    ergon_status_t status = phase == WAITING ? erg_pvars_start(keep_last_values, &error)
                            : phase == ENDED ? ERGON_UNAVAILABLE
                                             : ERGON_OK;

    if (status == ERGON_NOT_FOUND || phase == LISTING)
        return;
    if (phase == WAITING && status == ERGON_OK) {
        phase = RUNNING;
        ERG_STORE(owner, getpid());
    }
    for (struct variable *variable = variables; variable; variable = variable->next) {
        if (variable->state != PENDING)
            continue;
        variable->error = error;
        variable->state = status == ERGON_OK && open_variable(variable) == ERGON_OK ? OPEN : FAILED;
    }
}

/* A forked child has a copy of its parent's library, which it must leave alone. */
static bool enter(void)
{
    return (!ERG_LOAD(owner) || ERG_LOAD(owner) == getpid()) && pthread_mutex_lock(&lock) == 0;
}

static ergon_status_t refuse(struct erg_error *error)
{
    return erg_fail(error, ERGON_UNAVAILABLE, "MPI's variables cannot be read in a forked child");
}

void erg_mpi_t_started(void)
{
    if (!enter())
        return;
    if (variables)
        catch_up();
    pthread_mutex_unlock(&lock);
}

void erg_mpi_t_load_for_listing(void)
{
    if (phase == WAITING && erg_pvars_start_alone())
        phase = LISTING;
}

static bool describe(int index, struct erg_event *event, bool *is_last)
{
    struct erg_pvar pvar;

    *is_last = true;
    if (!enter())
        return false;
    if (index == 0)
        catch_up();
    *is_last = (phase != RUNNING && phase != LISTING) || index >= erg_pvars_count();
    bool exists = !*is_last && erg_pvar_describe(index, &pvar, event);
    if (exists)
        erg_copy(event->path, sizeof event->path, event->name);
    pthread_mutex_unlock(&lock);
    return exists && !pvar.is_of_other_object && pvar.type != ERG_PVAR_OTHER;
}

static bool list(erg_event_visitor *visit, void *context)
{
    struct erg_event event;
    bool is_last = false;

    for (int index = 0; !is_last; index++)
        if (describe(index, &event, &is_last) && !visit(&event, context))
            return false;
    return true;
}

static void adopt_description(struct erg_event *event, const struct erg_event *known)
{
    memcpy(event->description, known->description, sizeof event->description);
    memcpy(event->unit, known->unit, sizeof event->unit);
    event->is_real = known->is_real;
    event->is_level = known->is_level;
    event->is_pending = false;
}

static struct variable *variable_named(const char *name)
{
    struct variable *variable = variables;

    while (variable && strcmp(variable->name, name) != 0)
        variable = variable->next;
    if (!variable && (variable = erg_arena_alloc(&arena, sizeof *variable))) {
        erg_copy(variable->name, sizeof variable->name, name);
        variable->next = variables;
        variables = variable;
    }
    return variable;
}

static ergon_status_t find(const char *name, struct erg_event *event, struct erg_error *error)
{
    ergon_status_t status = ERGON_OK;
    struct variable found = {0};

    event->scope = ERG_SCOPE_PROCESS;
    event->is_in_process = event->is_pending = true;
    erg_copy(event->path, sizeof event->path, name);
    if (!enter())
        return refuse(error);
    catch_up();
    if ((phase == RUNNING || phase == LISTING) && (status = look_up(name, &found)) == ERGON_OK)
        adopt_description(event, &found.event);
    pthread_mutex_unlock(&lock);
    return status;
}

static ergon_status_t add(struct erg_batch *batch, struct erg_counter *counter,
                          struct erg_error *error)
{
    (void)batch;
    if (phase == LISTING)
        return erg_fail(error, ERGON_UNAVAILABLE, "only a running MPI program can open it");
    if (!enter())
        return refuse(error);
    struct variable *variable = variable_named(counter->event.path);
    catch_up();
    ergon_status_t status = !variable ? erg_fail(error, ERGON_NO_MEMORY, "out of memory")
                            : variable->state == FAILED ? erg_fail(error, variable->error.status,
                                                                   "%s", variable->error.text)
                                                        : ERGON_OK;
    pthread_mutex_unlock(&lock);
    *(struct variable **)counter->state = variable;
    return status;
}

static ergon_status_t start(struct erg_batch *batch, struct erg_error *error)
{
    (void)batch, (void)error;
    erg_mpi_t_started();
    return ERGON_OK;
}

static void read_batch(struct erg_batch *batch)
{
    bool is_locked = pthread_mutex_lock(&lock) == 0;

    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        struct variable *variable = *(struct variable **)counter->state;

        if (is_locked)
            update(variable);
        if (variable->state == OPEN && counter->event.is_pending)
            adopt_description(&counter->event, &variable->event);
        if (variable->state == OPEN)
            counter->sample.value = variable->value;
        else if (variable->state == FAILED)
            erg_counter_unavailable(counter, variable->error.text);
        else
            erg_counter_unavailable(counter, "no MPI_Init was seen in this process; without "
                                             "`ergon run`, start counting after MPI_Init");
    }
    if (is_locked)
        pthread_mutex_unlock(&lock);
}

const struct erg_source erg_source_mpi_t = {
    .name = "mpi_t",
    .description = "The MPI library's performance variables; 'ergon events mpi_t' lists them",
    .counter_size = sizeof(struct variable *),
    .list = list,
    .find = find,
    .add = add,
    .start = start,
    .read = read_batch,
};
