#include "counters/energy.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "counters/energy_route.h"

enum {
    COUNTER_POLL_MS = 1000,
    POWER_POLL_MS = 100,
    POWER_GAP_S = 10 /* such gaps may make up a twentieth of the time */
};

/* An event that gives a domain. */
struct channel {
    struct channel *next;
    struct erg_counter counter;
    struct erg_energy_domain offered;
    int instance;
    double scale;
    bool is_open, is_lost; /* lost: its joules have a hole that later readings cannot fill */
    bool has_origin;
    double last;                    /* joules at the origin, or watts at the last reading */
    uint64_t last_ns;               /* of that reading */
    double seconds, unread_seconds; /* for which power was integrated, and the gaps among them */
    struct erg_error why;
};

/*
 * An open route. It drives its source's batch itself: the events come resolved, where a set would
 * search for each by name.
 */
struct erg_energy_tap {
    struct erg_energy_tap *next;
    const struct erg_energy_route *route;
    struct erg_batch batch;
    struct channel *channels, **end;
    bool is_started, lacks_memory;
};

struct erg_energy_meter {
    struct erg_arena arena;
    struct erg_energy_tap *taps;
    size_t count;
    struct erg_energy_domain *domains;
    struct erg_energy_member *members;
    unsigned poll_ms;
    bool has_total;
    struct erg_error absence; /* why no domains cover the node's CPUs */
    struct erg_error denial;  /* of a better route than the open one, if its status is set */
};

enum reach {
    NOTHING_READABLE,
    SOMETHING,
    WHOLE_NODE
};

static const struct erg_set_options node_options = {.target = ERG_TARGET_NODE,
                                                    .caller_polls = true};

bool erg_energy_offer(struct erg_energy_tap *tap, const struct erg_energy_offer *offer)
{
    const struct erg_source *source = tap->route->source;
    struct channel *channel = erg_arena_alloc(tap->batch.arena, sizeof *channel);
    void *state = erg_arena_alloc(tap->batch.arena, source->counter_size);

    tap->lacks_memory = !channel || !state;
    if (!channel || !state)
        return false;
    channel->counter =
        (struct erg_counter){.event = *offer->event, .state = state, .batch = &tap->batch};
    channel->offered = (struct erg_energy_domain){
        .source = tap->route->name, .kind = offer->kind, .package = offer->package};
    erg_copy(channel->offered.name, sizeof channel->offered.name, offer->name);
    channel->instance = offer->instance;
    channel->scale = offer->scale;
    channel->why.status = source->add(&tap->batch, &channel->counter, &channel->why);
    channel->is_open = channel->why.status == ERGON_OK;
    if (channel->is_open) {
        struct erg_counter **last = &tap->batch.counters;

        while (*last)
            last = &(*last)->next;
        *last = &channel->counter;
    }
    *tap->end = channel;
    tap->end = &channel->next;
    return true;
}

static void close_tap(struct erg_energy_tap *tap)
{
    const struct erg_source *source = tap ? tap->route->source : NULL;

    if (source && tap->is_started && source->stop)
        source->stop(&tap->batch);
    if (source && tap->channels && source->close)
        source->close(&tap->batch);
}

static void start_tap(struct erg_energy_tap *tap)
{
    const struct erg_source *source = tap->route->source;
    struct erg_error error;

    if (!tap->batch.counters)
        return;
    tap->is_started = !source->start || source->start(&tap->batch, &error) == ERGON_OK;
    for (struct channel *channel = tap->channels; channel; channel = channel->next) {
        if (channel->is_open && !tap->is_started) {
            channel->is_open = false;
            channel->why = error;
        }
    }
}

/* NULL without memory. */
static struct erg_energy_tap *open_tap(struct erg_arena *arena,
                                       const struct erg_energy_route *route)
{
    struct erg_energy_tap *tap = erg_arena_alloc(arena, sizeof *tap);
    void *state = erg_arena_alloc(arena, route->source->batch_size);

    if (!tap || !state)
        return NULL;
    *tap =
        (struct erg_energy_tap){.route = route,
                                .batch = {.state = state, .options = &node_options, .arena = arena},
                                .end = &tap->channels};
    route->list(tap);
    if (tap->lacks_memory) {
        close_tap(tap);
        return NULL;
    }
    start_tap(tap);
    return tap;
}

static enum reach reach_of(const struct erg_energy_tap *tap)
{
    bool any_open = false, has_cpus = false, all_open = true;

