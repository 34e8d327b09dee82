#include "collect/counting.h"

#include <stdlib.h>

#include "collect/own_io.h"
#include "collect/tally.h"

static const struct erg_selected *counted_outside, *counted_inside;

void erg_counting_select(const struct erg_selected *outside, const struct erg_selected *inside)
{
    counted_outside = outside;
    counted_inside = inside;
}

void erg_counting_start(struct erg_member *member, bool from_exec)
{
    if (!member->tally && counted_outside && !member->predates_collector && !member->is_foreign)
        member->tally =
            erg_tally_open(counted_outside, (struct erg_set_options){.target = ERG_TARGET_PROCESS,
                                                                     .id = member->pid,
                                                                     .start_on_exec = from_exec});
}

void erg_counting_read(struct erg_member *member)
{
    if (member->tally)
        erg_tally_read(member->tally);
    erg_own_io_note(member);
}

static const struct erg_event_row *find_total(const struct erg_process *row, const char *name)
{
    ERG_ROWS_EACH (struct erg_event_row, event, &row->rows, ERG_EVENTS) {
        if (event->region == ERG_NONE && erg_is(event->name, name))
            return event;
    }
    return NULL;
}

/* The counters went with the collector that held them, which leaves its last snapshot. */
static void keep_earlier_counts(const struct erg_process *earlier, struct erg_process *row)
{
    for (const struct erg_selected *item = counted_outside; item; item = item->next) {
        const struct erg_event_row *total = earlier ? find_total(earlier, item->name) : NULL;

        if (!total) {
            erg_rows_note(&row->rows, ERG_A_GAP, item->name,
                          "no collector was there to count it for some processes");
            continue;
        }
        struct erg_event_row kept = *total;
        kept.quality = ERG_IS_ESTIMATED;
        erg_rows_add(&row->rows, ERG_EVENTS, &kept);
        erg_rows_note(&row->rows, ERG_A_WARNING, item->name,
                      "%s holds only what was counted before the collector was killed", item->name);
    }
}

void erg_counting_report(struct erg_member *member, struct erg_process *row)
{
    if (member->tally) {
        erg_tally_read(member->tally);
        erg_own_io_note(member);
        /* A process that exits asks for a reading as its last act. */
        erg_tally_report(member->tally, erg_is(row->ending, ERG_END_EXITED), &row->rows);
        erg_own_io_correct(member, row);
    } else {
        keep_earlier_counts(member->row, row);
    }
    /* A script's helper may well be killed, or static, without anything being lost. */
    const char *kind = erg_process_has_recorded(row) ? ERG_A_GAP : ERG_AN_ABSENCE;

    for (const struct erg_selected *item = counted_inside; item; item = item->next) {
        if (!member->is_alive && !erg_is(row->ending, ERG_END_EXITED) &&
            !find_total(row, item->name))
            erg_rows_note(&row->rows, kind, item->name,
                          "only the process can read it, and it ended before it did");
        else if (!member->is_alive && !row->is_inside)
            erg_rows_note(&row->rows, kind, item->name,
                          "only the process can read it, and it did not load Ergon");
    }
}

void erg_counting_close(struct erg_member *member)
{
    erg_tally_close(member->tally);
    member->tally = NULL;
    free(member->own_io);
    member->own_io = NULL;
}
