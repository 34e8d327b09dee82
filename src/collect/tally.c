#include "collect/tally.h"

#include <math.h>
#include <stdlib.h>

struct erg_tally *erg_tally_open(const struct erg_selected *names, struct erg_set_options options)
{
    struct erg_tally *tally = erg_heap_zeroed(1, sizeof *tally);

    options.multiplex = options.keep_failed = options.caller_polls = true;
    tally->set = erg_must(erg_set_create(&options));
    for (; names; names = names->next)
        erg_set_add(tally->set, names->name, NULL);
    tally->count = erg_set_size(tally->set);
    tally->latest = erg_heap_zeroed(2 * tally->count, sizeof *tally->latest);
    tally->good = tally->latest + tally->count;
    erg_set_start(tally->set, &tally->failure);
    for (unsigned i = 0; i < 2 * tally->count; i++)
        tally->latest[i] =
            (struct erg_reading){.quality = ERG_UNAVAILABLE, .cause = tally->failure.text};
    return tally;
}

void erg_tally_close(struct erg_tally *tally)
{
    if (!tally)
        return;
    erg_set_destroy(tally->set);
    free(tally->latest);
    free(tally);
}

void erg_tally_read(struct erg_tally *tally)
{
    if (erg_set_read(tally->set, tally->latest) != ERGON_OK)
        return;
    for (unsigned i = 0; i < tally->count; i++) {
        if (tally->latest[i].quality != ERG_UNAVAILABLE)
            tally->good[i] = tally->latest[i];
    }
}

void erg_tally_report(const struct erg_tally *tally, bool last_good_is_final, struct erg_rows *rows)
{
    for (unsigned i = 0; i < tally->count; i++) {
        const struct erg_event *event = erg_set_event(tally->set, i);
        const struct erg_reading *good = &tally->good[i], *latest = &tally->latest[i];
        bool is_stale = latest->quality == ERG_UNAVAILABLE && !last_good_is_final;

        if (good->quality == ERG_UNAVAILABLE) {
            erg_rows_note(rows, ERG_A_GAP, event->name, "%s", latest->cause);
            continue;
        }
        if (is_stale)
            erg_rows_note(rows, ERG_A_WARNING, event->name,
                          "%s holds only its last good reading: %s", event->name, latest->cause);
        else if (latest->quality == ERG_ESTIMATED && latest->cause)
            erg_rows_note(rows, ERG_A_WARNING, event->name, "%s is an estimate: %s", event->name,
                          latest->cause);
        erg_rows_add_event(rows, good->is_real,
                           &(struct erg_event_row){
                               .region = ERG_NONE,
                               .name = event->name,
                               .unit = event->unit,
                               .quality = good->quality == ERG_MEASURED && !is_stale
                                              ? ERG_IS_MEASURED
                                              : ERG_IS_ESTIMATED,
                               .is_level = event->is_level,
                               .integer = good->is_real ? 0 : good->value.integer,
                               .real = good->is_real ? good->value.real : NAN,
                           });
    }
}
