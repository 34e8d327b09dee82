/* Only the preload can measure MPI. A program that is merely linked with libergon is told so. */
#ifndef ERG_RECORD_UNSEEN_MPI_H
#define ERG_RECORD_UNSEEN_MPI_H

/* For the start of a process, and again for its end, as MPI may arrive by dlopen. */
void erg_note_unseen_mpi(void);

#endif
