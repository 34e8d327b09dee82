/* What each node is, where it is, and which ranks share it. */
#ifndef ERG_REPORT_NODES_H
#define ERG_REPORT_NODES_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/job.h"

/* Adds "hardware" and "ranks" to a node of the JSON report. */
void erg_json_set_node_facts(json_t *object, const struct erg_node *node);

/* What the text report keeps while the nodes go by. Start zeroed. */
struct erg_node_lines {
    struct erg_map kinds; /* remarks: a description, and the nodes that it fits */
    struct erg_map places;
};

void erg_node_lines_add(struct erg_node_lines *lines, const struct erg_node *node);
void erg_node_lines_put(FILE *out, const struct erg_node_lines *lines);
void erg_node_lines_free(struct erg_node_lines *lines);

#endif
