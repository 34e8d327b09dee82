#include <ergon_hardware.h>
#include <limits.h>

#include "compat/papi/utils/utility.h"

static const char *name_of_type(int type)
{
    switch (PAPI_MH_CACHE_TYPE(type)) {
    case PAPI_MH_TYPE_INST:
        return "Instruction";
    case PAPI_MH_TYPE_DATA:
        return "Data";
    case PAPI_MH_TYPE_UNIFIED:
        return "Unified";
    case PAPI_MH_TYPE_TRACE:
        return "Trace";
    default:
        return "Vector";
    }
}

/* Leaves out what is unknown. */
static void print_size(const char *label, int number, const char *unit)
{
    if (number > 0)
        printf("  %-19s%6d%s\n", label, number, unit);
}

static void print_ways(int ways)
{
    if (ways == SHRT_MAX)
        printf("  %-19s%6s\n", "Associativity:", "Full");
    else
        print_size("Associativity:", ways, "");
    putchar('\n');
}

static int print_tlbs(const PAPI_mh_info_t *hierarchy)
{
    int count = 0;

    for (int level = 0; level < hierarchy->levels; level++) {
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
            const PAPI_mh_tlb_info_t *tlb = &hierarchy->level[level].tlb[i];

            if (PAPI_MH_CACHE_TYPE(tlb->type) == PAPI_MH_TYPE_EMPTY)
                continue;
            printf("L%d %s TLB:\n", level + 1, name_of_type(tlb->type));
            print_size("Page Size:", tlb->page_size / 1024, " KB");
            print_size("Number of Entries:", tlb->num_entries, "");
            print_ways(tlb->associativity);
            count++;
        }
    }
    return count;
}

static int print_caches(const PAPI_mh_info_t *hierarchy)
{
    int count = 0;

    for (int level = 0; level < hierarchy->levels; level++) {
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
            const PAPI_mh_cache_info_t *cache = &hierarchy->level[level].cache[i];

            if (PAPI_MH_CACHE_TYPE(cache->type) == PAPI_MH_TYPE_EMPTY)
                continue;
            printf("L%d %s Cache:\n", level + 1, name_of_type(cache->type));
            print_size("Total size:", cache->size / 1024, " KB");
            print_size("Line size:", cache->line_size, " B");
            print_size("Number of Lines:", cache->num_lines, "");
            print_ways(cache->associativity);
            count++;
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    parse_flags(argc, argv, "Describe the caches and TLBs.", NULL, (const struct flag[]){{0}});
    start_papi();
    const PAPI_mh_info_t *hierarchy = &hardware_info()->mem_hierarchy;
    puts("The TLBs and caches of this machine.");
    print_rule('-', 72);
    puts("TLB Information.\n");
    if (print_tlbs(hierarchy) == 0)
        puts("  Nothing is known about this processor's TLBs.\n");
    puts("\nCache Information.\n");
    if (print_caches(hierarchy) == 0)
        fail("%s", ergon_hardware_problem() ? ergon_hardware_problem()
                                            : "the kernel does not describe the caches");
    return finish(0);
}
