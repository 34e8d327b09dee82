/* What mpirun or srun has told this process through its environment. */
#ifndef ERG_SESSION_LAUNCHER_H
#define ERG_SESSION_LAUNCHER_H

#include <stdint.h>

struct erg_launcher {
    uint64_t run_id;        /* the same for all ranks of a launch; unique if there is no launcher */
    int rank;               /* or -1 */
    int ranks, local_ranks; /* or 0 */
};

struct erg_launcher erg_launcher_detect(void);

uint64_t erg_random_id(void);

#endif
