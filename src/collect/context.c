#include "collect/context.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpu_list.h"

static void set_cpus(const struct erg_binding *binding, struct erg_process *row)
{
    enum {
        CPUS = 8 * sizeof binding->cpus
    };
    char text[5 * CPUS];
    struct erg_list_writer list = erg_list_start(text, sizeof text);

    for (int cpu = 0; cpu < CPUS; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof binding->cpus, binding->cpus))
            erg_list_add(&list, cpu);
    }
    erg_text_set(&row->cpus, text);
}

static void add_variables(struct erg_view *view, struct erg_rows *rows)
{
    const char *stored = view->header->variables;
    char *lines = erg_heap_format("%s", stored ? erg_view_text(view, stored) : "");

    for (char *rest = lines, *value; (value = strsep(&rest, "\n"));) {
        const char *name = strsep(&value, "=");

        if (value)
            erg_rows_note(rows, ERG_A_SETTING, name, "%s", value);
    }
    free(lines);
}

void erg_add_context(const struct erg_member *member, struct erg_process *row)
{
    struct erg_image *launch = erg_member_launch(member), *last = erg_member_last_image(member);
    struct erg_image *newest = last ? last : launch;

    if (!newest)
        return;
    struct erg_binding binding = newest->view.header->binding;
    /* It has become a program without a segment, and may have changed its variables on the way. */
    bool went_outside = newest->view.header->life == ERG_LIFE_EXECED;

    if (went_outside && launch && launch->view.header->life == ERG_LIFE_EXITED)
        erg_binding_update(&binding, &launch->view.header->binding);
    set_cpus(&binding, row);
    if (!went_outside && (row->is_root || binding.threads > 1 || erg_process_has_recorded(row)))
        add_variables(&newest->view, &row->rows);
}
