#include "session/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/text.h"

static const char *text_of(const char *variable)
{
    const char *value = getenv(variable);

    return value ? value : "";
}

/* Slurm's pseudo steps (batch, interactive) have ids above INT_MAX, and so count as absent. */
static int number_of(const char *variable, int absent)
{
    uint64_t value;

    return erg_parse_u64(text_of(variable), &value) && value <= INT_MAX ? (int)value : absent;
}

uint64_t erg_random_id(void)
{
    uint64_t id;

    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = erg_clock_ns(CLOCK_REALTIME) ^ ((uint64_t)getpid() << 40);
    return id;
}

/* Hydra names its job nowhere but on its proxy's command line. */
static bool find_hydra_port(char *id, size_t size)
{
    static const char option[] = " --control-port ";
    struct erg_process_stat stat = {.parent = getppid()};

    for (int level = 0; level < 32 && stat.parent > 1; level++) {
        char command[2048];

        erg_process_command(stat.parent, command, sizeof command);
        const char *port = strstr(command, option);
        if (port && strstr(command, "pmi_proxy")) {
            port += strlen(option);
            erg_format(id, size, "hydra %.*s", (int)strcspn(port, " "), port);
            return true;
        }
        erg_process_stat(stat.parent, &stat);
    }
    return false;
}

/*
 * The innermost launcher comes first: mpirun in a Slurm job starts its daemons as a step on the
 * other nodes only, so its ranks disagree about the step.
 */
static struct erg_launcher find_launcher(char *id, size_t size)
{
    if (number_of("OMPI_COMM_WORLD_RANK", -1) >= 0) {
        /* Open MPI 4's namespace has only 16 bits of its own; the transport key is random. */
        erg_format(id, size, "ompi %s %s %s", text_of("PMIX_NAMESPACE"),
                   text_of("OMPI_MCA_ess_base_jobid"),
                   text_of("OMPI_MCA_orte_precondition_transports"));
        return (struct erg_launcher){.rank = number_of("OMPI_COMM_WORLD_RANK", -1),
                                     .ranks = number_of("OMPI_COMM_WORLD_SIZE", 0),
                                     .local_ranks = number_of("OMPI_COMM_WORLD_LOCAL_SIZE", 0)};
    }
    if ((getenv("PMI_RANK") || getenv("PMI_ID")) && find_hydra_port(id, size))
        return (struct erg_launcher){.rank = number_of("PMI_RANK", number_of("PMI_ID", -1)),
                                     .ranks = number_of("PMI_SIZE", 0),
                                     .local_ranks = number_of("MPI_LOCALNRANKS", 0)};
    if (getenv("PALS_APID")) {
        erg_format(id, size, "pals %s", text_of("PALS_APID"));
        return (struct erg_launcher){.rank = number_of("PALS_RANKID", -1),
                                     .local_ranks = number_of("PALS_LOCAL_SIZE", 0)};
    }
    /* The commands typed into `srun --pty bash` are runs of their own. */
    if (getenv("SLURM_JOB_ID") && number_of("SLURM_STEP_ID", -1) >= 0 &&
        !getenv("SLURM_PTY_PORT")) {
        erg_format(id, size, "slurm %s.%s %s", text_of("SLURM_JOB_ID"), text_of("SLURM_STEP_ID"),
                   text_of("SLURM_RESTART_COUNT"));
        return (struct erg_launcher){.rank = number_of("SLURM_PROCID", -1),
                                     .ranks = number_of("SLURM_STEP_NUM_TASKS", 0)};
    }
    if (getenv("PMIX_NAMESPACE")) {
        erg_format(id, size, "pmix %s", text_of("PMIX_NAMESPACE"));
        return (struct erg_launcher){.rank = number_of("PMIX_RANK", -1)};
    }
    return (struct erg_launcher){.rank = -1};
}

struct erg_launcher erg_launcher_detect(void)
{
    char id[512] = "";
    struct erg_launcher launcher = find_launcher(id, sizeof id);
    const char *given = erg_setting(ERG_SETTING_RUN_ID);

    launcher.run_id = *given ? erg_hash(given) : *id ? erg_hash(id) : erg_random_id();
    return launcher;
}
