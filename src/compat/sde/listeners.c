#include "listeners.h"

#include <errno.h>
#include <sched.h>

#include "lock.h"

/* Stays on its entry's list, and is taken again by a later listener. */
struct erg_sde_ear {
    erg_sde_listener *listener;
    void *context;
    unsigned calls; /* in progress */
    bool is_taken, hears_elements;
    struct erg_sde_ear *next;
};

static ERG_THREAD_LOCAL struct erg_sde_ear *calling;

struct erg_sde_ear *erg_sde_add_listener(struct erg_sde_entry *entry, bool to_elements,
                                         erg_sde_listener *listener, void *context)
{
    struct erg_sde_ear *ear = entry->ears;

    while (ear && (ERG_ACQUIRE(ear->is_taken) || ear->hears_elements != to_elements))
        ear = ear->next;
    if (!ear) {
        ear = erg_sde_alloc(ERG_SDE_LINE, ERG_SDE_LINE);
        if (!ear)
            return NULL;
        ear->hears_elements = to_elements;
        ear->next = entry->ears;
        ERG_PUBLISH(entry->ears, ear);
    }
    ERG_STORE(ear->is_taken, true);
    ear->context = context;
    ERG_PUBLISH(ear->listener, listener);
    erg_sde_update_gate(entry);
    return ear;
}

bool erg_sde_has_listener(const struct erg_sde_entry *entry)
{
    for (const struct erg_sde_ear *ear = entry->ears; ear; ear = ear->next) {
        if (ERG_LOAD(ear->listener) && ear->hears_elements == (entry->kind == ERG_SDE_RECORDER))
            return true;
    }
    return false;
}

void erg_sde_remove_listener(struct erg_sde_entry *entry, struct erg_sde_ear *ear)
{
    /* In a forked child, this first forgets the calls of the threads that are gone. */
    erg_sde_lock_read();
    erg_sde_unlock_read();
    /* Sequentially consistent with tell: either it sees no listener, or we see its call. */
    __atomic_store_n(&ear->listener, NULL, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&ear->calls, __ATOMIC_SEQ_CST) > (calling == ear))
        sched_yield();
    ERG_PUBLISH(ear->is_taken, false);
    /* A gate that stays shut is slower, but right. */
    if (erg_sde_lock_write()) {
        erg_sde_update_gate(entry);
        erg_sde_unlock_write();
    }
}

void erg_sde_forget_listeners(void)
{
    for (uint32_t i = 0; i < erg_sde_event_count(); i++) {
        struct erg_sde_entry *entry = erg_sde_entry_at(i);

        for (struct erg_sde_ear *ear = entry->ears; ear; ear = ear->next) {
            ear->listener = NULL;
            ear->calls = calling == ear;
        }
        if (entry->ears)
            erg_sde_update_gate(entry);
    }
}

void erg_sde_tell_listeners(const struct erg_sde_entry *entry, enum erg_sde_news news,
                            union erg_number number)
{
    if (calling)
        return;
    int saved = errno;

    for (struct erg_sde_ear *ear = ERG_ACQUIRE(entry->ears); ear; ear = ear->next) {
        if (!ERG_LOAD(ear->listener) || ear->hears_elements == (news == ERG_SDE_INCREMENT))
            continue;
        calling = ear;
        __atomic_add_fetch(&ear->calls, 1, __ATOMIC_SEQ_CST);
        erg_sde_listener *listener = __atomic_load_n(&ear->listener, __ATOMIC_SEQ_CST);

        if (listener)
            listener(ear->context, news, number);
        __atomic_sub_fetch(&ear->calls, 1, __ATOMIC_RELEASE);
    }
    calling = NULL;
    errno = saved;
}

bool erg_sde_is_telling_of_element(void)
{
    return calling && calling->hears_elements;
}
