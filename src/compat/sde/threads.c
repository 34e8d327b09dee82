#include "threads.h"

#include <string.h>

#include "lock.h"

struct seat {
    struct erg_sde_thread thread;
    bool is_taken;
    struct seat *next;
};

ERG_THREAD_LOCAL struct erg_sde_thread erg_sde_thread;

static ERG_THREAD_LOCAL struct seat *my_seat;
static struct seat *seats;
static pthread_key_t seat_key;
static bool has_seat_key;

static void leave_seat(void *seat)
{
    erg_sde_thread = (struct erg_sde_thread){0};
    my_seat = NULL;
    ERG_PUBLISH(((struct seat *)seat)->is_taken, false);
}

/* At load, when a key is still one of the first few, whose values need no malloc. */
__attribute__((constructor)) static void create_seat_key(void)
{
    has_seat_key = pthread_key_create(&seat_key, leave_seat) == 0;
}

static struct seat *take_seat(void)
{
    struct seat *seat = ERG_ACQUIRE(seats);

    for (; seat; seat = seat->next) {
        if (!ERG_LOAD(seat->is_taken) && !__atomic_test_and_set(&seat->is_taken, __ATOMIC_ACQUIRE))
            return seat;
    }
    seat = erg_sde_alloc(sizeof *seat, _Alignof(struct seat));
    if (seat) {
        seat->is_taken = true;
        ERG_SDE_PUSH(seats, seat);
    }
    return seat;
}

static bool grow(struct erg_sde_thread *thread, uint32_t index)
{
    uint32_t count = ERG_MAX(2 * index, 16);
    struct erg_sde_shares *shares = erg_sde_alloc(count * sizeof *shares, sizeof *shares);

    if (!shares)
        return false;
    if (thread->shares)
        memcpy(shares, thread->shares, thread->share_count * sizeof *shares);
    *thread = (struct erg_sde_thread){shares, count};
    return true;
}

struct erg_sde_shares *erg_sde_my_shares(const struct erg_sde_entry *entry)
{
    if (!my_seat) {
        my_seat = take_seat();
        if (!my_seat)
            return NULL;
        if (has_seat_key)
            pthread_setspecific(seat_key, my_seat);
    }
    if (entry->index >= my_seat->thread.share_count && !grow(&my_seat->thread, entry->index))
        return NULL;
    erg_sde_thread = my_seat->thread;
    return &erg_sde_thread.shares[entry->index];
}
