/* How a process was started: its CPU binding, and the variables that steer MPI, OpenMP and GPUs. */
#ifndef ERG_SEGMENT_CONTEXT_H
#define ERG_SEGMENT_CONTEXT_H

#include "segment/writer.h"

/* Fills the header's binding and variables from the calling thread. */
void erg_segment_note_context(struct erg_segment *segment);

#endif
