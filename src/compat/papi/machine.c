/* PAPI_get_hardware_info, from the description in src/hardware. What is unknown is 0. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "compat/papi/clocks.h"
#include "compat/papi/library.h"
#include "hardware/hardware.h"
#include "hardware/tlb.h"

static PAPI_hw_info_t machine;

static int known(int64_t number)
{
    return (int)ERG_MIN(ERG_MAX(number, 0), INT_MAX);
}

static void name_vendor(const struct erg_processor *processor)
{
    static const struct {
        const char *ours, *papis;
        int code;
    } vendors[] = {
        {"GenuineIntel", "GenuineIntel", PAPI_VENDOR_INTEL},
        {"AuthenticAMD", "AuthenticAMD", PAPI_VENDOR_AMD},
        {"IBM", "IBM", PAPI_VENDOR_IBM},
        {"0x41", "ARM_ARM", PAPI_VENDOR_ARM_ARM},
        {"0x42", "ARM_BROADCOM", PAPI_VENDOR_ARM_BROADCOM},
        {"0x43", "ARM_CAVIUM", PAPI_VENDOR_ARM_CAVIUM},
        {"0x46", "ARM_FUJITSU", PAPI_VENDOR_ARM_FUJITSU},
        {"0x48", "ARM_HISILICON", PAPI_VENDOR_ARM_HISILICON},
        {"0x50", "ARM_APM", PAPI_VENDOR_ARM_APM},
        {"0x51", "ARM_QUALCOMM", PAPI_VENDOR_ARM_QUALCOMM},
    };
    const char *id = *processor->vendor_id ? processor->vendor_id : processor->vendor;
    const char *name = *processor->vendor ? processor->vendor : id;

    machine.vendor = erg_starts_with(id, "0x") ? (int)strtol(id, NULL, 16) : PAPI_VENDOR_UNKNOWN;
    for (size_t i = 0; i < ERG_COUNT(vendors); i++) {
        if (strcmp(id, vendors[i].ours) == 0) {
            name = vendors[i].papis;
            machine.vendor = vendors[i].code;
        }
    }
    erg_copy(machine.vendor_string, sizeof machine.vendor_string, name);
}

static void describe_processor(const struct erg_processor *processor)
{
    name_vendor(processor);
    erg_copy(machine.model_string, sizeof machine.model_string,
             *processor->model ? processor->model : processor->architecture);
    machine.model = machine.cpuid_model = known(processor->model_number);
    machine.cpuid_family = known(processor->family);
    machine.cpuid_stepping = known(processor->stepping);
    machine.revision = (float)machine.cpuid_stepping;
    machine.cpu_max_mhz = machine.clock_mhz = erg_papi_mhz();
    machine.cpu_min_mhz = processor->min_mhz > 0 ? known(processor->min_mhz) : machine.cpu_max_mhz;
    machine.mhz = (float)machine.cpu_max_mhz;
    machine.virtualized = *processor->hypervisor != '\0';
    erg_copy(machine.virtual_vendor_string, sizeof machine.virtual_vendor_string,
             processor->hypervisor);
}

static const struct {
    const char *name;
    int type;
} kinds[] = {{"data", PAPI_MH_TYPE_DATA},
             {"instruction", PAPI_MH_TYPE_INST},
             {"unified", PAPI_MH_TYPE_UNIFIED}};

/* SHRT_MAX is how PAPI says "fully associative". */
static int associativity(int64_t ways, int entries)
{
    return ways > 1 && ways == entries ? SHRT_MAX : known(ways);
}

static void describe_tlbs(int level, const struct erg_tlb *tlbs, size_t count)
{
    PAPI_mh_tlb_info_t *first = machine.mem_hierarchy.level[level - 1].tlb, *place = first;

    for (const struct erg_tlb *tlb = tlbs; tlb < tlbs + count; tlb++) {
        for (size_t i = 0; i < ERG_COUNT(kinds) && place < first + PAPI_MH_MAX_LEVELS; i++) {
            if (tlb->level == level && strcmp(tlb->type, kinds[i].name) == 0)
                *place++ = (PAPI_mh_tlb_info_t){kinds[i].type, tlb->entries, tlb->page_bytes,
                                                associativity(tlb->ways, tlb->entries)};
        }
    }
}

static void describe_caches(const struct erg_hardware *hardware, int level)
{
    PAPI_mh_cache_info_t *place = machine.mem_hierarchy.level[level - 1].cache;

    for (size_t i = 0; i < ERG_COUNT(kinds); i++) {
        const struct erg_cache *cache = erg_hardware_cache(hardware, level, kinds[i].name);

        if (!cache)
            continue;
        int lines = cache->line_bytes > 0 ? known(cache->bytes / cache->line_bytes) : 0;
        *place++ = (PAPI_mh_cache_info_t){
            .type = kinds[i].type,
            .size = known(cache->bytes),
            .line_size = known(cache->line_bytes),
            .num_lines = lines,
            .associativity = associativity(cache->ways, lines),
        };
        machine.mem_hierarchy.levels = level;
    }
}

static void describe_machine(void)
{
    const struct erg_hardware *hardware = erg_hardware(ERG_HARDWARE_CPUS);
    struct erg_tlb tlbs[ERG_MOST_TLBS];
    size_t tlb_count = erg_tlbs_read(tlbs);

    describe_processor(&hardware->processor);
    machine.totalcpus = known(hardware->threads);
    machine.threads = known(hardware->threads_per_core);
    machine.sockets = known(hardware->sockets);
    machine.cores = machine.sockets ? known(hardware->cores / machine.sockets) : 0;
    machine.nnodes = (int)hardware->numa_count;
    /* Nodes that are only memory, such as HBM, have no share of the CPUs. */
    machine.ncpu = machine.nnodes ? known(hardware->numa[0].threads) : 0;
    machine.ncpu = machine.ncpu ? machine.ncpu : machine.totalcpus;
    for (int level = 1; level <= PAPI_MAX_MEM_HIERARCHY_LEVELS; level++) {
        describe_caches(hardware, level);
        describe_tlbs(level, tlbs, tlb_count);
    }
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (erg_papi_require_init() != PAPI_OK)
        return NULL;
    pthread_once(&once, describe_machine);
    return &machine;
}
