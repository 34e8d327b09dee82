/* hwloc, opened at run time, and what the files that walk its tree share. */
#ifndef ERG_HARDWARE_HWLOC_TOPOLOGY_H
#define ERG_HARDWARE_HWLOC_TOPOLOGY_H

#include <hwloc.h>

#include "hardware/hardware.h"

/* hwloc.h's inline helpers call the library directly, so they cannot be used. */
#define ERG_HWLOC_FUNCTIONS(X)          \
    X(get_api_version)                  \
    X(topology_init)                    \
    X(topology_destroy)                 \
    X(topology_is_thissystem)           \
    X(topology_load)                    \
    X(topology_set_components)          \
    X(topology_set_flags)               \
    X(topology_set_icache_types_filter) \
    X(topology_set_io_types_filter)     \
    X(topology_set_xml)                 \
    X(get_type_depth)                   \
    X(get_nbobjs_by_depth)              \
    X(get_obj_by_depth)                 \
    X(bitmap_alloc)                     \
    X(bitmap_free)                      \
    X(bitmap_or)                        \
    X(bitmap_intersects)                \
    X(bitmap_weight)                    \
    X(bitmap_list_snprintf)

struct erg_topology {
    hwloc_topology_t tree;
    struct erg_hardware *hardware; /* being filled */
    bool is_out_of_memory;

#define ERG_HWLOC_POINTER(name) __typeof__(hwloc_##name) *(name);
    ERG_HWLOC_FUNCTIONS(ERG_HWLOC_POINTER)
    /* NULL before hwloc 2.4. */
    int (*cpukinds_get_nr)(hwloc_topology_t, unsigned long);
    int (*cpukinds_get_info)(hwloc_topology_t, unsigned, hwloc_bitmap_t, int *, unsigned *,
                             struct hwloc_info_s **, unsigned long);
};

/* The first object of a type, or NULL. next_cousin leads to the others. */
hwloc_obj_t erg_topology_first(struct erg_topology *topology, hwloc_obj_type_t type);
size_t erg_topology_count(struct erg_topology *topology, hwloc_obj_type_t type);

/* The value of an object's attribute, or NULL. */
const char *erg_topology_info(const struct hwloc_info_s *infos, unsigned count, const char *name);

/* In the description's arena. Without memory they set is_out_of_memory and give NULL or "". */
void *erg_topology_alloc(struct erg_topology *topology, size_t size);
const char *erg_topology_text(struct erg_topology *topology, const char *text);
const char *erg_topology_list(struct erg_topology *topology, hwloc_const_bitmap_t set);

void erg_topology_describe_cpus(struct erg_topology *topology);
void erg_topology_describe_devices(struct erg_topology *topology);

#endif
