#include "collect/meters.h"

#include <math.h>
#include <stdlib.h>

#include "base/settings.h"
#include "collect/region_energy.h"
#include "collect/series.h"
#include "collect/sharing.h"
#include "collect/tally.h"
#include "counters/energy.h"

#define ENERGY "energy"

struct erg_meters {
    struct erg_energy_meter *energy;
    const struct erg_energy_domain *domains;
    size_t domain_count;
    double *joules_before; /* of each domain, at the last poll */
    struct erg_tally *tally;
    struct erg_series *series; /* one for each domain, then one for each event */
    struct erg_sharing sharing;

    uint64_t opened_ns, polled_ns, sampled_ns, sample_due_ns, interval_ns, poll_period_ns;
    double opened_at_s; /* since the node's start */

    struct erg_rows earlier;
    double earlier_joules, earlier_s;
    bool has_earlier, earlier_is_exact, earlier_was_finished;
};

static void take_earlier(struct erg_meters *meters, struct erg_node *node)
{
    static const enum erg_table tables[] = {ERG_ENERGIES, ERG_EVENTS, ERG_SERIES};

    meters->has_earlier = *node->energy_quality;
    meters->earlier_joules = meters->has_earlier ? node->energy_j : 0;
    meters->earlier_s = isnan(node->metered_s) ? 0 : node->metered_s;
    meters->earlier_was_finished = node->finished;
    meters->earlier_is_exact =
        !meters->has_earlier || (node->finished && erg_is(node->energy_quality, ERG_IS_MEASURED));
    for (size_t i = 0; i < ERG_COUNT(tables); i++) {
        meters->earlier.of[tables[i]] = node->rows.of[tables[i]];
        node->rows.of[tables[i]] = (struct erg_array){0};
    }
}

static void name_series(struct erg_meters *meters)
{
    struct erg_series *series = meters->series =
        erg_heap_zeroed(meters->domain_count + meters->tally->count, sizeof *series);

    for (size_t i = 0; i < meters->domain_count; i++)
        *series++ = (struct erg_series){
            .name = erg_heap_format(ENERGY ":%s", meters->domains[i].name), .unit = "J"};
    for (unsigned i = 0; i < meters->tally->count; i++) {
        const struct erg_event *event = erg_set_event(meters->tally->set, i);

        *series++ = (struct erg_series){.name = erg_heap_format("%s", event->name),
                                        .unit = event->unit,
                                        .is_level = event->is_level};
    }
}

struct erg_meters *erg_meters_open(const struct erg_selected *node_events, struct erg_node *node)
{
    struct erg_meters *meters = erg_heap_zeroed(1, sizeof *meters);

    take_earlier(meters, node);
    meters->energy = erg_must(erg_energy_open());
    meters->domains = erg_energy_domains(meters->energy, &meters->domain_count);
    meters->joules_before = erg_heap_zeroed(meters->domain_count, sizeof(double));
    meters->tally = erg_tally_open(node_events, (struct erg_set_options){0});
    meters->sharing = erg_sharing_start();
    name_series(meters);

    unsigned poll_ms = erg_energy_poll_ms(meters->energy),
             set_ms = erg_set_poll_ms(meters->tally->set);
    meters->poll_period_ns = (uint64_t)(set_ms ? ERG_MIN(set_ms, poll_ms) : poll_ms) * 1000000;
    meters->interval_ns = (uint64_t)(erg_setting_number(ERG_SETTING_INTERVAL) * 1e9);
    meters->opened_ns = meters->polled_ns = meters->sample_due_ns = erg_now_ns();
    meters->opened_at_s = ERG_MAX(1e-9 * (double)erg_clock_ns(CLOCK_REALTIME) - node->start_s, 0);
    return meters;
}

uint64_t erg_meters_due_ns(const struct erg_meters *meters)
{
    if (meters->domain_count + meters->tally->count == 0)
        return UINT64_MAX;
    return ERG_MIN(meters->polled_ns + meters->poll_period_ns, meters->sample_due_ns);
}

static double earlier_joules_of(const struct erg_meters *meters, const char *name)
{
    ERG_ROWS_EACH (struct erg_energy_row, row, &meters->earlier, ERG_ENERGIES) {
        if (erg_is(row->name, name))
            return row->joules;
    }
    return 0;
}

static const struct erg_event_row *earlier_count_of(const struct erg_meters *meters,
                                                    const char *name)
{
    ERG_ROWS_EACH (struct erg_event_row, row, &meters->earlier, ERG_EVENTS) {
        if (erg_is(row->name, name) && !row->is_level)
            return row;
    }
    return NULL;
}

static void take_sample(struct erg_meters *meters, uint64_t now)
{
    double time_s = meters->opened_at_s + 1e-9 * (double)(now - meters->opened_ns);
    struct erg_series *series = meters->series;

    for (size_t i = 0; i < meters->domain_count; i++) {
        const struct erg_energy_domain *domain = &meters->domains[i];

        erg_series_add(
            series++, time_s,
            domain->is_broken ? NAN : domain->joules + earlier_joules_of(meters, domain->name));
    }
    for (unsigned i = 0; i < meters->tally->count; i++, series++) {
        const struct erg_reading *reading = &meters->tally->latest[i];
        const struct erg_event_row *earlier = earlier_count_of(meters, series->name);
        double before = !earlier               ? 0
                        : isnan(earlier->real) ? (double)earlier->integer
                                               : earlier->real;

        erg_series_add(series, time_s,
                       reading->quality == ERG_UNAVAILABLE ? NAN
                                                           : before + erg_reading_real(reading));
    }
    meters->sampled_ns = now;
    /* Samples stay on their grid, and those that a stall has missed are skipped. */
    while (meters->sample_due_ns <= now)
        meters->sample_due_ns += meters->interval_ns;
}

