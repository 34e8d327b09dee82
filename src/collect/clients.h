/* The collector's connections. */
#ifndef ERG_COLLECT_CLIENTS_H
#define ERG_COLLECT_CLIENTS_H

#include "session/protocol.h"
#include "store/heap.h"

struct erg_client {
    int fd;
    bool holds_run;   /* it has yet to ask, or has joined and not left */
    bool has_request; /* and awaits the reply */
    struct erg_request request;
};

#define ERG_CLIENTS_EACH(client, clients) ERG_ARRAY_EACH (struct erg_client, client, clients)

/*
 * Waits until the deadline, a client or a signal, then accepts connections, takes their requests
 * and drops the closed ones. Returns whether signal_fd had something, which it then has read.
 */
bool erg_clients_wait(struct erg_array *clients, int signal_fd, uint64_t deadline_ns);

/* error is NULL for success. */
void erg_client_reply(struct erg_client *client, bool was_last, const struct erg_error *error);

#endif
