/* Talking to a run's collector on this node, and starting one if there is none. */
#ifndef ERG_SESSION_PROTOCOL_H
#define ERG_SESSION_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* The collector finds its lock held, and its socket listening, on these descriptors. */
enum {
    ERG_COLLECTOR_LOCK_FD = 3,
    ERG_COLLECTOR_SOCKET_FD = 4
};

enum erg_request_kind {
    /* The run lasts at least until this connection leaves or closes. ERGON_CONFLICT: this rank
       has been in it before, so the launcher has used its id for a second run. */
    ERG_REQUEST_JOIN,
    /* Count the selected events of a process from now, or from its next exec; read them. */
    ERG_REQUEST_COUNT,
    ERG_REQUEST_COUNT_FROM_EXEC,
    ERG_REQUEST_READ,
    /* Only the reply's pid is wanted. */
    ERG_REQUEST_IDENTIFY,
    /* If nobody else is left, the reply comes once the node's file is written. */
    ERG_REQUEST_LEAVE,
    /* Bring the node's file up to date. */
    ERG_REQUEST_SYNC
};

struct erg_request {
    uint32_t kind;
    int32_t pid;
    int32_t rank, local_ranks; /* as in struct erg_launcher, with JOIN */
    uint64_t deadline_ns;      /* after which the asker no longer waits */
};

struct erg_reply {
    bool was_last; /* to leave */
    int32_t pid;   /* the asker's, as the collector sees it; 0 if it cannot */
    struct erg_error error;
};

/* A connection, or -1 if no collector listens. */
int erg_collector_connect(const char *folder);

/* Takes the folder's lock and listens on its socket; ERGON_CONFLICT if a collector holds it. */
ergon_status_t erg_collector_listen(const char *folder, int *lock, int *listener,
                                    struct erg_error *error);

/*
 * Starts a collector and connects to it; ERGON_CONFLICT if one holds the folder's lock. It is
 * detached, and has none of the caller's descriptors. With result NULL it writes to where the
 * folder's first collector did.
 */
ergon_status_t erg_collector_start(const char *folder, const char *result, int *connection,
                                   struct erg_error *error);

/* False if the collector is gone or did not answer in time. */
bool erg_collector_ask(int connection, struct erg_request request, struct erg_reply *reply,
                       int timeout_ms);

#endif
