/* What belongs to the node as a whole: its energy and the selected node-wide events. */
#ifndef ERG_COLLECT_METERS_H
#define ERG_COLLECT_METERS_H

#include "collect/member.h"
#include "counters/selection.h"

struct erg_meters;

/* What the node's rows hold already, from an earlier collector of the run, is added to. */
struct erg_meters *erg_meters_open(const struct erg_selected *node_events, struct erg_node *node);

/* When, by erg_now_ns, they must be polled next. */
uint64_t erg_meters_due_ns(const struct erg_meters *meters);

/* Reads them all, and takes a sample for the time series if one is due. */
void erg_meters_poll(struct erg_meters *meters, struct erg_members *members);

/* Ends the time series with the last poll. */
void erg_meters_finish(struct erg_meters *meters);

/* Replaces the node's energy, events, series and their notes. */
void erg_meters_report(const struct erg_meters *meters, struct erg_node *node);

#endif
