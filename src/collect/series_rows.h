/* Turning the series that a process recorded into rows. */
#ifndef ERG_COLLECT_SERIES_ROWS_H
#define ERG_COLLECT_SERIES_ROWS_H

#include "segment/view.h"
#include "store/model.h"

/* Times count from the tick `started`. */
void erg_add_series_rows(struct erg_view *view, uint64_t started, double tick_s,
                         struct erg_rows *rows);

#endif
