/* Telling which MPI a library is, and loading the module that was built for it. */
#include <limits.h>

#include "base/install.h"
#include "base/mpi_abi.h"
#include "base/text.h"
#include "intercept/mpi/preload/route.h"
#include "record/process.h"

static const struct abi {
    const char *title, *module;
} abis[] = {
    [ERG_MPI_OPEN_MPI] = {"Open MPI", "lib/ergon/mpi-openmpi.so"},
    [ERG_MPI_MPICH] = {"MPICH", "lib/ergon/mpi-mpich.so"},
};

/* A variable that the program itself refers to has been copied into it, and that copy counts. */
static void *look_up(void *library, const char *name)
{
    void *variable = erg_starts_with(name, "PMPI_") ? NULL : erg_loaded_symbol(RTLD_DEFAULT, name);

    return variable ? variable : erg_loaded_symbol(library, name);
}

static const struct erg_mpi_module *load(const struct abi *abi, void *library)
{
    char path[PATH_MAX];
    void *handle = *erg_install_path(path, abi->module) ? dlopen(path, RTLD_NOW) : NULL;
    const struct erg_mpi_module *module = handle ? dlsym(handle, "erg_mpi_module") : NULL;

    if (!module) {
        const char *cause = dlerror();

        erg_note(ERG_NOTE_UNAVAILABLE, "MPI",
                 "Ergon has no module for %s (%s); build it with that MPI's compiler in "
                 "ERGON_MPI_COMPILERS",
                 abi->title, cause ? cause : "its install was not found");
        return NULL;
    }
    const char *lacking = module->bind(look_up, library);
    if (lacking)
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI", "this %s is too old to be measured: it has no %s",
                 abi->title, lacking);
    return lacking ? NULL : module;
}

const struct erg_mpi_module *erg_mpi_module_for(void *library)
{
    static void *measured;
    void *identity = erg_loaded_symbol(library, "PMPI_Comm_rank"), *first = NULL;
    struct erg_loaded object = {.path = "the program's MPI library"};
    enum erg_mpi_abi abi = ERG_MPI_UNKNOWN;

    if (erg_loaded_by_address(identity, &object))
        abi = erg_mpi_abi_of(library, &object);
    else
        erg_loaded_by_address(erg_loaded_symbol(library, "MPI_Init"), &object);
    if (abi == ERG_MPI_UNKNOWN) {
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI", "%s has neither Open MPI's nor MPICH's ABI",
                 object.path);
        return NULL;
    }
    if (!__atomic_compare_exchange_n(&measured, &first, identity, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) &&
        first != identity) {
        erg_note(ERG_NOTE_UNAVAILABLE, "MPI", "%s is the second MPI library of this process",
                 object.path);
        return NULL;
    }
    return load(&abis[abi], library);
}