    for (const struct channel *channel = tap->channels; channel; channel = channel->next) {
        enum erg_energy_kind kind = channel->offered.kind;

        any_open |= channel->is_open;
        has_cpus |= kind <= ERG_ENERGY_PACKAGE;
        all_open &= channel->is_open || kind == ERG_ENERGY_PART;
        if (channel->is_open && kind <= ERG_ENERGY_PLATFORM)
            return WHOLE_NODE;
    }
    if (!any_open)
        return NOTHING_READABLE;
    return has_cpus && all_open ? WHOLE_NODE : SOMETHING;
}

/* The first route that reaches the whole node, or else the first that comes closest. */
static bool open_taps(struct erg_energy_meter *meter)
{
    struct erg_energy_tap *node = NULL, **end = &meter->taps;
    bool has_memory = true;

    for (const struct erg_energy_route *const *route = erg_energy_routes; *route; route++) {
        if (!(*route)->is_for_accelerators && node && reach_of(node) == WHOLE_NODE)
            continue;
        struct erg_energy_tap *tap = open_tap(&meter->arena, *route);
        has_memory &= tap != NULL;
        if (!tap || !tap->channels)
            continue;
        if ((*route)->is_for_accelerators) {
            *end = tap;
            end = &tap->next;
        } else if (node && reach_of(tap) <= reach_of(node)) {
            close_tap(tap);
        } else {
            if (node && node->channels->why.status == ERGON_DENIED)
                meter->denial = node->channels->why;
            close_tap(node);
            node = tap;
        }
    }
    if (node) {
        node->next = meter->taps;
        meter->taps = node;
    }
    return has_memory;
}

static void name_uniquely(struct erg_energy_domain *domains, size_t index)
{
    char plain[sizeof domains->name - 8];
    unsigned copy = 1;

    erg_copy(plain, sizeof plain, domains[index].name);
    for (size_t other = 0; other < index;) {
        if (strcmp(domains[other++].name, domains[index].name) != 0)
            continue;
        erg_format(domains[index].name, sizeof domains->name, "%s#%u", plain, ++copy);
        other = 0;
    }
}

static bool lay_out_domains(struct erg_energy_meter *meter)
{
    size_t count = 0;

    for (const struct erg_energy_tap *tap = meter->taps; tap; tap = tap->next) {
        for (const struct channel *channel = tap->channels; channel; channel = channel->next)
            count++;
    }
    meter->domains = erg_arena_alloc(&meter->arena, count * sizeof *meter->domains);
    meter->members = erg_arena_alloc(&meter->arena, count * sizeof *meter->members);
    if (!meter->domains || !meter->members)
        return false;
    meter->poll_ms = COUNTER_POLL_MS;
    for (const struct erg_energy_tap *tap = meter->taps; tap; tap = tap->next) {
        if (tap->batch.poll_ms)
            meter->poll_ms = ERG_MIN(meter->poll_ms, tap->batch.poll_ms);
        for (const struct channel *channel = tap->channels; channel; channel = channel->next) {
            size_t index = meter->count++;

            meter->domains[index] = channel->offered;
            name_uniquely(meter->domains, index);
            meter->members[index] = (struct erg_energy_member){.domain = &meter->domains[index],
                                                               .instance = channel->instance};
            if (channel->is_open && channel->counter.event.is_level)
                meter->poll_ms = ERG_MIN(meter->poll_ms, POWER_POLL_MS);
        }
    }
    return true;
}

struct erg_energy_meter *erg_energy_open(void)
{
    struct erg_energy_meter *meter = erg_pages_alloc(sizeof *meter);

    if (!meter)
        return NULL;
    if (!open_taps(meter) || !lay_out_domains(meter)) {
        erg_energy_close(meter);
        return NULL;
    }
    erg_energy_poll(meter);
    if (!meter->has_total)
        erg_energy_explain_absence(&meter->absence);
    return meter;
}

void erg_energy_close(struct erg_energy_meter *meter)
{
    if (!meter)
        return;
    for (struct erg_energy_tap *tap = meter->taps; tap; tap = tap->next)
        close_tap(tap);
    erg_arena_free(&meter->arena);
    erg_pages_free(meter, sizeof *meter);
}

unsigned erg_energy_poll_ms(const struct erg_energy_meter *meter)
{
    return meter->poll_ms;
}

static void lose(struct channel *channel, const char *cause)
{
    channel->is_lost = true;
    erg_error_set(&channel->why, ERGON_UNAVAILABLE, "%s", cause);
}

