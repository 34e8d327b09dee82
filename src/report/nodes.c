#include "report/nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/remarks.h"
#include "base/cpu_list.h"
#include "base/facts.h"
#include "base/text.h"
#include "report/cells.h"
#include "report/json_values.h"
#include "report/sections.h"

enum {
    MOST_NODES = 64
};

/* NULL if the node has none. Jansson's getters take that, and any wrong type, as absent. */
static json_t *hardware_of(const struct erg_node *node)
{
    json_t *hardware = json_loads(node->hardware, 0, NULL);

    if (json_is_object(hardware))
        return hardware;
    json_decref(hardware);
    return NULL;
}

/* Keys in rising order. A program that does not use MPI still has its launcher's ranks. */
static struct erg_map ranks_of(const struct erg_node *node)
{
    struct erg_map ranks = {0};
    bool uses_mpi = false;

    ERG_PROCESSES_EACH (link, node)
        uses_mpi |= (*link)->rank >= 0;
    ERG_PROCESSES_EACH (link, node) {
        int64_t rank = uses_mpi ? (*link)->rank : (*link)->launcher_rank;

        if (rank >= 0)
            erg_map_get(&ranks, rank, "", sizeof(struct erg_key), NULL);
    }
    erg_map_sort(&ranks, erg_compare_numbers);
    return ranks;
}

void erg_json_set_node_facts(json_t *object, const struct erg_node *node)
{
    json_t *hardware = hardware_of(node), *list = erg_json_array();
    struct erg_map ranks = ranks_of(node);

    ERG_MAP_EACH (const struct erg_key, link, ranks)
        erg_json_append(list, json_integer((*link)->number));
    erg_json_set(object, "ranks", list);
    erg_json_set(object, "hardware", hardware ? hardware : json_null());
    erg_map_free(&ranks);
}

static void add_text(struct erg_facts *facts, const char *before, const json_t *object,
                     const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    if (text)
        erg_facts_add(facts, "%s%s", before, text);
}

static void add_gpus(struct erg_facts *facts, const json_t *gpus)
{
    struct erg_map models = {0};

    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const char *model = json_string_value(json_object_get(json_array_get(gpus, i), "model"));

        erg_remark(&models, "", "", "%s", model ? model : "GPU");
    }
    ERG_MAP_EACH (const struct erg_remark, link, models)
        erg_facts_add(facts, "%" PRId64 " x %s", (*link)->times, (*link)->key.text);
    erg_map_free(&models);
}

/* Memory is in whole GiB, since nodes of one kind differ by a few pages. */
static void add_kind(struct erg_map *kinds, const char *host, const json_t *hardware)
{
    static const char *const counted[] = {"sockets", "cores", "threads"};
    json_int_t bytes = json_integer_value(json_object_get(hardware, "memory_bytes"));
    struct erg_facts facts = {""};

    add_text(&facts, "", hardware, "model");
    for (size_t i = 0; i < ERG_COUNT(counted); i++) {
        json_int_t count = json_integer_value(json_object_get(hardware, counted[i]));

        if (count > 0)
            erg_facts_add(&facts, "%lld %.*s", count, (int)strlen(counted[i]) - (count == 1),
                          counted[i]);
    }
    if (bytes >= 1 << 30)
        erg_facts_add(&facts, "%.0f GiB", (double)bytes / (1 << 30));
    add_gpus(&facts, json_object_get(hardware, "gpus"));
    add_text(&facts, "replayed from ", hardware, "replayed_from");
    if (!json_is_array(json_object_get(hardware, "caches")))
        add_text(&facts, "", hardware, "problem");
    if (*facts.text)
        erg_remark(kinds, host, "", "%s", facts.text);
}

static void add_place(struct erg_map *places, const struct erg_node *node, const json_t *hardware)
{
    char text[256];
    struct erg_list_writer list = erg_list_start(text, sizeof text);
    struct erg_map ranks = ranks_of(node);
    struct erg_facts facts = {""};

    ERG_MAP_EACH (const struct erg_key, link, ranks)
        erg_list_add(&list, (*link)->number);
    if (*text)
        erg_facts_add(&facts, "rank%s %s", ranks.items.count == 1 ? "" : "s", text);
    add_text(&facts, "rack ", hardware, "rack");
    add_text(&facts, "switch ", hardware, "switches");
    if (*facts.text)
        erg_remark(places, "", node->host, "%s", facts.text);
    erg_map_free(&ranks);
}

void erg_node_lines_add(struct erg_node_lines *lines, const struct erg_node *node)
{
    json_t *hardware = hardware_of(node);

    add_kind(&lines->kinds, node->host, hardware);
    add_place(&lines->places, node, hardware);
    json_decref(hardware);
}

static char *with_hosts(const struct erg_remark *kind)
{
    if (kind->times == 1)
        return erg_heap_format("%s: %s", kind->who, kind->key.text);
    return erg_heap_format("%s and %" PRId64 " more: %s", kind->who, kind->times - 1,
                           kind->key.text);
}

void erg_node_lines_put(FILE *out, const struct erg_node_lines *lines)
{
    if (lines->kinds.items.count + lines->places.items.count > 0)
        fputc('\n', out);
    erg_put_remarks(out, "Hardware", &lines->kinds, MOST_NODES, with_hosts);
    erg_put_remarks(out, "Nodes", &lines->places, MOST_NODES, erg_remark_with_name);
}

void erg_node_lines_free(struct erg_node_lines *lines)
{
    erg_map_free(&lines->kinds);
    erg_map_free(&lines->places);
}
