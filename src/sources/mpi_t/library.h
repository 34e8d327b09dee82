/*
 * The tool interface of the process's MPI library. It needs no mpi.h: a handle is passed as a word,
 * and the few constants are fixed by Open MPI's and MPICH's ABIs. The caller does the locking.
 */
#ifndef ERG_SOURCES_MPI_T_LIBRARY_H
#define ERG_SOURCES_MPI_T_LIBRARY_H

#include "counters/event.h"

enum erg_pvar_type {
    ERG_PVAR_INT,
    ERG_PVAR_UNSIGNED,
    ERG_PVAR_64_BITS,
    ERG_PVAR_DOUBLE,
    ERG_PVAR_OTHER
};

struct erg_pvar {
    int index;
    enum erg_pvar_type type;
    bool is_continuous, is_of_communicator, is_of_other_object;

    /* Once it is open. */
    void *handle;
    int elements;
};

/*
 * Starts the interface. ERGON_NOT_FOUND while no MPI runs here, which may change; ERGON_UNAVAILABLE
 * if it never will start. at_finalize is called when MPI_Finalize begins.
 */
ergon_status_t erg_pvars_start(void (*at_finalize)(void), struct erg_error *error);

/* The same in a process that will never call MPI_Init. Variables can be described, not opened. */
bool erg_pvars_start_alone(void);

int erg_pvars_count(void);

/* False for an index whose variable has gone. */
bool erg_pvar_describe(int index, struct erg_pvar *pvar, struct erg_event *event);

/* A variable of a communicator is opened for MPI_COMM_WORLD. */
ergon_status_t erg_pvar_open(struct erg_pvar *pvar, const char *name, struct erg_error *error);
bool erg_pvar_read(const struct erg_pvar *pvar, void *elements);
void erg_pvar_close(struct erg_pvar *pvar);

#endif
