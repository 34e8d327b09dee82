/* The power meters of HPE Cray nodes, in /sys/cray/pm_counters: whole joules and watts, at 10 Hz.
 */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "sources/files/glob.h"
#include "sources/files/live_file.h"
#include "sources/files/table.h"
#include "sources/files/values.h"

#define FOLDER "/sys/cray/pm_counters"

static const struct quantity {
    const char *suffix, *unit, *what;
} quantities[] = {
    {"energy", "J", "Energy used by"},
    {"power", "W", "Power drawn by"},
    {"power_cap", "W", "Power limit (0 for none) of"},
    {"temp", "degrees C", "Temperature of"},
};

/* What a file measures, from the start of its name: "", "cpu_", "memory_", "accel2_". */
static struct erg_energy_offer part_of(const char *file)
{
    const char *digits = strpbrk(file, "0123456789");
    int number = digits ? (int)strtol(digits, NULL, 10) : -1;
    struct erg_energy_offer part = {
        .kind = ERG_ENERGY_PART, .package = -1, .instance = -1, .scale = 1};

    if (strcmp(file, "energy") == 0)
        part.kind = ERG_ENERGY_NODE;
    else if (erg_starts_with(file, "cpu"))
        part.kind = ERG_ENERGY_PACKAGE;
    else if (erg_starts_with(file, "memory"))
        part.kind = ERG_ENERGY_DRAM;
    else if (erg_starts_with(file, "accel"))
        part.kind = ERG_ENERGY_GPU;
    *(part.kind == ERG_ENERGY_GPU ? &part.instance : &part.package) = number;
    return part;
}

static const char *name_part(char *name, size_t size, const char *file, const char *suffix)
{
    int length = (int)(strlen(file) - strlen(suffix)) - 1;

    return length > 0 ? erg_text_in(name, size, "%.*s", length, file) : "node";
}

static bool offer_file(const char *path, const char *const *names, void *context)
{
    for (const struct quantity *known = quantities; known < quantities + ERG_COUNT(quantities);
         known++) {
        char part[64];

        if (!erg_ends_with(names[0], known->suffix))
            continue;
        struct erg_value value = {
            .path = path,
            .unit = known->unit,
            .description = ERG_TEXT("%s the %s", known->what,
                                    name_part(part, sizeof part, names[0], known->suffix)),
            .is_level = known != quantities};
        if (!value.is_level)
            erg_value_rule_for_energy(&value.rule, part_of(names[0]).kind, 1);
        return erg_value_offer(context, names[0], &value);
    }
    return true;
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(FOLDER "/*", offer_file, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(FOLDER "/*", "this is not an HPE Cray compute node: it has no " FOLDER,
                            error);
}

struct state {
    struct erg_values values;
    bool is_open, has_restarted;
    struct erg_live_file freshness; /* counts the controller's updates */
    struct erg_live_file startup;   /* changes when it restarts, and its counters with it */
    uint64_t started, checked_ns;
};

/* 0 if there is none. */
static uint64_t number_in(struct erg_live_file *file)
{
    char text[64];
    uint64_t number = 0;

    if (file->fd >= 0 && erg_live_file_read_text(file, text, sizeof text) > 0 && strchr(text, '\n'))
        erg_table_number(text, false, &number);
    return number;
}

static ergon_status_t start(struct erg_batch *batch, struct erg_error *error)
{
    struct state *state = batch->state;

    if (!state->is_open) {
        erg_live_file_open(&state->freshness, batch, FOLDER "/freshness");
        erg_live_file_open(&state->startup, batch, FOLDER "/startup");
        state->is_open = true;
    }
    state->started = number_in(&state->startup);
    state->has_restarted = false;
    return erg_values_start(batch, error);
}

/* Once per tick of the coarse clock: the controller is slower still. */
static void watch_for_restart(struct state *state)
{
    uint64_t now_ns = erg_clock_ns(CLOCK_MONOTONIC_COARSE);

    if (now_ns == state->checked_ns && !state->startup.is_ordinary)
        return;
    uint64_t started = number_in(&state->startup);
    state->has_restarted |= started && state->started && started != state->started;
    state->checked_ns = now_ns;
}

/* Several values belong together only if no update came between them. */
static void read_together(struct erg_batch *batch, struct state *state)
{
    uint64_t after = number_in(&state->freshness), before;
    int attempts = 3;

    do {
        before = after;
        for (struct erg_counter *counter = batch->counters; counter; counter = counter->next)
            counter->sample = (struct erg_sample){0};
        erg_values_read(batch);
        after = number_in(&state->freshness);
    } while (after != before && --attempts > 0);
}

static void read_batch(struct erg_batch *batch)
{
    struct state *state = batch->state;

    if (batch->counters && batch->counters->next)
        read_together(batch, state);
    else
        erg_values_read(batch);
    watch_for_restart(state);
    for (struct erg_counter *counter = batch->counters; state->has_restarted && counter;
         counter = counter->next) {
        if (!counter->event.is_level)
            erg_counter_unavailable(
                counter, "the node's power controller restarted, which reset its counters");
    }
}

static void close_batch(struct erg_batch *batch)
{
    struct state *state = batch->state;

    erg_values_close(batch);
    if (state->is_open) {
        erg_live_file_close(&state->freshness);
        erg_live_file_close(&state->startup);
    }
    state->is_open = false;
}

const struct erg_source erg_source_cray = {
    .name = "cray_pm",
    .alias = "pm_counters",
    .description = "Energy, power and temperature of an HPE Cray node and its parts",
    .batch_size = sizeof(struct state),
    .closes_after_fork = true,
    .probe = probe,
    .list = list,
    .add = erg_values_add,
    .start = start,
    .read = read_batch,
    .close = close_batch,
};

static bool offer_energy(const char *path, const char *const *names, void *context)
{
    struct erg_energy_offer offer = part_of(names[0]);
    char name[64];

    offer.name = name_part(name, sizeof name, names[0], "energy");
    return erg_value_offer_energy(context, offer, (struct erg_value){.path = path});
}

static bool list_energy(struct erg_energy_tap *tap)
{
    return erg_sys_glob(FOLDER "/energy*", offer_energy, tap) &&
           erg_sys_glob(FOLDER "/*_energy", offer_energy, tap);
}

const struct erg_energy_route erg_energy_by_cray = {
    .name = "cray_pm", .source = &erg_source_cray, .list = list_energy};
