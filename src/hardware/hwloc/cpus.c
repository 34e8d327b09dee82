/* Sockets, cores, caches and NUMA nodes, from hwloc's tree. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hardware/hwloc/topology.h"

/* hwloc says 0 for what it does not know. */
static int64_t known(uint64_t number)
{
    return number > 0 && number <= INT64_MAX ? (int64_t)number : ERG_UNKNOWN;
}

static void note_processor(struct erg_processor *processor, hwloc_obj_t object)
{
    for (unsigned i = 0; object && i < object->infos_count; i++)
        erg_processor_note(processor, object->infos[i].name, object->infos[i].value);
}

static void describe_totals(struct erg_topology *topology)
{
    struct erg_hardware *hardware = topology->hardware;
    hwloc_obj_t machine = erg_topology_first(topology, HWLOC_OBJ_MACHINE);

    /* Only an XML file leaves the processor unnamed so far. */
    if (!*hardware->processor.model) {
        note_processor(&hardware->processor, machine);
        note_processor(&hardware->processor, erg_topology_first(topology, HWLOC_OBJ_PACKAGE));
    }
    hardware->sockets = known(erg_topology_count(topology, HWLOC_OBJ_PACKAGE));
    hardware->cores = known(erg_topology_count(topology, HWLOC_OBJ_CORE));
    hardware->threads = known(erg_topology_count(topology, HWLOC_OBJ_PU));
    for (hwloc_obj_t core = erg_topology_first(topology, HWLOC_OBJ_CORE); core;
         core = core->next_cousin)
        hardware->threads_per_core =
            ERG_MAX(hardware->threads_per_core, topology->bitmap_weight(core->cpuset));
}

static const char *name_of_core_type(struct erg_topology *topology, const char *type)
{
    if (type && strcmp(type, "IntelCore") == 0)
        return "performance";
    if (type && strcmp(type, "IntelAtom") == 0)
        return "efficiency";
    return erg_topology_text(topology, type);
}

static void describe_kind(struct erg_topology *topology, struct erg_core_kind *kind,
                          hwloc_const_cpuset_t cpus, const struct hwloc_info_s *infos,
                          unsigned count)
{
    const char *mhz = erg_topology_info(infos, count, "FrequencyMaxMHz");
    struct erg_processor *processor = &topology->hardware->processor;
    uint64_t number = 0, cores = 0;

    for (hwloc_obj_t core = erg_topology_first(topology, HWLOC_OBJ_CORE); core;
         core = core->next_cousin)
        cores += topology->bitmap_intersects(core->cpuset, cpus);
    *kind = (struct erg_core_kind){
        .name = name_of_core_type(topology, erg_topology_info(infos, count, "CoreType")),
        .cpus = erg_topology_list(topology, cpus),
        .cores = known(cores),
        .threads = topology->bitmap_weight(cpus),
        .max_mhz = mhz && erg_parse_u64(mhz, &number) ? known(number) : ERG_UNKNOWN,
    };
    processor->max_mhz = ERG_MAX(processor->max_mhz, kind->max_mhz);
}

/* hwloc lists the slowest kind first, and none if it cannot tell the cores apart. */
static void describe_kinds(struct erg_topology *topology)
{
    struct erg_hardware *hardware = topology->hardware;
    int count = topology->cpukinds_get_nr ? topology->cpukinds_get_nr(topology->tree, 0) : 0;
    hwloc_bitmap_t cpus = topology->bitmap_alloc();

    hardware->kinds = erg_topology_alloc(topology, ERG_MAX(count, 1) * sizeof *hardware->kinds);
    topology->is_out_of_memory |= !cpus;
    for (int i = count - 1; i >= 0 && !topology->is_out_of_memory; i--) {
        struct hwloc_info_s *infos;
        unsigned info_count;

        if (topology->cpukinds_get_info(topology->tree, i, cpus, NULL, &info_count, &infos, 0) == 0)
            describe_kind(topology, &hardware->kinds[hardware->kind_count++], cpus, infos,
                          info_count);
    }
    if (hardware->kind_count == 0 && !topology->is_out_of_memory)
        describe_kind(topology, &hardware->kinds[hardware->kind_count++],
                      erg_topology_first(topology, HWLOC_OBJ_MACHINE)->cpuset, NULL, 0);
    topology->bitmap_free(cpus);
}

