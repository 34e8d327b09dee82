/*
 * The selected events of each process, counted from outside: so they cover static programs and
 * every thread, and survive a kill.
 */
#ifndef ERG_COLLECT_COUNTING_H
#define ERG_COLLECT_COUNTING_H

#include "collect/member.h"
#include "counters/selection.h"

/* The names must outlive all members. */
void erg_counting_select(const struct erg_selected *outside, const struct erg_selected *inside);

/* Does nothing if counting has started. */
void erg_counting_start(struct erg_member *member, bool from_exec);
void erg_counting_read(struct erg_member *member);

/* Adds the counts to the member's next row. */
void erg_counting_report(struct erg_member *member, struct erg_process *row);

void erg_counting_close(struct erg_member *member);

#endif
