/*
 * Turns the readings of a machine's counter into a total that never wraps, and notices when they
 * can no longer give one.
 */
#ifndef ERG_SOURCES_FILES_TALLY_H
#define ERG_SOURCES_FILES_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "counters/event_set.h"

/* What it means if a counter stands still. */
enum erg_standstill {
    ERG_STANDSTILL_IS_NORMAL,
    ERG_STANDSTILL_IS_DOUBTFUL, /* as for the energy of a part that may be switched off */
    ERG_STANDSTILL_IS_A_FAULT   /* as for the energy of a package */
};

/* Start it zeroed, but for what is known of the first four fields. */
struct erg_tally {
    uint64_t range;   /* it wraps from here to 0. Without one, a fall is a reset */
    double most_rate; /* counts per second; anything faster is implausible */
    bool is_replayed; /* a program moves it, by steps that no machine would take */
    enum erg_standstill standstill;

    bool has_begun;
    uint64_t last, total;
    uint64_t begun_ns, read_ns, changed_ns;
    enum erg_quality quality;
    const char *doubt; /* unless measured: it completes "the counter ..." */
    bool is_lost;      /* so it stays unavailable until the tally begins again */
};

/* Coarse, since only seconds matter here, and 0 for a tally that needs no time. */
ERG_INLINE uint64_t erg_tally_now(const struct erg_tally *tally)
{
    return tally->most_rate > 0 ? erg_clock_ns(CLOCK_MONOTONIC_COARSE) : 0;
}

void erg_tally_take(struct erg_tally *tally, uint64_t reading, uint64_t now_ns);

/* Forgets the total and any doubt; the next reading is the new origin. */
void erg_tally_begin_again(struct erg_tally *tally);

/* Shortens *poll_ms, where 0 is never, so that the tally sees every wrap. */
void erg_tally_demand_polls(const struct erg_tally *tally, unsigned *poll_ms);

#endif