/*
 * A node does not end as a process does, so an earlier reading never stands in for one that fails.
 * Nor is a 0 shown that its source doubts, such as that of an energy counter which has yet to move.
 */
static void read_events(struct erg_tally *tally)
{
    erg_tally_read(tally);
    for (unsigned i = 0; i < tally->count; i++) {
        tally->good[i] = tally->latest[i];
        if (tally->good[i].quality == ERG_ESTIMATED && erg_reading_real(&tally->good[i]) == 0)
            tally->good[i].quality = ERG_UNAVAILABLE;
    }
}

void erg_meters_poll(struct erg_meters *meters, struct erg_members *members)
{
    uint64_t now = erg_now_ns();

    erg_energy_poll(meters->energy);
    read_events(meters->tally);
    if (meters->domain_count > 0)
        erg_attribute_energy(members, meters->domains, meters->joules_before, meters->domain_count,
                             1e-9 * (double)(now - meters->polled_ns));
    for (size_t i = 0; i < meters->domain_count; i++)
        meters->joules_before[i] = meters->domains[i].joules;
    meters->polled_ns = now;
    if (now >= meters->sample_due_ns)
        take_sample(meters, now);
}

void erg_meters_finish(struct erg_meters *meters)
{
    if (meters->sampled_ns != meters->polled_ns)
        take_sample(meters, meters->polled_ns);
}

static void report_domains(const struct erg_meters *meters, struct erg_rows *rows)
{
    for (size_t i = 0; i < meters->domain_count; i++) {
        const struct erg_energy_domain *domain = &meters->domains[i];
        double joules = domain->joules + earlier_joules_of(meters, domain->name);
        bool is_known = domain->state != ERG_ENERGY_UNAVAILABLE && !isnan(joules);
        bool is_exact = domain->state == ERG_ENERGY_MEASURED && meters->earlier_is_exact;

        erg_rows_add(rows, ERG_ENERGIES,
                     &(struct erg_energy_row){
                         .name = domain->name,
                         .source = domain->source,
                         .kind = erg_energy_kind_name(domain->kind),
                         .quality = !is_known  ? ERG_IS_UNAVAILABLE
                                    : is_exact ? ERG_IS_MEASURED
                                               : ERG_IS_ESTIMATED,
                         .cause = domain->cause,
                         .counted = domain->counted,
                         .joules = is_known ? joules : NAN,
                     });
        /* One that broke on the way keeps its course until then. */
        if (is_known || meters->series[i].has_moved)
            erg_series_report(&meters->series[i], rows);
    }
}

static void report_series_of_total(const struct erg_meters *meters, struct erg_rows *rows)
{
    struct erg_series total = {.name = ENERGY, .unit = "J"};
    bool all_moved = true;

    for (size_t i = 0; i < meters->domain_count; i++) {
        if (meters->domains[i].counted) {
            erg_series_sum(&total, &meters->series[i]);
            all_moved &= meters->series[i].has_moved;
        }
    }
    if (all_moved)
        erg_series_report(&total, rows);
    free(total.points.items);
}

static void report_energy(const struct erg_meters *meters, struct erg_node *node)
{
    struct erg_error error;
    double joules = NAN;
    bool estimated = false;

    if (erg_energy_total(meters->energy, &joules, &estimated, &error) != ERGON_OK) {
        joules = NAN;
        erg_rows_note(&node->rows, ERG_A_GAP, ENERGY, "%s", error.text);
    } else if (isnan(meters->earlier_joules)) {
        erg_rows_note(&node->rows, ERG_A_GAP, ENERGY, "it was not measured for a part of the run");
    }
    node->energy_j = joules + meters->earlier_joules;
    erg_text_set(&node->energy_quality, isnan(node->energy_j) ? ERG_IS_UNAVAILABLE
                                        : estimated || !meters->earlier_is_exact ? ERG_IS_ESTIMATED
                                                                                 : ERG_IS_MEASURED);
    node->energy_shared |= !isnan(node->energy_j) && erg_node_is_shared(&meters->sharing, node);
    report_series_of_total(meters, &node->rows);
    report_domains(meters, &node->rows);
}

static void report_events(const struct erg_meters *meters, struct erg_rows *rows)
{
    erg_tally_report(meters->tally, false, rows);
    ERG_ARRAY_EACH (struct erg_event_row, row, rows->of[ERG_EVENTS]) {
        const struct erg_event_row *earlier = earlier_count_of(meters, row->name);

        if (!earlier)
            continue;
        row->integer += earlier->integer;
        row->real += earlier->real;
        if (!meters->earlier_was_finished || !erg_is(earlier->quality, ERG_IS_MEASURED))
            erg_text_set(&row->quality, ERG_IS_ESTIMATED);
    }
    for (unsigned i = 0; i < meters->tally->count; i++) {
        const struct erg_series *series = &meters->series[meters->domain_count + i];

        if (meters->tally->good[i].quality != ERG_UNAVAILABLE || series->has_moved)
            erg_series_report(series, rows);
    }
}

void erg_meters_report(const struct erg_meters *meters, struct erg_node *node)
{
    erg_rows_clear(&node->rows, ERG_ENERGIES);
    erg_rows_clear(&node->rows, ERG_EVENTS);
    erg_rows_clear(&node->rows, ERG_SERIES);
    ERG_ROWS_EACH (struct erg_series_row, row, &meters->earlier, ERG_SERIES)
        erg_rows_add(&node->rows, ERG_SERIES, row);
    node->metered_s = meters->earlier_s + 1e-9 * (double)(meters->polled_ns - meters->opened_ns);
    report_energy(meters, node);
    report_events(meters, &node->rows);
}
