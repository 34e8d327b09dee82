#include "sources/sde/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/install.h"
#include "sources/sde/sde.h"

#define TEXT_OF(name) #name
#define NAME_OF(macro) TEXT_OF(macro)

static const struct erg_sde_reader *found;

static ergon_status_t refuse_other(void *its_function, struct erg_error *error)
{
    char ours[PATH_MAX];
    Dl_info other = {.dli_fname = "unknown"};

    dladdr(its_function, &other);
    return erg_fail(error, ERGON_UNAVAILABLE,
                    "the program publishes its events through another libsde (%s); start it "
                    "under ergon run -e, or with LD_PRELOAD=%s",
                    other.dli_fname, erg_install_path(ours, ERG_SDE_LIBRARY_PATH));
}

static ergon_status_t look_in(void *scope, struct erg_error *error)
{
    const struct erg_sde_reader *reader = dlsym(scope, NAME_OF(ERG_SDE_READER));
    void *function = reader ? NULL : dlsym(scope, "papi_sde_init");

    if (reader)
        ERG_PUBLISH(found, reader);
    return function ? refuse_other(function, error) : ERGON_OK;
}

ergon_status_t erg_sde_find_reader(const struct erg_sde_reader **reader, struct erg_error *error)
{
    static const char *const sonames[] = {"libsde.so.1", "libsde.so"};
    int saved = errno;

    *reader = ERG_ACQUIRE(found);
    if (*reader)
        return ERGON_OK;
    ergon_status_t status = look_in(RTLD_DEFAULT, error);

    /* One that came with a plug-in is not in the global scope. */
    for (size_t i = 0; i < ERG_COUNT(sonames) && status == ERGON_OK && !ERG_LOAD(found); i++) {
        void *loaded = dlopen(sonames[i], RTLD_LAZY | RTLD_NOLOAD);

        if (loaded) {
            status = look_in(loaded, error);
            dlclose(loaded);
        }
    }
    dlerror();
    errno = saved;
    *reader = ERG_ACQUIRE(found);
    return status;
}

ergon_status_t erg_sde_load_reader(const struct erg_sde_reader **reader, struct erg_error *error)
{
    char path[PATH_MAX];
    ergon_status_t status = erg_sde_find_reader(reader, error);

    if (status != ERGON_OK || *reader)
        return status;
    /* Global, so that it also wins over another libsde that a later library brings. */
    void *loaded = dlopen(erg_install_path(path, ERG_SDE_LIBRARY_PATH), RTLD_NOW | RTLD_GLOBAL);

    if (!loaded)
        return erg_fail(error, ERGON_UNAVAILABLE, "libsde does not load: %s", dlerror());
    look_in(loaded, NULL);
    *reader = ERG_ACQUIRE(found);
    return *reader ? ERGON_OK
                   : erg_fail(error, ERGON_UNAVAILABLE, "%s is from another release", path);
}

ergon_status_t erg_sde_load_library(const char *file, struct erg_error *error)
{
    const struct erg_sde_reader *reader;
    char path[PATH_MAX];
    ergon_status_t status = erg_sde_load_reader(&reader, error);

    if (status != ERGON_OK)
        return status;
    if (!*file)
        return erg_fail(error, ERGON_INVALID, "the library's name is empty");
    /* dlopen would look for a bare name everywhere but here. */
    bool is_here = !strchr(file, '/') && access(file, F_OK) == 0;
    void *library = dlopen(is_here ? erg_path_join(path, ".", file) : file, RTLD_LAZY | RTLD_LOCAL);

    if (!library)
        return erg_fail(error, ERGON_NOT_FOUND, "cannot open the library: %s", dlerror());
    void *hook = dlsym(library, "papi_sde_hook_list_events");

    if (!hook)
        return erg_fail(error, ERGON_INVALID,
                        "%s has no papi_sde_hook_list_events, so its events are known only while "
                        "it runs",
                        file);
    reader->run_hook(hook);
    return ERGON_OK;
}
