/* The CPUs that a process may run on. */
#ifndef ERG_BASE_BINDING_H
#define ERG_BASE_BINDING_H

#include <sched.h>
#include <stdint.h>
#include <sys/types.h>

/* Start zeroed. */
struct erg_binding {
    cpu_set_t cpus[4];
    uint32_t threads; /* that the process had then; 0 if it was never seen */
};

/*
 * Looks at the process, or at the caller if pid is 0, without stdio or malloc. Keeps errno.
 *
 * The binding is that of the main thread, joined with those of the threads that are bound no more
 * widely. So it has every place of an OpenMP team, but not the whole machine for a helper thread
 * that started before the binding was set.
 */
void erg_binding_look(struct erg_binding *binding, pid_t pid);

/* Takes the later one, unless it has fewer threads: a team that has gone has still run there. */
void erg_binding_update(struct erg_binding *binding, const struct erg_binding *later);

#endif
