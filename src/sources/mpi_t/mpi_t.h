/* What the rest of Ergon tells the source of MPI's performance variables. */
#ifndef ERG_SOURCES_MPI_T_H
#define ERG_SOURCES_MPI_T_H

/* MPI_Init has returned: opens the variables that were asked for before. */
void erg_mpi_t_started(void);

/* For a command that is no MPI program: loads the system's MPI, so that it can be listed. */
void erg_mpi_t_load_for_listing(void);

#endif
