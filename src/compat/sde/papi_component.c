/* An event's code is its index. All of PAPI's event sets share one watch of it, under its lock. */
#include "papi_component.h"

#include <dlfcn.h>
#include <string.h>

#include "created.h"
#include "lock.h"
#include "registry.h"

enum {
    NEEDS_POLLING = 0xff
};

static void (*check_overflow)(uint32_t code, long long value);

static struct erg_sde_entry *event_at(uint32_t code)
{
    return code < (uint32_t)sde_ti_get_num_reg_events() ? erg_sde_entry_at(code) : NULL;
}

static enum erg_sde_kind kind_of(const struct erg_sde_entry *entry)
{
    erg_sde_lock_read();
    enum erg_sde_kind kind = erg_sde_is_live(entry) ? entry->kind : ERG_SDE_UNREGISTERED;
    erg_sde_unlock_read();
    return kind;
}

static struct erg_sde_watch *watch_of(struct erg_sde_entry *entry)
{
    if (entry && !entry->papi_watch)
        entry->papi_watch = ERG_SDE_READER.open(entry->name, ERG_SDE_AS_PAPI);
    return entry ? entry->papi_watch : NULL;
}

int sde_ti_name_to_code(const char *name, uint32_t *code)
{
    if (!strstr(name, "::") || !erg_sde_lock_write())
        return SDE_ENOEVNT;
    struct erg_sde_entry *entry = erg_sde_intern(name, "", "");

    erg_sde_unlock_write();
    if (!entry)
        return SDE_ENOMEM;
    *code = entry->index;
    return SDE_OK;
}

int sde_ti_get_num_reg_events(void)
{
    erg_sde_lock_read();
    uint32_t count = erg_sde_event_count();
    erg_sde_unlock_read();
    return (int)count;
}

static char *text_of(uint32_t code, bool prefers_description)
{
    erg_sde_lock_read();
    const struct erg_sde_entry *entry = event_at(code);
    char *text = entry && (entry->handle || !entry->ended) ? (char *)entry->name : NULL;

    if (text && prefers_description && entry->description && entry->description[0])
        text = entry->description;
    erg_sde_unlock_read();
    return text;
}

char *sde_ti_get_event_name(int code)
{
    return text_of(code, false);
}

char *sde_ti_get_event_description(int code)
{
    return text_of(code, true);
}

int sde_ti_read_counter(uint32_t code, long long *result)
{
    struct erg_sde_entry *entry = event_at(code);
    struct erg_sde_value value;
    void *copy;

    if (!watch_of(entry))
        return SDE_EINVAL;
    ERG_SDE_READER.read(entry->papi_watch, &value);
    /* PAPI's callers expect -1, and no error, for an event that has not appeared. */
    *result = value.cause ? -1 : value.number.integer;
    if (value.traits.shape != ERG_SDE_NUMBER && ERG_SDE_READER.copy(entry->name, false, &copy))
        *result = (intptr_t)copy;
    return value.is_known && value.cause ? SDE_EINVAL : SDE_OK;
}

int sde_ti_write_counter(uint32_t code, long long value)
{
    struct erg_sde_watch *watch = watch_of(event_at(code));

    return watch && ERG_SDE_READER.write(watch, (union erg_number){value}) ? SDE_OK : SDE_EINVAL;
}

int sde_ti_reset_counter(uint32_t code)
{
    struct erg_sde_watch *watch = watch_of(event_at(code));

    return watch && ERG_SDE_READER.restart(watch) ? SDE_OK : SDE_EINVAL;
}

int sde_ti_is_simple_counter(uint32_t code)
{
    return kind_of(event_at(code)) == ERG_SDE_VARIABLE;
}

int sde_ti_is_counter_set_to_overflow(uint32_t code)
{
    const struct erg_sde_entry *entry = event_at(code);

    return entry && entry->papi_overflows && kind_of(entry) != ERG_SDE_CREATED;
}

static void report_increment(void *context, enum erg_sde_news news, union erg_number number)
{
    const struct erg_sde_entry *entry = context;
    uint64_t zero = ERG_ACQUIRE(entry->zero);

    (void)number;
    (void)news;
    check_overflow(entry->index, (long long)(erg_sde_created_sum(entry) - zero));
}

int sde_ti_set_counter_overflow(uint32_t code, int threshold)
{
    struct erg_sde_entry *entry = event_at(code);
    enum erg_sde_kind kind = kind_of(entry);

    if (!watch_of(entry) || kind == ERG_SDE_RECORDER || kind == ERG_SDE_COUNTING_SET)
        return threshold > 0 ? SDE_EINVAL : SDE_OK;
    entry->papi_overflows = threshold > 0;
    if (kind != ERG_SDE_CREATED && kind != ERG_SDE_UNREGISTERED)
        return NEEDS_POLLING;
    if (!check_overflow)
        *(void **)&check_overflow = dlsym(RTLD_DEFAULT, "papi_sde_check_overflow_status");
    /* It stays on: another of PAPI's sets may have a threshold for the same event. */
    if (check_overflow && threshold > 0 &&
        !ERG_SDE_READER.listen(entry->papi_watch, false, report_increment, entry))
        return SDE_ENOMEM;
    return SDE_OK;
}

int sde_ti_shutdown(void)
{
    return SDE_OK;
}
