/* ergon run: measures a command. */
#ifndef ERG_CLI_RUN_RUN_H
#define ERG_CLI_RUN_RUN_H

/* Ends as the command did. Returns only the status of a failure to start it. */
int erg_command_run(int argc, char **argv);

#endif
