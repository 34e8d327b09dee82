#include "sources/mpi_t/library.h"

#include <stdlib.h>

#include "base/mpi_abi.h"
#include "base/text.h"

/* Counted from the ABI's first class. */
enum {
    CLASS_COUNTER = 6,
    CLASS_TIMER = 8
};

/* A constant is a variable's address in Open MPI, and a number in MPICH. */
struct constant {
    const char *symbol;
    uint32_t number;
};

static const struct constant world = {"ompi_mpi_comm_world", 0x44000000};
static const struct constant self = {"ompi_mpi_comm_self", 0x44000001};
static const struct {
    struct constant handle;
    enum erg_pvar_type type;
} types[] = {
    {{"ompi_mpi_int", 0x4c000405}, ERG_PVAR_INT},
    {{"ompi_mpi_unsigned", 0x4c000406}, ERG_PVAR_UNSIGNED},
    {{"ompi_mpi_unsigned_long", 0x4c000808}, ERG_PVAR_64_BITS},
    {{"ompi_mpi_unsigned_long_long", 0x4c000819}, ERG_PVAR_64_BITS},
    {{"ompi_mpi_count", 0x4c000845}, ERG_PVAR_64_BITS},
    {{"ompi_mpi_double", 0x4c00080b}, ERG_PVAR_DOUBLE},
};

union handle {
    uintptr_t address;
    uint32_t number;
};

static struct {
    void *library, *session;
    bool is_open_mpi;
    int first_class, bound_to_nothing; /* the next number means bound to a communicator */
    void (*at_finalize)(void);

    int (*Initialized)(int *flag);
    int (*Finalized)(int *flag);
    int (*Query_thread)(int *level);
    int (*Comm_create_keyval)(int (*copy)(uintptr_t, int, void *, void *, void *, int *),
                              int (*delete)(void), int *key, void *state);
    int (*Comm_set_attr)(uintptr_t comm, int key, void *value);
    int (*Comm_free_keyval)(int *key);
    int (*T_init_thread)(int required, int *provided);
    int (*T_finalize)(void);
    int (*T_pvar_get_num)(int *count);
    int (*T_pvar_get_info)(int index, char *name, int *name_size, int *verbosity, int *class,
                           union handle *type, void **values, char *text, int *text_size, int *bind,
                           int *is_read_only, int *is_continuous, int *is_atomic);
    int (*T_pvar_session_create)(void **session);
    int (*T_pvar_session_free)(void **session);
    int (*T_pvar_handle_alloc)(void *session, int index, void *object, void **handle, int *count);
    int (*T_pvar_handle_free)(void *session, void **handle);
    int (*T_pvar_start)(void *session, void *handle);
    int (*T_pvar_read)(void *session, void *handle, void *elements);
} mpi;

/* The program's own copy of a variable comes first. */
static void *symbol(const char *name)
{
    void *global = erg_loaded_symbol(RTLD_DEFAULT, name);

    return global ? global : erg_loaded_symbol(mpi.library, name);
}

static union handle handle_of(struct constant constant)
{
    union handle handle = {0};

    if (mpi.is_open_mpi)
        handle.address = (uintptr_t)symbol(constant.symbol);
    else
        handle.number = constant.number;
    return handle;
}

#define BIND(name) (mpi.name = symbol("PMPI_" #name))

static ergon_status_t bind_library(struct erg_error *error)
{
    struct erg_loaded object;

    if (mpi.T_pvar_read)
        return ERGON_OK;
    if (!erg_loaded_find("PMPI_Comm_rank", "/libmpi", &mpi.library))
        return erg_fail(error, ERGON_NOT_FOUND, "this process has no MPI library");
    erg_loaded_by_address(symbol("PMPI_Comm_rank"), &object);
    enum erg_mpi_abi abi = erg_mpi_abi_of(mpi.library, &object);
    mpi.is_open_mpi = abi == ERG_MPI_OPEN_MPI;
    mpi.first_class = mpi.is_open_mpi ? 0 : 240;
    mpi.bound_to_nothing = mpi.is_open_mpi ? 0 : 9700;
    if (abi == ERG_MPI_UNKNOWN)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s has neither Open MPI's nor MPICH's ABI",
                        object.path);
    if (!(BIND(Initialized) && BIND(Finalized) && BIND(Query_thread) && BIND(Comm_create_keyval) &&
          BIND(Comm_set_attr) && BIND(Comm_free_keyval) && BIND(T_init_thread) &&
          BIND(T_finalize) && BIND(T_pvar_get_num) && BIND(T_pvar_get_info) &&
          BIND(T_pvar_session_create) && BIND(T_pvar_session_free) && BIND(T_pvar_handle_alloc) &&
          BIND(T_pvar_handle_free) && BIND(T_pvar_start) && BIND(T_pvar_read)))
        return erg_fail(error, ERGON_UNAVAILABLE, "%s has no tool interface", object.path);
    return ERGON_OK;
}

static int do_not_copy(uintptr_t comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    *flag = 0;
    return 0;
}

static int finish(void)
{
    mpi.at_finalize();
    mpi.T_pvar_session_free(&mpi.session);
    mpi.T_finalize();
    return 0;
}

