#include "record/unseen_mpi.h"

#include <limits.h>
#include <string.h>

#include "base/install.h"
#include "base/loaded.h"
#include "record/process.h"

static int is_named(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

/* Only the global scope is searched: see erg_loaded_open_defining. */
static bool was_initialized(void)
{
    int (*ask)(int *) = erg_loaded_symbol(RTLD_DEFAULT, "PMPI_Initialized"), flag = 0;

    return ask && ask(&flag) == 0 && flag;
}

void erg_note_unseen_mpi(bool is_ending)
{
    char path[PATH_MAX];

    if (!dl_iterate_phdr(is_named, "/libmpi"))
        return;
    if (!dl_iterate_phdr(is_named, "/libergon-preload.so"))
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI",
                 "start the program with `ergon run`, or set LD_PRELOAD=%s",
                 erg_install_path(path, "lib/ergon/libergon-preload.so"));
    else if (is_ending && was_initialized())
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI",
                 "the program takes its MPI functions straight from the library, by dlsym or "
                 "RTLD_DEEPBIND");
}
