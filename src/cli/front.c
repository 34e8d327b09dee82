/* bin/ergon: does `run` itself, and hands every other subcommand to ergon-tool. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/install.h"
#include "cli/options.h"
#include "cli/run/run.h"

int main(int argc, char **argv)
{
    char tool[PATH_MAX];

    if (argc > 1 && strcmp(argv[1], "run") == 0)
        return erg_command_run(argc - 1, argv + 1);
    execv(erg_install_path(tool, "libexec/ergon-tool"), argv);
    erg_say("cannot start '%s': %s", tool, strerror(errno));
    return ERG_EXIT_FAILURE;
}