ergon_status_t erg_pvars_start(void (*at_finalize)(void), struct erg_error *error)
{
    ergon_status_t status = bind_library(error);
    int is_initialized = 0, is_finalized = 0, level = 0, key;

    if (status != ERGON_OK)
        return status;
    mpi.Initialized(&is_initialized);
    mpi.Finalized(&is_finalized);
    if (is_finalized)
        return erg_fail(error, ERGON_UNAVAILABLE, "MPI has been finalized");
    if (!is_initialized)
        return erg_fail(error, ERGON_NOT_FOUND, "MPI has not been initialized");
    /* Open MPI makes the level that is asked for here the whole library's. */
    mpi.Query_thread(&level);
    if (mpi.T_init_thread(level, &level) != 0 || mpi.T_pvar_session_create(&mpi.session) != 0)
        return erg_fail(error, ERGON_UNAVAILABLE, "the MPI library's tool interface did not start");

    /* The first thing that MPI_Finalize does is to delete the attributes of MPI_COMM_SELF. */
    mpi.at_finalize = at_finalize;
    mpi.Comm_create_keyval(do_not_copy, finish, &key, NULL);
    mpi.Comm_set_attr(mpi.is_open_mpi ? handle_of(self).address : self.number, key, NULL);
    mpi.Comm_free_keyval(&key);
    return ERGON_OK;
}

bool erg_pvars_start_alone(void)
{
    static const char *const names[] = {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
    int level;

    for (size_t i = 0; i < ERG_COUNT(names); i++)
        if (dlopen(names[i], RTLD_LAZY | RTLD_GLOBAL))
            return bind_library(NULL) == ERGON_OK && mpi.T_init_thread(0, &level) == 0;
    return false;
}

int erg_pvars_count(void)
{
    int count = 0;

    return mpi.T_pvar_get_num(&count) == 0 ? count : 0;
}

bool erg_pvar_describe(int index, struct erg_pvar *pvar, struct erg_event *event)
{
    int name_size = sizeof event->name, text_size = sizeof event->description;
    int class, bind, is_continuous, unused;
    union handle type = {0};
    void *values;

    *event = (struct erg_event){.scope = ERG_SCOPE_PROCESS, .is_in_process = true};
    if (mpi.T_pvar_get_info(index, event->name, &name_size, &unused, &class, &type, &values,
                            event->description, &text_size, &bind, &unused, &is_continuous,
                            &unused) != 0)
        return false;
    *pvar = (struct erg_pvar){.index = index,
                              .type = ERG_PVAR_OTHER,
                              .is_continuous = is_continuous,
                              .is_of_communicator = bind == mpi.bound_to_nothing + 1,
                              .is_of_other_object = bind > mpi.bound_to_nothing + 1};
    for (size_t i = 0; i < ERG_COUNT(types); i++)
        if (type.address == handle_of(types[i].handle).address)
            pvar->type = types[i].type;
    class -= mpi.first_class;
    event->is_real = pvar->type == ERG_PVAR_DOUBLE;
    event->is_level = class < CLASS_COUNTER || class > CLASS_TIMER;
    if (class == CLASS_TIMER && event->is_real)
        erg_copy(event->unit, sizeof event->unit, "s");
    return true;
}

/* Open MPI offers the variables of a transport that it does not use, and crashes on them. */
static bool is_of_unused_transport(const char *name)
{
    if (!mpi.is_open_mpi || !erg_starts_with(name, "mtl_"))
        return false;
    const char *pml = getenv("OMPI_MCA_pml"), *mtl = getenv("OMPI_MCA_mtl");
    const char *rest = name + strlen("mtl_");
    return !pml || !mtl || strcmp(pml, "cm") != 0 || !erg_starts_with(rest, mtl) ||
           rest[strlen(mtl)] != '_';
}

ergon_status_t erg_pvar_open(struct erg_pvar *pvar, const char *name, struct erg_error *error)
{
    union handle comm = handle_of(world);

    if (pvar->is_of_other_object)
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "it belongs to a window, file or other object of the program's");
    if (is_of_unused_transport(name))
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "it is safe to read only in a run that chooses its transport, as with: "
                        "mpirun --mca pml cm --mca mtl psm2");
    if (pvar->type == ERG_PVAR_OTHER)
        return erg_fail(error, ERGON_UNAVAILABLE, "its value is not a number");
    int result =
        mpi.T_pvar_handle_alloc(mpi.session, pvar->index, pvar->is_of_communicator ? &comm : NULL,
                                &pvar->handle, &pvar->elements);
    if (result == 0 && !pvar->is_continuous &&
        (result = mpi.T_pvar_start(mpi.session, pvar->handle)))
        erg_pvar_close(pvar);
    if (result == 0)
        return ERGON_OK;
    pvar->handle = NULL;
    return erg_fail(error, ERGON_UNAVAILABLE, "the MPI library refused it with error %d", result);
}

bool erg_pvar_read(const struct erg_pvar *pvar, void *elements)
{
    return mpi.T_pvar_read(mpi.session, pvar->handle, elements) == 0;
}

void erg_pvar_close(struct erg_pvar *pvar)
{
    mpi.T_pvar_handle_free(mpi.session, &pvar->handle);
    pvar->handle = NULL;
}
