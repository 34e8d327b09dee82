/* Overflow handlers, and the histograms of PAPI_profil that are built on them. */
#include <stdlib.h>
#include <string.h>

#include "compat/papi/failure.h"
#include "compat/papi/sets.h"

enum {
    VECTOR_BITS = 64,
    SCALE_SHIFT = 17,   /* a scale of 1 << 17 gives each byte of code its own bucket */
    CATCH_ALL_SCALE = 2 /* with an address of 0: one bucket for whatever no other takes */
};

struct erg_papi_profile {
    int flags, count;
    size_t width; /* of a bucket */
    uint64_t random;
    PAPI_sprofil_t histograms[];
};

static unsigned random_16_bits(struct erg_papi_profile *profile)
{
    profile->random = profile->random * 6364136223846793005U + 1442695040888963407U;
    return profile->random >> 48;
}

/* A full bucket stays full: starting again from 0 would hide the hottest code. */
static void count_in(struct erg_papi_profile *profile, void *bucket)
{
    uint64_t count = profile->width == 2   ? *(uint16_t *)bucket
                     : profile->width == 4 ? *(uint32_t *)bucket
                                           : *(uint64_t *)bucket;

    if (count == UINT64_MAX >> (64 - 8 * profile->width) ||
        (profile->flags & PAPI_PROFIL_RANDOM && random_16_bits(profile) < 0x4000) ||
        (profile->flags & PAPI_PROFIL_COMPRESS && random_16_bits(profile) < count))
        return;
    if (profile->width == 2)
        ++*(uint16_t *)bucket;
    else if (profile->width == 4)
        ++*(uint32_t *)bucket;
    else
        ++*(uint64_t *)bucket;
}

/* Where histograms overlap, the one that starts nearest below the address takes the sample. */
static void take_sample(struct erg_papi_profile *profile, uintptr_t address)
{
    uintptr_t nearest = 0;
    void *bucket = NULL;

    for (int i = 0; i < profile->count; i++) {
        const PAPI_sprofil_t *histogram = &profile->histograms[i];
        uintptr_t start = (uintptr_t)histogram->pr_off;

        if (start == 0 && histogram->pr_scale == CATCH_ALL_SCALE) {
            bucket = bucket ? bucket : histogram->pr_base;
        } else if (address >= start && start >= nearest) {
            size_t index =
                (unsigned __int128)(address - start) * histogram->pr_scale >> SCALE_SHIFT;

            if (index < histogram->pr_size / profile->width) {
                nearest = start;
                bucket = (char *)histogram->pr_base + index * profile->width;
            }
        }
    }
    if (bucket)
        count_in(profile, bucket);
}

static void overflowed(struct erg_set *engine, unsigned index, void *address, void *ucontext,
                       void *context)
{
    const struct erg_papi_set *set = context;
    const struct erg_papi_member *member = &set->members[index];

    (void)engine;
    if (ERG_LOAD(set->is_abandoned))
        return;
    if (member->profile)
        take_sample(member->profile, (uintptr_t)address);
    else
        member->handler(set->handle, address, (long long)(1ULL << index), ucontext);
}

/* The index of the event in a set that may take this threshold, or a failure. */
static int find_member(int handle, int code, int threshold, struct erg_papi_set **set)
{
    int result = erg_papi_set_get_stopped(handle, set);

    if (result != PAPI_OK)
        return result;
    if ((*set)->options.modes & (PAPI_ATTACHED | PAPI_CPU_ATTACHED))
        return erg_papi_fail(PAPI_EINVAL, "an attached set cannot interrupt this thread");
    int index = erg_papi_set_index(*set, code);
    if (index >= VECTOR_BITS)
        return erg_papi_fail(PAPI_ECOUNT, "only a set's first %d events overflow", VECTOR_BITS);
    if (index >= 0 && threshold < 0)
        return erg_papi_fail(PAPI_EINVAL, "the threshold is negative");
    if (index >= 0 && threshold == 0 && (*set)->members[index].overflow.threshold == 0)
        return erg_papi_fail(PAPI_EINVAL, "the event has no threshold to turn off");
    return index;
}

