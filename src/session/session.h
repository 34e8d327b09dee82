/* One process's part in a run: joining it, passing it on to children, and leaving it. */
#ifndef ERG_SESSION_SESSION_H
#define ERG_SESSION_SESSION_H

#include <limits.h>
#include <sys/types.h>

#include "session/launcher.h"
#include "session/protocol.h"

struct erg_session {
    char result[PATH_MAX]; /* absolute */
    char folder[PATH_MAX];
    uint64_t token;
    uint64_t pid_space; /* the PID namespace of whoever joined */
    uint64_t salt;      /* 0 if that is the collector's; else it tells equal pids apart */
    struct erg_launcher launcher;
    int connection;      /* while open, the run cannot end; or -1 */
    bool under_run;      /* an `ergon run` above this process will show the warnings */
    bool prints_summary; /* this node does */
};

/*
 * Begins a run, or joins the one that another rank has begun. With name NULL the result is the
 * first free run-N.ergon. ERGON_UNAVAILABLE means that the result is fine but the node is not.
 * It sets variables, for the collector and for children.
 */
ergon_status_t erg_session_begin(struct erg_session *session, const char *name, bool force,
                                 bool under_run, struct erg_error *error);

/* Whether an ancestor has passed on a run with the result that ERGON_OUTPUT names. */
bool erg_session_is_inherited(void);

/* Joins that run. ERGON_BAD_STATE if it is over. */
ergon_status_t erg_session_inherit(struct erg_session *session, struct erg_error *error);

void erg_session_disconnect(struct erg_session *session);

/* Connects again after the collector has died, and starts a new one. */
ergon_status_t erg_session_reconnect(struct erg_session *session, struct erg_error *error);

/* The caller's pid and salt for erg_segment_identify: a container has pids of its own. */
pid_t erg_session_identify(const struct erg_session *session, uint64_t *salt);

/* Has the collector count or read the selected events of a process. Waits 2 s at most. */
void erg_session_count(const struct erg_session *session, enum erg_request_kind kind, pid_t pid);

/* If the caller is the node's last, waits until the node's file is written. */
ergon_status_t erg_session_leave(struct erg_session *session, bool *was_last,
                                 struct erg_error *error);

/* If this node still holds measurements for the result, brings its file up to date with them. */
ergon_status_t erg_session_sync(const char *result, struct erg_error *error);

#endif
