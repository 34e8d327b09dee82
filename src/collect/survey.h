/*
 * Describing the node's hardware for its file. A child process does it, so that the collector
 * neither waits for hwloc nor shares its fate.
 */
#ifndef ERG_COLLECT_SURVEY_H
#define ERG_COLLECT_SURVEY_H

#include <sys/types.h>

#include "store/model.h"

struct erg_survey {
    pid_t child; /* 0 unless it is at work */
    int pipe;
    struct erg_array text; /* what it has written so far */
};

/* Does nothing if the node is described already. Call it before anything else is open. */
void erg_survey_start(struct erg_survey *survey, const struct erg_node *node);

/* Puts what is known by now into the node. The last call waits for the CPUs, but not for devices.
 */
void erg_survey_report(struct erg_survey *survey, struct erg_node *node, bool is_last);

#endif
