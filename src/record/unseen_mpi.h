/* Telling the user when a program's MPI calls do not pass through the preload. */
#ifndef ERG_RECORD_UNSEEN_MPI_H
#define ERG_RECORD_UNSEEN_MPI_H

#include <stdbool.h>

/* For the start of a process, and for the end of one in which no MPI_Init was seen. */
void erg_note_unseen_mpi(bool is_ending);

#endif
