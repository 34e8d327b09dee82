/* What the kernel says of a running process. Never under ERGON_SYSROOT: processes are not replayed.
 */
#ifndef ERG_BASE_PROCESS_H
#define ERG_BASE_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct erg_process_stat {
    pid_t parent;
    bool is_dead;   /* and not yet waited for */
    uint64_t birth; /* with the pid, it names one process since boot */
    uint64_t user_us, system_us, children_us;
};

/* In all three, pid 0 is the caller. */
bool erg_process_stat(pid_t pid, struct erg_process_stat *stat);
uint64_t erg_process_peak_kb(pid_t pid);

/* The arguments as one line, quoted as for a shell. What does not fit ends in "...". */
void erg_process_command(pid_t pid, char *line, size_t size);
void erg_command_line(char *const *arguments, char *line, size_t size);

#endif
