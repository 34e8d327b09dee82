#include "collect/figure_rows.h"

#include <stdlib.h>

#include "counters/metrics/metrics.h"
#include "counters/selection.h"

enum {
    LONGEST_FORMULA = ERG_FORMULA_MAX_STEPS * (ERG_FORMULA_MAX_NAME + 8)
};

void erg_store_figures(const char *events, struct erg_rows *rows)
{
    char *text = erg_heap_zeroed(LONGEST_FORMULA, 1);
    struct erg_arena arena = {0};
    struct erg_selected *item;

    erg_rows_clear(rows, ERG_FIGURES);
    /* Whatever is wrong with the list is noted when its events are selected. */
    erg_selection_figures(events, &arena, &item, NULL);
    for (; item; item = item->next) {
        const struct erg_metric *metric;
        struct erg_event event;

        if (erg_metric_find(item->name, &metric, NULL) == ERGON_OK &&
            erg_event_resolve(item->name, &event, NULL) == ERGON_OK &&
            erg_formula_print(metric->over_counts, text, LONGEST_FORMULA))
            erg_rows_add(rows, ERG_FIGURES,
                         &(struct erg_figure_row){.name = item->name,
                                                  .unit = metric->unit,
                                                  .formula = text,
                                                  .is_of_node = event.scope == ERG_SCOPE_NODE});
    }
    erg_arena_free(&arena);
    free(text);
}
