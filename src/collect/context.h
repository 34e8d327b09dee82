/* A process's CPU binding and its variables, from its segments into its row. */
#ifndef ERG_COLLECT_CONTEXT_H
#define ERG_COLLECT_CONTEXT_H

#include "collect/member.h"

/* After the rest of the row is filled. */
void erg_add_context(const struct erg_member *member, struct erg_process *row);

#endif