/* The trapezoid since the last good reading. */
static void integrate(struct channel *channel, double watts, struct erg_energy_domain *domain)
{
    uint64_t now_ns = erg_now_ns();
    double seconds = channel->has_origin ? 1e-9 * (double)(now_ns - channel->last_ns) : 0;

    if (watts < 0 || watts > erg_energy_most_watts(ERG_ENERGY_NODE))
        lose(channel, "its power sensor gave an implausible reading");
    else
        domain->joules += 0.5 * (watts + channel->last) * seconds;
    channel->seconds += seconds;
    channel->unread_seconds += seconds > POWER_GAP_S ? seconds : 0;
    channel->last = watts;
    channel->last_ns = now_ns;
}

/* Returns why the domain is broken, or NULL. */
static const char *take_sample(struct channel *channel, struct erg_energy_domain *domain)
{
    const struct erg_counter *counter = &channel->counter;
    const struct erg_sample *sample = &counter->sample;

    if (!channel->is_open || channel->is_lost)
        return channel->why.text;
    if (sample->quality == ERG_UNAVAILABLE) {
        if (!channel->has_origin)
            lose(channel, sample->cause);
        return sample->cause;
    }
    double value = counter->event.is_real ? sample->value.real : (double)sample->value.integer;
    if (counter->event.is_level) {
        integrate(channel, value * channel->scale, domain);
    } else {
        if (!channel->has_origin)
            channel->last = value;
        domain->joules = ERG_MAX(domain->joules, (value - channel->last) * channel->scale);
    }
    channel->has_origin = true;
    if (20 * channel->unread_seconds > channel->seconds)
        return "its power sensor went unread for too much of the time to estimate the energy";
    return channel->is_lost ? channel->why.text : NULL;
}

static void update(struct channel *channel, struct erg_energy_domain *domain)
{
    bool is_power = channel->counter.event.is_level;
    const char *cause = take_sample(channel, domain);

    domain->is_broken = cause != NULL;
    if (!cause && domain->joules <= 0)
        cause = is_power ? "its power sensor never read above 0 W"
                         : "its counter never advanced: it is stuck, as in many virtual machines, "
                           "or the run was shorter than its update interval";
    domain->cause = cause ? cause : "";
    if (cause)
        domain->state = ERG_ENERGY_UNAVAILABLE;
    else if (is_power || channel->counter.sample.quality == ERG_ESTIMATED)
        domain->state = ERG_ENERGY_ESTIMATED;
    else
        domain->state = ERG_ENERGY_MEASURED;
}

void erg_energy_poll(struct erg_energy_meter *meter)
{
    struct erg_energy_domain *domain = meter->domains;

    for (struct erg_energy_tap *tap = meter->taps; tap; tap = tap->next) {
        for (struct erg_counter *counter = tap->batch.counters; counter; counter = counter->next)
            counter->sample = (struct erg_sample){0};
        if (tap->is_started)
            tap->route->source->read(&tap->batch);
        for (struct channel *channel = tap->channels; channel; channel = channel->next)
            update(channel, domain++);
    }
    meter->has_total = erg_energy_choose(meter->members, meter->count);
}

const struct erg_energy_domain *erg_energy_domains(const struct erg_energy_meter *meter,
                                                   size_t *count)
{
    *count = meter->count;
    return meter->domains;
}

/* The counted domain that best explains why there is no total, or NULL. */
static const struct erg_energy_domain *worst_domain(const struct erg_energy_meter *meter)
{
    const struct erg_energy_domain *worst = NULL;

    for (size_t i = 0; i < meter->count; i++) {
        const struct erg_energy_domain *domain = &meter->domains[i];

        if (domain->counted && domain->is_broken)
            return domain;
        if (domain->counted && !worst && domain->state == ERG_ENERGY_UNAVAILABLE)
            worst = domain;
    }
    return worst;
}

ergon_status_t erg_energy_total(const struct erg_energy_meter *meter, double *joules,
                                bool *estimated, struct erg_error *error)
{
    const struct erg_energy_domain *worst = worst_domain(meter);
    bool is_estimate = false;

    if (!meter->has_total)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s%s",
                        meter->count ? "only parts of this node are metered: " : "",
                        meter->absence.text);
    if (worst)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s: %s%s%s", worst->name, worst->cause,
                        meter->denial.status ? "; besides, " : "", meter->denial.text);
    *joules = 0;
    for (size_t i = 0; i < meter->count; i++) {
        if (meter->domains[i].counted) {
            *joules += meter->domains[i].joules;
            is_estimate |= meter->domains[i].state == ERG_ENERGY_ESTIMATED;
        }
    }
    if (estimated)
        *estimated = is_estimate;
    return ERGON_OK;
}
