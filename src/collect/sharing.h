/* Whether other jobs ran on the node, so that its energy is not this run's alone. */
#ifndef ERG_COLLECT_SHARING_H
#define ERG_COLLECT_SHARING_H

#include "store/model.h"

struct erg_sharing {
    uint64_t started_ns;
    double busy_s; /* CPU time of the whole node by then; NaN if unknown */
};

struct erg_sharing erg_sharing_start(void);
bool erg_node_is_shared(const struct erg_sharing *sharing, const struct erg_node *node);

#endif
