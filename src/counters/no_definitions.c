/* Stands in until src/counters/metrics defines these. */
#include "counters/definitions.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
__attribute__((weak)) ergon_status_t erg_derived_find(const char *name, struct erg_event *event,
                                                      struct erg_error *error)
{
    return ERGON_NOT_FOUND;
}
__attribute__((weak)) bool erg_derived_list(erg_event_visitor *visit, void *context)
{
    return true;
}
__attribute__((weak)) bool erg_file_events_visit(const char *name, erg_file_event_visitor *visit,
                                                 void *context)
{
    return true;
}
