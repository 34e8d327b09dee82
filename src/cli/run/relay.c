#include "cli/run/relay.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A batch system signals a job's processes one after another. */
    WITNESS_WAIT_NS = 20000000,
    WITNESS_PATIENCE_MS = 1000
};

void erg_relay_block(struct erg_relay *relay)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &relay->mask_before);
    /* With SIGCHLD ignored, the program's status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &relay->child_action_before);
    relay->is_asked_to_stop = false;
    relay->signal_fd = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    relay->witness = relay->witness_pid = -1;
}

void erg_relay_restore(const struct erg_relay *relay)
{
    sigaction(SIGCHLD, &relay->child_action_before, NULL);
    sigprocmask(SIG_SETMASK, &relay->mask_before, NULL);
}

/* For each signal number that it is asked, says whether that one is pending, and takes it. */
static _Noreturn void bear_witness(int socket, char **argv)
{
    int number;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "signal-witness");
    for (; *argv; argv++)
        memset(*argv, 0, strlen(*argv));
    while (read(socket, &number, sizeof number) == sizeof number) {
        sigset_t asked;
        int taken;

        sigemptyset(&asked);
        sigaddset(&asked, number);
        do
            taken = sigtimedwait(&asked, NULL, &(struct timespec){.tv_nsec = WITNESS_WAIT_NS});
        while (taken < 0 && errno == EINTR);
        if (write(socket, &taken, sizeof taken) != sizeof taken)
            break;
    }
    _exit(0);
}

void erg_relay_start_witness(struct erg_relay *relay, char **argv, int gate, int connection)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    relay->witness_pid = fork();
    if (relay->witness_pid == 0) {
        close(ends[0]);
        close(gate);
        close(connection);
        bear_witness(ends[1], argv);
    }
    close(ends[1]);
    relay->witness = ends[0];
}

static bool witness_has(const struct erg_relay *relay, int number)
{
    int taken = -1;

    return send(relay->witness, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           poll(&(struct pollfd){.fd = relay->witness, .events = POLLIN}, 1, WITNESS_PATIENCE_MS) >
               0 &&
           read(relay->witness, &taken, sizeof taken) == sizeof taken && taken == number;
}

/* Without us it would have led the group itself, and making a group would have changed nothing. */
static bool has_left_our_group(pid_t program)
{
    return getpgrp() == getpid() && getpgid(program) != getpgrp();
}

void erg_relay_pass_on(struct erg_relay *relay, pid_t program)
{
    struct signalfd_siginfo info;

    while (read(relay->signal_fd, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;

        /* Those that our own children and writes cause are not the program's. */
        if ((number == SIGCHLD && info.ssi_code > 0) || (pid_t)info.ssi_pid == getpid())
            continue;
        if (!witness_has(relay, number) || has_left_our_group(program)) {
            if (info.ssi_code == SI_QUEUE)
                sigqueue(program, number, (union sigval){.sival_ptr = (void *)info.ssi_ptr});
            else
                kill(program, number);
        }
        /* The shell must see its job stop. */
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
            relay->is_asked_to_stop = true;
    }
    siginfo_t child = {0};
    if (relay->is_asked_to_stop && waitid(P_PID, program, &child, WSTOPPED | WNOHANG) == 0 &&
        child.si_pid == program) {
        relay->is_asked_to_stop = false;
        raise(SIGSTOP);
    }
}

void erg_relay_stop(struct erg_relay *relay)
{
    if (relay->witness_pid > 0) {
        kill(relay->witness_pid, SIGKILL);
        waitpid(relay->witness_pid, NULL, 0);
    }
    close(relay->witness);
    close(relay->signal_fd);
}
