#include "base/binding.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

struct look {
    struct erg_binding binding;
    int widest;
};

static bool join_thread(const char *name, void *context)
{
    struct look *look = context;
    struct erg_binding thread;
    uint64_t tid;

    if (!erg_parse_u64(name, &tid) ||
        sched_getaffinity((pid_t)tid, sizeof thread.cpus, thread.cpus) != 0)
        return true;
    look->binding.threads++;
    if (CPU_COUNT_S(sizeof thread.cpus, thread.cpus) <= look->widest)
        CPU_OR_S(sizeof thread.cpus, look->binding.cpus, look->binding.cpus, thread.cpus);
    return true;
}

void erg_binding_look(struct erg_binding *binding, pid_t pid)
{
    struct look look = {0};
    char tasks[32] = "/proc/self/task";
    int saved = errno;

    if (pid)
        erg_format(tasks, sizeof tasks, "/proc/%d/task", pid);
    if (sched_getaffinity(pid ? pid : getpid(), sizeof look.binding.cpus, look.binding.cpus) == 0) {
        look.widest = CPU_COUNT_S(sizeof look.binding.cpus, look.binding.cpus);
        erg_list_folder(tasks, join_thread, &look);
        look.binding.threads = ERG_MAX(look.binding.threads, 1);
        erg_binding_update(binding, &look.binding);
    }
    errno = saved;
}

void erg_binding_update(struct erg_binding *binding, const struct erg_binding *later)
{
    if (later->threads >= binding->threads)
        *binding = *later;
}
