/* Turning the segments of one process into its row. */
#ifndef ERG_COLLECT_PROCESS_ROW_H
#define ERG_COLLECT_PROCESS_ROW_H

#include "collect/member.h"

struct erg_process *erg_process_row(struct erg_member *member);

#endif
