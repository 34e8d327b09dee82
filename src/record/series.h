/* The series that libraries record, copied into the segment element by element. */
#ifndef ERG_RECORD_SERIES_H
#define ERG_RECORD_SERIES_H

#include "counters/event.h"

/* For each new segment. */
void erg_series_start(void);

/* From any thread. The event identifies the series, so it must not move. */
void erg_series_append(const struct erg_event *event, double value);

#endif
