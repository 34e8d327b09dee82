/* Made-up performance variables, described with the constants of this MPI's own header. */
#include <mpi.h>
#include <stdio.h>

enum {
    WRAPS,
    SECONDS,
    DEPTHS,
    STARTED,
    WINDOW,
    VARIABLES
};

static char handles[VARIABLES];
static MPI_Count starts;

int PMPI_T_pvar_get_num(int *count)
{
    *count = VARIABLES;
    return MPI_SUCCESS;
}

int PMPI_T_pvar_get_info(int index, char *name, int *name_size, int *verbosity, int *class,
                         MPI_Datatype *type, MPI_T_enum *values, char *text, int *text_size,
                         int *bind, int *is_read_only, int *is_continuous, int *is_atomic)
{
    const struct {
        const char *name;
        int class, bind;
        MPI_Datatype type;
    } variables[] = {{"wraps", MPI_T_PVAR_CLASS_COUNTER, MPI_T_BIND_NO_OBJECT, MPI_UNSIGNED},
                     {"seconds", MPI_T_PVAR_CLASS_TIMER, MPI_T_BIND_NO_OBJECT, MPI_DOUBLE},
                     {"depths", MPI_T_PVAR_CLASS_LEVEL, MPI_T_BIND_MPI_COMM, MPI_INT},
                     {"started", MPI_T_PVAR_CLASS_SIZE, MPI_T_BIND_NO_OBJECT, MPI_COUNT},
                     {"window", MPI_T_PVAR_CLASS_LEVEL, MPI_T_BIND_MPI_WIN, MPI_UNSIGNED_LONG}};

    snprintf(name, *name_size, "%s", variables[index].name);
    snprintf(text, *text_size, "made up");
    *class = variables[index].class;
    *bind = variables[index].bind;
    *type = variables[index].type;
    *values = MPI_T_ENUM_NULL;
    *verbosity = *is_read_only = *is_atomic = 0;
    *is_continuous = index != STARTED;
    return MPI_SUCCESS;
}

int PMPI_T_pvar_handle_alloc(MPI_T_pvar_session session, int index, void *object,
                             MPI_T_pvar_handle *handle, int *count)
{
    (void)session;
    *handle = (MPI_T_pvar_handle)&handles[index];
    *count = index == DEPTHS ? 2 : 1;
    return index == DEPTHS && *(MPI_Comm *)object != MPI_COMM_WORLD;
}

int PMPI_T_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    (void)session, (void)handle;
    return MPI_SUCCESS;
}

int PMPI_T_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    (void)session, (void)handle;
    starts++;
    return MPI_SUCCESS;
}

/* The two that accumulate advance with every reading. */
int PMPI_T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *value)
{
    static unsigned wraps;
    static double seconds;
    long index = (char *)handle - handles;

    (void)session;
    if (index == WRAPS) {
        *(unsigned *)value = wraps += 3000000000;
    } else if (index == SECONDS) {
        *(double *)value = seconds += 1.5;
    } else if (index == DEPTHS) {
        ((int *)value)[0] = -1;
        ((int *)value)[1] = 5;
    } else {
        *(MPI_Count *)value = starts << 33;
    }
    return MPI_SUCCESS;
}