/* Takes the profile over, whatever the result. */
static int arm(struct erg_papi_set *set, int index, int threshold, int flags,
               PAPI_overflow_handler_t handler, struct erg_papi_profile *profile)
{
    const struct erg_overflow overflow = {threshold, overflowed, set,
                                          flags & PAPI_OVERFLOW_FORCE_SW};
    struct erg_papi_member *member = &set->members[index];
    struct erg_error error;
    int result = erg_papi_result(erg_set_overflow(set->engine, index, &overflow, &error), &error);

    free(result == PAPI_OK ? member->profile : profile);
    if (result == PAPI_OK) {
        member->overflow = overflow;
        member->handler = handler;
        member->profile = profile;
    }
    return result;
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    struct erg_papi_set *set;
    int index = find_member(handle, code, threshold, &set);

    if (index < 0)
        return index;
    if (threshold > 0 && !handler)
        return erg_papi_null_argument("the handler");
    return arm(set, index, threshold, flags, handler, NULL);
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *indexes, int *count)
{
    struct erg_papi_set *set;

    if (vector == 0 || !indexes || !count || *count < 1)
        return erg_papi_fail(PAPI_EINVAL, "the vector is empty, or there is no room for an index");
    int found = 0, result = erg_papi_set_get(handle, &set);
    if (result != PAPI_OK)
        return result;
    if (set->size == 0)
        return erg_papi_fail(PAPI_EINVAL, "the set has no events");
    for (unsigned i = 0; i < ERG_MIN(set->size, VECTOR_BITS) && found < *count; i++) {
        if ((unsigned long long)vector >> i & 1)
            indexes[found++] = (int)i;
    }
    *count = found;
    return PAPI_OK;
}

static int check_histograms(const PAPI_sprofil_t *histograms, int count, int flags)
{
    const int known = PAPI_PROFIL_RANDOM | PAPI_PROFIL_WEIGHTED | PAPI_PROFIL_COMPRESS |
                      PAPI_PROFIL_BUCKETS | PAPI_PROFIL_FORCE_SW | PAPI_PROFIL_INST_EAR;

    if (flags & PAPI_PROFIL_DATA_EAR)
        return erg_papi_fail(PAPI_ENOSUPP, "samples hold the address of code, not of data");
    if (flags & ~known || __builtin_popcount(flags & PAPI_PROFIL_BUCKETS) > 1)
        return erg_papi_fail(PAPI_EINVAL, "the flags %#x are unknown or contradict", flags);
    if (!histograms || count <= 0)
        return erg_papi_fail(PAPI_EINVAL, "no histogram was given");
    for (int i = 0; i < count; i++) {
        unsigned scale = histograms[i].pr_scale;

        if (!histograms[i].pr_base || histograms[i].pr_size == 0)
            return erg_papi_fail(PAPI_EINVAL, "histogram %d has no buckets", i);
        if (scale < CATCH_ALL_SCALE || scale > 1 << SCALE_SHIFT)
            return erg_papi_fail(PAPI_EINVAL, "the scale %u is not from 2 to 131072", scale);
    }
    return PAPI_OK;
}

int PAPI_sprofil(PAPI_sprofil_t *histograms, int count, int handle, int code, int threshold,
                 int flags)
{
    struct erg_papi_set *set;
    int index = find_member(handle, code, threshold, &set);

    if (index < 0)
        return index;
    if (threshold == 0)
        return arm(set, index, 0, 0, NULL, NULL);
    int result = check_histograms(histograms, count, flags);
    if (result != PAPI_OK)
        return result;
    struct erg_papi_profile *profile = malloc(sizeof *profile + count * sizeof *histograms);
    if (!profile)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    *profile = (struct erg_papi_profile){.flags = flags, .count = count, .width = 2};
    if (flags & (PAPI_PROFIL_BUCKET_32 | PAPI_PROFIL_BUCKET_64))
        profile->width = flags & PAPI_PROFIL_BUCKET_32 ? 4 : 8;
    memcpy(profile->histograms, histograms, count * sizeof *histograms);
    return arm(set, index, threshold, flags & PAPI_PROFIL_FORCE_SW ? PAPI_OVERFLOW_FORCE_SW : 0,
               NULL, profile);
}

int PAPI_profil(void *buckets, unsigned size, vptr_t start, unsigned scale, int handle, int code,
                int threshold, int flags)
{
    PAPI_sprofil_t histogram = {buckets, size, start, scale};

    return PAPI_sprofil(&histogram, 1, handle, code, threshold, flags);
}
