#include "hardware/hwloc/topology.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysroot.h"
#include "base/text.h"
#include "hardware/describe.h"

#define LIBRARY "libhwloc.so.15"
#define REMEDY                                                                                 \
    "install hwloc 2.1 or later (apt install libhwloc15, dnf install hwloc-libs), or add its " \
    "folder to LD_LIBRARY_PATH"

/*
 * x86 moves the calling thread to every CPU in turn, gl connects to X servers, and the others start
 * GPU runtimes. The kernel's files tell what we need.
 */
static const char *const intrusive_components[] = {"x86",  "gl",   "opencl",   "cuda",
                                                   "nvml", "rsmi", "levelzero"};

hwloc_obj_t erg_topology_first(struct erg_topology *topology, hwloc_obj_type_t type)
{
    int depth = topology->get_type_depth(topology->tree, type);

    return topology->get_obj_by_depth(topology->tree, depth, 0);
}

size_t erg_topology_count(struct erg_topology *topology, hwloc_obj_type_t type)
{
    int depth = topology->get_type_depth(topology->tree, type);

    return topology->get_nbobjs_by_depth(topology->tree, depth);
}

const char *erg_topology_info(const struct hwloc_info_s *infos, unsigned count, const char *name)
{
    for (unsigned i = 0; i < count; i++) {
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    }
    return NULL;
}

void *erg_topology_alloc(struct erg_topology *topology, size_t size)
{
    void *memory = erg_arena_alloc(&topology->hardware->arena, ERG_MAX(size, 1));

    topology->is_out_of_memory |= !memory;
    return memory;
}

const char *erg_topology_text(struct erg_topology *topology, const char *text)
{
    char *copy = erg_arena_copy(&topology->hardware->arena, text ? text : "");

    topology->is_out_of_memory |= !copy;
    return copy ? erg_trim(copy) : "";
}

const char *erg_topology_list(struct erg_topology *topology, hwloc_const_bitmap_t set)
{
    size_t size = topology->bitmap_list_snprintf(NULL, 0, set) + 1;
    char *list = erg_topology_alloc(topology, size);

    if (!list)
        return "";
    topology->bitmap_list_snprintf(list, size, set);
    return list;
}

/* The loader hands out the program's own copy if it has one. The library stays loaded. */
static ergon_status_t open_library(struct erg_topology *topology, struct erg_error *error)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);

    if (!library)
        return erg_fail(error, ERGON_UNAVAILABLE, "hwloc cannot be loaded (%s); " REMEDY,
                        dlerror());
