/* See erg_note in process.h. */
#ifndef ERG_RECORD_NOTES_H
#define ERG_RECORD_NOTES_H

#include <stdbool.h>

/* For a new segment. Notes go to stderr too if aloud, as when no summary will show them. */
void erg_notes_start(bool aloud);

#endif
