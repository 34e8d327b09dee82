/* What Ergon's functions return. The values never change; later releases may add more. */
#ifndef ERGON_STATUS_H
#define ERGON_STATUS_H

typedef enum ergon_status {
    ERGON_OK = 0,
    ERGON_INVALID = 1,     /* a bad argument or malformed input */
    ERGON_NOT_FOUND = 2,   /* nothing has that name */
    ERGON_UNAVAILABLE = 3, /* known, but this machine does not have it */
    ERGON_DENIED = 4,      /* this user may not */
    ERGON_CONFLICT = 5,    /* taken already, or impossible together with something else */
    ERGON_BAD_STATE = 6,   /* not possible at this point, such as reading before starting */
    ERGON_NO_MEMORY = 7,
    ERGON_SYSTEM = 8 /* a system call or another library failed */
} ergon_status_t;

#endif
