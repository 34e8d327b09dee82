#include "record/unseen_mpi.h"

#include <limits.h>
#include <link.h>
#include <string.h>

#include "base/install.h"
#include "record/process.h"

static int is_named(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

void erg_note_unseen_mpi(void)
{
    char path[PATH_MAX];

    if (!dl_iterate_phdr(is_named, "/libergon-preload.so") && dl_iterate_phdr(is_named, "/libmpi"))
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI",
                 "start the program with `ergon run`, or set LD_PRELOAD=%s",
                 erg_install_path(path, "lib/ergon/libergon-preload.so"));
}
