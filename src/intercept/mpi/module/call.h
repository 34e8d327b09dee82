/* One MPI call while it is measured. */
#ifndef ERG_INTERCEPT_MPI_CALL_H
#define ERG_INTERCEPT_MPI_CALL_H

#include "intercept/mpi/module/library.h"
#include "record/activity.h"

#pragma GCC visibility push(hidden)

struct erg_mpi_bytes {
    uint64_t out, in;
};

struct erg_mpi_call {
    struct erg_call record;
    const struct erg_activity_kind *kind;
    struct erg_mpi_bytes bytes;
};

/* The return address in a frame. Once the frame has gone, it is soon overwritten. */
ERG_INLINE const void *erg_mpi_frame_mark(void *const *frame)
{
#if defined(__x86_64__) || defined(__aarch64__)
    return frame[1];
#else
    return frame;
#endif
}

/*
 * An error handler may leave a call by longjmp or by an exception. If that is why the thread seems
 * to be in a call, as seen from this new wrapper's frame, ends that call and returns true.
 */
bool erg_mpi_was_abandoned(void *const *frame);

/* False if the call is part of another, or is not recorded. frame is the wrapper's. */
ERG_INLINE bool erg_mpi_begin_inline(struct erg_mpi_call *call,
                                     const struct erg_activity_kind *kind, void *const *frame)
{
    if (ERG_LIKELY(erg_self) && ERG_UNLIKELY(erg_self->slot->call) && !erg_mpi_was_abandoned(frame))
        return false;
    erg_mpi_thread.frame = frame;
    erg_mpi_thread.frame_mark = erg_mpi_frame_mark(frame);
    call->kind = kind;
    call->bytes = (struct erg_mpi_bytes){0};
    return erg_call_begin(&call->record, kind);
}

ERG_INLINE void erg_mpi_end_inline(struct erg_mpi_call *call)
{
    erg_call_end(&call->record, call->bytes.out, call->bytes.in);
}

bool erg_mpi_begin(struct erg_mpi_call *call, const struct erg_activity_kind *kind,
                   void *const *frame);
void erg_mpi_end(struct erg_mpi_call *call);

#pragma GCC visibility pop

#endif
