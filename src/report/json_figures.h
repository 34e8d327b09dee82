/* Ratios and rates in the JSON report. */
#ifndef ERG_REPORT_JSON_FIGURES_H
#define ERG_REPORT_JSON_FIGURES_H

#include <jansson.h>

#include "analysis/figures.h"

void erg_json_set_figures(json_t *object, const struct erg_figures *figures,
                          struct erg_counts counts);

#endif
