/* A running event set that remembers each event's last good reading. */
#ifndef ERG_COLLECT_TALLY_H
#define ERG_COLLECT_TALLY_H

#include "counters/event_set.h"
#include "counters/selection.h"
#include "store/model.h"

struct erg_tally {
    struct erg_set *set;
    unsigned count;
    struct erg_reading *latest; /* of the last erg_tally_read */
    struct erg_reading *good;   /* unavailable until there has been one */
    struct erg_error failure;   /* why the set does not run */
};

struct erg_tally *erg_tally_open(const struct erg_selected *names, struct erg_set_options options);
void erg_tally_close(struct erg_tally *tally);

void erg_tally_read(struct erg_tally *tally);

/*
 * A row for each event that has a value, and a note for each that has none. If the latest reading
 * failed, the last good one counts as an estimate, unless the caller knows that it was the last.
 */
void erg_tally_report(const struct erg_tally *tally, bool last_good_is_final,
                      struct erg_rows *rows);

#endif
