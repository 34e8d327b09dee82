/* The formulas of a run's ratios and rates go into its result, so that it reads the same anywhere.
 */
#ifndef ERG_COLLECT_FIGURE_ROWS_H
#define ERG_COLLECT_FIGURE_ROWS_H

#include "store/model.h"

/* Replaces the figures in rows by those of a list of events. */
void erg_store_figures(const char *events, struct erg_rows *rows);

#endif
