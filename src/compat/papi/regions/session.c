#include "compat/papi/regions/session.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "compat/papi/library.h"
#include "compat/papi/regions/columns.h"
#include "compat/papi/regions/folder.h"
#include "compat/papi/regions/json.h"
#include "compat/papi/threads.h"

bool erg_papi_clock_is_counter;

static struct session {
    pthread_mutex_t lock;
    pid_t pid; /* 0 before the first region */
    bool is_verbose;
    struct erg_anchor start;
    struct erg_papi_regions *first, *last;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

void erg_papi_session_forked(void)
{
    session = (struct session){.lock = PTHREAD_MUTEX_INITIALIZER};
    erg_papi_log_forked();
}

static bool set_up(void)
{
    if (!erg_papi_columns_choose())
        return false;
    erg_papi_log_use_folder(erg_papi_folder_prepare());
    erg_papi_clock_is_counter = erg_clock_counter_is_trusted();
    session.start = erg_anchor_by(erg_papi_clock_is_counter);
    session.pid = getpid();
    session.is_verbose = erg_papi_variable_is_on("PAPI_HL_VERBOSE");
    for (unsigned i = 0; session.is_verbose && i < erg_papi_columns.count; i++)
        erg_say("PAPI's regions count %s", erg_papi_columns.counted[i].name);
    return true;
}

struct erg_papi_regions *erg_papi_session_join(void)
{
    struct erg_papi_regions *regions = erg_papi_self ? erg_papi_self->regions : NULL;

    if (regions)
        return regions;
    erg_papi_init_implicitly();
    pthread_mutex_lock(&session.lock);
    if (erg_papi_self && (session.pid || set_up()) && (regions = calloc(1, sizeof *regions))) {
        regions->value_count = erg_papi_columns.count;
        erg_papi_log_init(&regions->log, regions->value_count);
        *(session.last ? &session.last->next : &session.first) = regions;
        erg_papi_self->regions = session.last = regions;
    }
    pthread_mutex_unlock(&session.lock);
    return regions;
}

static void write_json(FILE *file, void *seconds_per_tick)
{
    erg_papi_write_json(file, session.first, *(double *)seconds_per_tick);
}

/* A destructor runs after the program's own exit handlers, which may still end regions. */
__attribute__((destructor)) static void write_output(void)
{
    if (ERG_LOAD(session.pid) != getpid())
        return;
    if (erg_papi_self && erg_papi_self->regions)
        erg_papi_regions_end_open(erg_papi_self->regions);
    double seconds_per_tick =
        erg_papi_clock_is_counter
            ? erg_seconds_per_tick(session.start, erg_anchor_by(erg_papi_clock_is_counter))
            : 1e-9;
    pthread_mutex_lock(&session.lock);
    const char *path = erg_papi_folder_write(write_json, &seconds_per_tick);
    if (path && session.is_verbose)
        erg_say("PAPI's regions are in %s", path);
    if (erg_papi_variable_is_on("PAPI_REPORT")) {
        write_json(stdout, &seconds_per_tick);
        fflush(stdout);
    }
    pthread_mutex_unlock(&session.lock);
}