static bool are_alike(hwloc_obj_t one, hwloc_obj_t other)
{
    const struct hwloc_cache_attr_s *a = &one->attr->cache, *b = &other->attr->cache;

    return a->size == b->size && a->linesize == b->linesize && a->type == b->type &&
           a->associativity == b->associativity;
}

static bool is_first_of_its_like(hwloc_obj_t cache)
{
    hwloc_obj_t earlier = cache->prev_cousin;

    while (earlier && !are_alike(cache, earlier))
        earlier = earlier->prev_cousin;
    return !earlier;
}

static void describe_like_caches(struct erg_topology *topology, hwloc_obj_t first,
                                 struct erg_cache *cache)
{
    const struct hwloc_cache_attr_s *facts = &first->attr->cache;
    bool is_fully_associative = facts->associativity < 0 && facts->linesize > 0;
    hwloc_bitmap_t cpus = topology->bitmap_alloc();

    *cache = (struct erg_cache){
        .level = facts->depth,
        .type = facts->type == HWLOC_OBJ_CACHE_DATA          ? "data"
                : facts->type == HWLOC_OBJ_CACHE_INSTRUCTION ? "instruction"
                                                             : "unified",
        .bytes = known(facts->size),
        .line_bytes = known(facts->linesize),
        .ways = known(is_fully_associative ? facts->size / facts->linesize
                                           : (uint64_t)facts->associativity),
        .cpus = "",
    };
    topology->is_out_of_memory |= !cpus;
    if (!cpus)
        return;
    for (hwloc_obj_t other = first; other; other = other->next_cousin) {
        if (are_alike(first, other)) {
            cache->count++;
            topology->is_out_of_memory |= topology->bitmap_or(cpus, cpus, other->cpuset) != 0;
        }
    }
    cache->cpus = erg_topology_list(topology, cpus);
    topology->bitmap_free(cpus);
}

/* With caches NULL, it only counts. */
static size_t walk_caches(struct erg_topology *topology, struct erg_cache *caches)
{
    static const hwloc_obj_type_t types[] = {
        HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L2ICACHE,
        HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L3ICACHE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L5CACHE,
    };
    size_t count = 0;

    for (size_t i = 0; i < ERG_COUNT(types); i++) {
        for (hwloc_obj_t cache = erg_topology_first(topology, types[i]); cache;
             cache = cache->next_cousin) {
            if (!is_first_of_its_like(cache))
                continue;
            if (caches)
                describe_like_caches(topology, cache, &caches[count]);
            count++;
        }
    }
    return count;
}

static void describe_caches(struct erg_topology *topology)
{
    struct erg_hardware *hardware = topology->hardware;

    hardware->caches =
        erg_topology_alloc(topology, walk_caches(topology, NULL) * sizeof *hardware->caches);
    if (hardware->caches)
        hardware->cache_count = walk_caches(topology, hardware->caches);
}

static int compare_ids(const void *one, const void *other)
{
    const struct erg_numa_node *a = one, *b = other;

    return (a->id > b->id) - (a->id < b->id);
}

static void describe_numa(struct erg_topology *topology)
{
    struct erg_hardware *hardware = topology->hardware;
    size_t count = erg_topology_count(topology, HWLOC_OBJ_NUMANODE);
    uint64_t total = 0;

    hardware->numa = erg_topology_alloc(topology, count * sizeof *hardware->numa);
    if (!hardware->numa)
        return;
    for (hwloc_obj_t node = erg_topology_first(topology, HWLOC_OBJ_NUMANODE); node;
         node = node->next_cousin) {
        hardware->numa[hardware->numa_count++] = (struct erg_numa_node){
            .id = node->os_index,
            .type = erg_topology_text(topology, node->subtype),
            .memory_bytes = known(node->attr->numanode.local_memory),
            .threads = topology->bitmap_weight(node->cpuset),
            .cpus = erg_topology_list(topology, node->cpuset),
        };
        if (!node->subtype || strcmp(node->subtype, "GPUMemory") != 0)
            total += node->attr->numanode.local_memory;
    }
    hardware->memory_bytes = known(total);
    qsort(hardware->numa, count, sizeof *hardware->numa, compare_ids);
}

void erg_topology_describe_cpus(struct erg_topology *topology)
{
    describe_totals(topology);
    describe_kinds(topology);
    describe_caches(topology);
    describe_numa(topology);
}
