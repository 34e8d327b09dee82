#include "report/series.h"

#include <math.h>
#include <stdlib.h>

#include "report/cells.h"
#include "report/sections.h"

/* The key's text says which series of which process. */
struct summary {
    struct erg_key key;
    int64_t kept, count;
    double first, last, min, max;
};

void erg_summarize_series(struct erg_map *summaries, const struct erg_process *process,
                          const struct erg_node *node)
{
    struct summary *summary = NULL;
    const char *name = NULL;
    char who[96];

    erg_process_label(who, sizeof who, process, node);
    ERG_ROWS_EACH (struct erg_series_row, row, &process->rows, ERG_SERIES) {
        if (!summary || !erg_is(row->name, name)) {
            char *title = erg_heap_format("%s, %s", row->name, who);

            summary = erg_map_get(summaries, process->pid, title, sizeof *summary, NULL);
            name = row->name;
            free(title);
        }
        if (summary->kept++ == 0)
            summary->first = summary->min = summary->max = row->value;
        summary->last = row->value;
        summary->min = fmin(summary->min, row->value);
        summary->max = fmax(summary->max, row->value);
        summary->count = ERG_MAX(summary->kept, ERG_MIN(row->position, INT64_MAX - 1) + 1);
    }
}

void erg_put_series(FILE *out, const struct erg_map *summaries, size_t most)
{
    size_t shown = 0;

    if (summaries->items.count > 0)
        fputs("\nRecorded series; --format json has their values\n", out);
    ERG_MAP_EACH (const struct summary, link, *summaries) {
        const struct summary *summary = *link;

        if (shown++ == most)
            break;
        fputs("  ", out);
        erg_put_text(out, summary->key.text);
        fprintf(out, "\n    %s values: first %s, last %s", erg_cell_count(summary->count).text,
                erg_cell_number(summary->first).text, erg_cell_number(summary->last).text);
        if (summary->kept < summary->count)
            fprintf(out, "; thinned out to %s\n", erg_cell_count(summary->kept).text);
        else
            fprintf(out, ", min %s, max %s\n", erg_cell_number(summary->min).text,
                    erg_cell_number(summary->max).text);
    }
    erg_put_rest(out, summaries->items.count, most);
}