#define FIND(name)                                   \
    topology->name = dlsym(library, "hwloc_" #name); \
    if (!topology->name)                             \
        return erg_fail(error, ERGON_UNAVAILABLE, LIBRARY " lacks hwloc_%s; " REMEDY, #name);
    ERG_HWLOC_FUNCTIONS(FIND)
    if (topology->get_api_version() >> 16 != HWLOC_API_VERSION >> 16)
        return erg_fail(error, ERGON_UNAVAILABLE, LIBRARY " is not an hwloc 2; " REMEDY);
    topology->cpukinds_get_nr = dlsym(library, "hwloc_cpukinds_get_nr");
    topology->cpukinds_get_info = dlsym(library, "hwloc_cpukinds_get_info");
    return ERGON_OK;
}

static ergon_status_t load_xml(struct erg_topology *topology, const char *xml,
                               struct erg_error *error)
{
    struct stat file;

    if (stat(xml, &file) != 0 || access(xml, R_OK) != 0)
        return erg_fail_errno(error, "cannot read the topology '%s'", xml);
    if (!S_ISREG(file.st_mode) || topology->topology_set_xml(topology->tree, xml) != 0 ||
        topology->topology_load(topology->tree) != 0)
        return erg_fail(error, ERGON_INVALID,
                        "'%s' is not a topology that this hwloc can read; write one with "
                        "'lstopo --of xml' of hwloc 1 or 2",
                        xml);
    return ERGON_OK;
}

static ergon_status_t load_machine(struct erg_topology *topology, struct erg_error *error)
{
    if (topology->topology_load(topology->tree) != 0)
        return erg_fail_errno(error, "hwloc cannot describe this machine");
    return ERGON_OK;
}

/* hwloc has variables of its own that replace the machine, and some sites set them. */
static ergon_status_t load_live(struct erg_topology *topology, struct erg_error *error)
{
    ergon_status_t status = load_machine(topology, error);

    if (status == ERGON_OK && !topology->topology_is_thissystem(topology->tree)) {
        topology->hardware->replayed_from = "an HWLOC_* variable";
        erg_processor_clear(&topology->hardware->processor);
    }
    return status;
}

/* hwloc reads a tree only if its CPUs have one of these masks. */
static bool has_cpu_masks(void)
{
    static const char *const masks[] = {"package_cpus", "core_cpus", "core_siblings",
                                        "thread_siblings"};
    char path[PATH_MAX];
    bool is_found = false;

    for (size_t i = 0; i < ERG_COUNT(masks); i++)
        is_found |= access(erg_sys_path(path, "/sys/devices/system/cpu/cpu0/topology/%s", masks[i]),
                           R_OK) == 0;
    return is_found;
}

/* hwloc takes another root only from the environment. */
static ergon_status_t load_replayed(struct erg_topology *topology, struct erg_error *error)
{
    static pthread_mutex_t environment = PTHREAD_MUTEX_INITIALIZER;

    if (!has_cpu_masks())
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "the tree in ERGON_SYSROOT has no sys/devices/system/cpu/cpu0/topology "
                        "with core_cpus or thread_siblings");
    /* With this component, hwloc falls back on the real machine's CPUs. */
    topology->topology_set_components(topology->tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      "no_os");
    pthread_mutex_lock(&environment);
    const char *earlier = getenv("HWLOC_FSROOT");
    ergon_status_t status = setenv("HWLOC_FSROOT", erg_sysroot(), 1) == 0
                                ? load_machine(topology, error)
                                : erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    if (earlier)
        setenv("HWLOC_FSROOT", earlier, 1);
    else
        unsetenv("HWLOC_FSROOT");
    pthread_mutex_unlock(&environment);
    return status;
}

static ergon_status_t load(struct erg_topology *topology, enum erg_hardware_depth depth,
                           const char *xml, struct erg_error *error)
{
    hwloc_topology_t tree = topology->tree;

    topology->topology_set_flags(tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    topology->topology_set_icache_types_filter(tree, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (depth == ERG_HARDWARE_DEVICES)
        topology->topology_set_io_types_filter(tree, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    for (size_t i = 0; i < ERG_COUNT(intrusive_components); i++)
        topology->topology_set_components(tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                          intrusive_components[i]);
    if (*xml)
        return load_xml(topology, xml, error);
    return *erg_sysroot() ? load_replayed(topology, error) : load_live(topology, error);
}

ergon_status_t erg_hardware_describe(struct erg_hardware *hardware, enum erg_hardware_depth depth,
                                     const char *xml)
{
    struct erg_topology topology = {.hardware = hardware};
    struct erg_error *error = &hardware->failure;
    ergon_status_t status = open_library(&topology, error);

    if (status != ERGON_OK)
        return status;
    if (topology.topology_init(&topology.tree) != 0)
        return erg_fail_errno(error, "hwloc cannot start");
    status = load(&topology, depth, xml, error);
    if (status == ERGON_OK)
        erg_topology_describe_cpus(&topology);
    if (status == ERGON_OK && depth == ERG_HARDWARE_DEVICES)
        erg_topology_describe_devices(&topology);
    topology.topology_destroy(topology.tree);
    return topology.is_out_of_memory ? erg_fail(error, ERGON_NO_MEMORY, "out of memory") : status;
}
