#include "collect/sharing.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysroot.h"
#include "base/text.h"

/* Others share the node if they kept this much of a CPU busy, over at least the time below. */
#define FOREIGN_CPUS 0.5
#define SHORTEST_S 1.0

static double node_busy_s(void)
{
    char text[256], *at = text + sizeof "cpu";
    double ticks = 0;

    if (!erg_sys_read_text(text, sizeof text, "/proc/stat") || !erg_starts_with(text, "cpu "))
        return NAN;
    for (int field = 0; field < 3; field++) /* user, nice and system */
        ticks += (double)strtoull(at, &at, 10);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

struct erg_sharing erg_sharing_start(void)
{
    return (struct erg_sharing){erg_now_ns(), node_busy_s()};
}

/* Slurm may count cores rather than hardware threads, so half of them may still be the whole node.
 */
static bool holds_part_of_node(void)
{
    const char *given = getenv("SLURM_CPUS_ON_NODE");
    uint64_t cpus, smt = 0;

    erg_sys_read_u64(&smt, "/sys/devices/system/cpu/smt/active");
    return given && erg_parse_u64(given, &cpus) &&
           cpus * (smt ? 2 : 1) < (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
}

bool erg_node_is_shared(const struct erg_sharing *sharing, const struct erg_node *node)
{
    double elapsed_s = 1e-9 * (double)(erg_now_ns() - sharing->started_ns);
    double foreign_s = node_busy_s() - sharing->busy_s - erg_node_cpu_s(node, NULL);

    return holds_part_of_node() ||
           (elapsed_s >= SHORTEST_S && foreign_s > FOREIGN_CPUS * elapsed_s);
}
