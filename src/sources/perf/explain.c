#include "sources/perf/explain.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/sysroot.h"
#include "hardware/processor.h"

static struct erg_processor processor;

static void read_processor(void)
{
    erg_processor_read(&processor);
}

ergon_status_t erg_perf_explain_no_pmu(struct erg_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;

    pthread_once(&once, read_processor);
    errno = saved;
    if (processor.hypervisor[0])
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "this virtual machine has no PMU (no hardware counters); its %s host can "
                        "pass one through, for example with qemu -cpu host,pmu=on",
                        processor.hypervisor);
    return erg_fail(error, ERGON_UNAVAILABLE,
                    "this machine has no PMU (no hardware counters) that the kernel drives; dmesg "
                    "| grep -iE 'pmu|perf' tells why, and a newer kernel may know this CPU");
}

static ergon_status_t explain_refusal(int number, const struct erg_perf_code *code, int pid,
                                      struct erg_error *error)
{
    int needed = pid == -1 ? 0 : code->attr.exclude_kernel ? 2 : 1, level = -1;
    const char *const what[] = {"counting a whole CPU or node", "counting in the kernel",
                                "counting"};
    char text[32];

    /* The paranoid level refuses with EACCES. */
    if (number == EPERM && prctl(PR_GET_SECCOMP) > 0)
        return erg_fail(error, ERGON_DENIED,
                        "a seccomp filter, as in a container, forbids perf_event_open; start the "
                        "container with --cap-add PERFMON or --security-opt seccomp=unconfined");
    if (erg_sys_read_text(text, sizeof text, "/proc/sys/kernel/perf_event_paranoid"))
        level = (int)strtol(text, NULL, 10);
    if (level > needed)
        return erg_fail(error, ERGON_DENIED,
                        "kernel.perf_event_paranoid is %d, and %s needs %d or less, or "
                        "CAP_PERFMON; root can allow it with: sysctl kernel.perf_event_paranoid=%d",
                        level, what[needed], needed, needed);
    if (pid > 0)
        return erg_fail(error, ERGON_DENIED,
                        "this user may not inspect process %d: it is another user's, or set-id",
                        pid);
    return erg_fail(
        error, ERGON_DENIED,
        "a security module or the PMU's driver refuses it, although kernel.perf_event_paranoid is "
        "%d; it needs CAP_PERFMON, or a change of the SELinux or AppArmor policy",
        level);
}

static ergon_status_t explain_breakpoint(int number, struct erg_error *error)
{
    if (number == ENOSPC)
        return erg_fail(error, ERGON_CONFLICT, "all of the CPU's breakpoint slots are taken");
    return erg_fail(error, ERGON_UNAVAILABLE,
                    "the CPU cannot watch this: the length must be 1, 2, 4 or 8 and divide the "
                    "address, and x86 cannot watch reads alone");
}

ergon_status_t erg_perf_explain(int number, const struct erg_perf_code *code, int pid, int cpu,
                                struct erg_error *error)
{
    if (code->pmu.role == ERG_PMU_CORE && !code->pmu.name[0] && number != EMFILE)
        return erg_perf_explain_no_pmu(error);
    if (cpu >= 0 && (cpu >= sysconf(_SC_NPROCESSORS_CONF) || number == ENODEV))
        return erg_fail(error, ERGON_INVALID, "CPU %d does not exist or is offline", cpu);
    if (code->attr.type == PERF_TYPE_BREAKPOINT && (number == ENOSPC || number == EINVAL))
        return explain_breakpoint(number, error);
    switch (number) {
    case EACCES:
    case EPERM:
        return explain_refusal(number, code, pid, error);
    case ENOSYS:
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "there is no perf_event_open here: the kernel was built without "
                        "CONFIG_PERF_EVENTS, or a sandbox hides it");
    case ESRCH:
        return erg_fail(error, ERGON_INVALID, "there is no process or thread %d", pid);
    case EMFILE:
    case ENFILE:
        return erg_fail(error, ERGON_SYSTEM,
                        "too many files are open, and each event takes one for each thread or "
                        "CPU; raise the limit with ulimit -n");
    case EBUSY:
        return erg_fail(error, ERGON_CONFLICT, "another program has taken the PMU for itself");
    case ENOENT:
    case ENODEV:
    case EINVAL:
    case EOPNOTSUPP:
        return erg_fail(error, ERGON_UNAVAILABLE, "the %s%s cannot count this event%s",
                        code->pmu.name[0] ? "PMU " : "kernel", code->pmu.name,
                        code->attr.sample_period ? " with overflow"
                        : code->has_own_domains  ? " with these modifiers"
                                                 : "");
    default:
        errno = number;
        return erg_fail_errno(error, "perf_event_open failed");
    }
}
