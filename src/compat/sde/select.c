/*
 * After Floyd and Rivest: two elements of a random sample almost surely bracket the wanted one, so
 * one pass without branches leaves only the few between them to be partitioned.
 */
#include "select.h"

#include "base/memory.h"
#include "numbers.h"

enum {
    SMALLEST_SAMPLED = 4096
};

struct search {
    const struct erg_sde_series *series;
    erg_sde_compare *compare;
    const char **candidates; /* room for all elements and one more; mostly never touched */
    size_t candidate_count, below_count;
    uint64_t random;
};

static size_t random_below(struct search *search, size_t limit)
{
    search->random = search->random * 6364136223846793005 + 1442695040888963407;
    return (size_t)((unsigned __int128)search->random * limit >> 64);
}

static void swap(const char **left, const char **right)
{
    const char *kept = *left;

    *left = *right;
    *right = kept;
}

/* Three ways, so that equal elements cost nothing extra. */
static const char *select_candidate(struct search *search, size_t rank)
{
    const char **items = search->candidates;
    size_t first = 0, end = search->candidate_count;

    for (;;) {
        swap(&items[first], &items[first + random_below(search, end - first)]);
        const char *pivot = items[first];
        size_t equal = first, greater = end;

        for (size_t i = first + 1; i < greater;) {
            int order = search->compare(items[i], pivot);

            if (order < 0)
                swap(&items[equal++], &items[i++]);
            else if (order > 0)
                swap(&items[i], &items[--greater]);
            else
                i++;
        }
        if (rank < equal)
            end = equal;
        else if (rank >= greater)
            first = greater;
        else
            return pivot;
    }
}

/* One element from each of count stretches of equal length. */
static void take_sample(struct search *search, size_t count)
{
    const struct erg_sde_run *run = search->series->runs;
    size_t stretch = search->series->count / count, skipped = 0;

    for (size_t i = 0; i < count; i++) {
        size_t start = (size_t)((unsigned __int128)search->series->count * i / count);
        size_t position = start + random_below(search, stretch);

        while (position - skipped >= run->count)
            skipped += run++->count;
        search->candidates[i] = run->first + (position - skipped) * search->series->element_size;
    }
    search->candidate_count = count;
}

static void take_all(struct search *search)
{
    const struct erg_sde_series *series = search->series;

    search->candidate_count = search->below_count = 0;
    for (const struct erg_sde_run *run = series->runs; run < series->runs + series->run_count;
         run++) {
        for (size_t i = 0; i < run->count; i++)
            search->candidates[search->candidate_count++] = run->first + i * series->element_size;
    }
}

ERG_INLINE bool precedes(const char *left, const char *right, erg_sde_compare *compare, int type)
{
    if (type == ERG_SDE_OPAQUE)
        return compare(left, right) < 0;
    return erg_sde_is_less(erg_sde_number_in(left, type), erg_sde_number_in(right, type),
                           erg_sde_type_is_real(type));
}

ERG_INLINE void take_between_as(struct search *search, const char *low, const char *high, int type)
{
    const struct erg_sde_series series = *search->series;
    erg_sde_compare *compare = search->compare;
    const char **next = search->candidates;
    size_t below_count = 0;

    for (const struct erg_sde_run *run = series.runs; run < series.runs + series.run_count; run++) {
        const char *end = run->first + run->count * series.element_size;

        for (const char *element = run->first; element < end; element += series.element_size) {
            bool is_below = precedes(element, low, compare, type);
            bool is_above = precedes(high, element, compare, type);

            below_count += is_below;
            *next = element;
            next += !(is_below | is_above);
        }
    }
    search->below_count = below_count;
    search->candidate_count = next - search->candidates;
}

static void take_between(struct search *search, const char *low, const char *high)
{
    switch (erg_sde_compared_type(search->compare)) {
    case PAPI_SDE_long_long:
        return take_between_as(search, low, high, PAPI_SDE_long_long);
    case PAPI_SDE_int:
        return take_between_as(search, low, high, PAPI_SDE_int);
    case PAPI_SDE_double:
        return take_between_as(search, low, high, PAPI_SDE_double);
    case PAPI_SDE_float:
        return take_between_as(search, low, high, PAPI_SDE_float);
    default:
        return take_between_as(search, low, high, ERG_SDE_OPAQUE);
    }
}

/* Whether the candidates now hold the rank. */
static bool narrow(struct search *search, size_t rank)
{
    size_t count = search->series->count, root = 16;

    /* A sample of count^(2/3), and a margin of four standard deviations of the rank in it. */
    while ((root + 1) * (root + 1) * (root + 1) <= count)
        root++;
    size_t sample = root * root, margin = 2 * root;
    size_t middle = (size_t)((unsigned __int128)rank * sample / count);

    take_sample(search, sample);
    const char *low = select_candidate(search, middle > margin ? middle - margin : 0);
    const char *high = select_candidate(search, ERG_MIN(middle + margin, sample - 1));

    take_between(search, low, high);
    return rank >= search->below_count && rank - search->below_count < search->candidate_count;
}

static const char *extreme(const struct erg_sde_series *series, bool wants_greatest,
                           erg_sde_compare *compare)
{
    const char *best = series->runs[0].first;

    for (const struct erg_sde_run *run = series->runs; run < series->runs + series->run_count;
         run++) {
        for (size_t i = 0; i < run->count; i++) {
            const char *element = run->first + i * series->element_size;
            int order = compare(element, best);

            if (wants_greatest ? order > 0 : order < 0)
                best = element;
        }
    }
    return best;
}

const void *erg_sde_select(const struct erg_sde_series *series, size_t rank,
                           erg_sde_compare *compare)
{
    if (rank == 0 || rank == series->count - 1)
        return extreme(series, rank > 0, compare);
    size_t size = (series->count + 1) * sizeof(char *);
    struct search search = {series, compare, erg_pages_alloc(size), .random = series->count};

    if (!search.candidates)
        return NULL;
    if (series->count < SMALLEST_SAMPLED || !narrow(&search, rank))
        take_all(&search);
    const char *found = select_candidate(&search, rank - search.below_count);

    erg_pages_free(search.candidates, size);
    return found;
}
