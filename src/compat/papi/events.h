/* Between events' names, codes and descriptions. */
#ifndef ERG_COMPAT_PAPI_EVENTS_H
#define ERG_COMPAT_PAPI_EVENTS_H

#include <stdbool.h>

/* Whether the event really opens. Notes no failure. */
bool erg_papi_event_opens(int code);

#endif
