/*
 * The one real-time signal that overflows arrive by. It is taken at first use, from among those
 * that the program has left alone. A signal that arrives after erg_unlisten is dropped.
 */
#ifndef ERG_COUNTERS_SIGNALS_H
#define ERG_COUNTERS_SIGNALS_H

#include "base/error.h"

struct erg_listener;
typedef void erg_signal_callback(void *context, void *ucontext);

/* Both call back on the calling thread: when fd has news, or every ms of the thread's CPU time. */
ergon_status_t erg_listen_to_descriptor(struct erg_listener **listener, int fd,
                                        erg_signal_callback *callback, void *context,
                                        struct erg_error *error);
ergon_status_t erg_listen_to_cpu_time(struct erg_listener **listener, erg_signal_callback *callback,
                                      void *context, struct erg_error *error);

/* Clears *listener, which may be NULL already. */
void erg_unlisten(struct erg_listener **listener);

/* The instruction that a signal interrupted, or NULL. */
void *erg_interrupted_address(const void *ucontext);

#endif
