/*
 * Giving the program each signal exactly once.
 *
 * A signal may be sent to `ergon run` alone, which must pass it on, or to a whole process group or
 * job, which has then reached the program too. Nothing in a signal says which. So a witness, a
 * third process that nobody addresses by itself, stands beside the two: if it has the signal as
 * well, so has the program.
 */
#ifndef ERG_CLI_RUN_RELAY_H
#define ERG_CLI_RUN_RELAY_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct erg_relay {
    int signal_fd;
    int witness; /* a socket, or -1 */
    pid_t witness_pid;
    bool is_asked_to_stop;
    sigset_t mask_before;
    struct sigaction child_action_before;
};

/* Before the program is forked. From here on, signals wait on signal_fd. */
void erg_relay_block(struct erg_relay *relay);

/* In the forked program: puts the signals back as they were. */
void erg_relay_restore(const struct erg_relay *relay);

/*
 * After the fork. The witness blanks its copy of argv, so that `pkill -f` passes it by, and closes
 * the two descriptors whose other ends wait for their closing.
 */
void erg_relay_start_witness(struct erg_relay *relay, char **argv, int gate, int connection);

/* When signal_fd is readable. */
void erg_relay_pass_on(struct erg_relay *relay, pid_t program);

void erg_relay_stop(struct erg_relay *relay);

#endif
