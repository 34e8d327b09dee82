/* Running the command as a child, and recording what can be seen of it from outside. */
#ifndef ERG_CLI_RUN_LAUNCH_H
#define ERG_CLI_RUN_LAUNCH_H

#include "session/session.h"

/* Replaces this process. On failure it says why, and exits with a shell's status for that. */
_Noreturn void erg_exec_command(char **command);

/* 0 if the command can be found and executed; otherwise says why, and returns that status. */
int erg_check_command(const char *name);

/* Returns the command's wait status, with every signal blocked. argv is this process's. */
int erg_launch(struct erg_session *session, char **command, const char *preload, char **argv);

#endif
