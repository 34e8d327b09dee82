/*
 * The kernel's I/O figures for a process include what Ergon read inside it, and all that its reaped
 * children did. Both are taken off here, so that the processes of a run add up.
 */
#ifndef ERG_COLLECT_OWN_IO_H
#define ERG_COLLECT_OWN_IO_H

#include "collect/member.h"

/* After the member's tally is opened, and after each reading of it. */
void erg_own_io_note(struct erg_member *member);

/* For a member that has ended, before its parent's next row is made. */
void erg_own_io_hand_up(struct erg_members *members, struct erg_member *member);

/* Corrects the counts that the tally has put into the row. */
void erg_own_io_correct(const struct erg_member *member, struct erg_process *row);

#endif
