#include "sources/files/tally.h"

/* A sensor may be this far behind the clock. A replayed one is given far more. */
#define LAG_S 1.0
#define REPLAYED_LAG_S 10.0
#define REPLAYED_SPEEDUP 4.0

/* A pause shorter than this is never blamed for a missed wrap, however small the range. */
#define SHORT_PAUSE_S 30.0

/* A working sensor moves within this time. A replayed one may rest for as long as it likes. */
#define FROZEN_S 30.0

static double seconds(uint64_t ns)
{
    return 1e-9 * (double)(int64_t)ns;
}

static bool is_plausible(const struct erg_tally *tally, uint64_t step, uint64_t now_ns)
{
    double time = seconds(now_ns - tally->changed_ns);

    time = tally->is_replayed ? REPLAYED_SPEEDUP * time + REPLAYED_LAG_S : time + LAG_S;
    return (double)step <= tally->most_rate * time;
}

/*
 * Judged by a rate that is high for this counter, not by the highest of any: a reader that a slow
 * file system holds up for minutes should not lose a week's total.
 */
static bool may_have_missed_a_wrap(const struct erg_tally *tally, uint64_t now_ns)
{
    double pause = seconds(now_ns - tally->read_ns);

    if (pause <= SHORT_PAUSE_S || !tally->range)
        return false;
    double mean = (double)tally->total / (seconds(tally->read_ns - tally->begun_ns) + LAG_S);
    double high = ERG_MIN(ERG_MAX(2 * mean, tally->most_rate / 3), tally->most_rate);
    return pause * high > (double)tally->range;
}

static const char *advance(struct erg_tally *tally, uint64_t reading, uint64_t now_ns)
{
    uint64_t step = reading - tally->last;
    bool fell = reading < tally->last;

    if (fell && (!tally->range || tally->last > tally->range))
        return "was reset while it was being measured";
    if (fell)
        step += tally->range;
    if (tally->most_rate > 0) {
        if (may_have_missed_a_wrap(tally, now_ns))
            return "went unread for so long that it may have wrapped unseen";
        if (!is_plausible(tally, step, now_ns))
            return fell ? "made an implausible jump backwards: too far for a wrap, so it was reset"
                        : "made an implausible jump: more than the hardware can use in that time";
    }
    tally->total += step;
    return NULL;
}

static void doubt_standstill(struct erg_tally *tally, uint64_t now_ns)
{
    double still_s = seconds(now_ns - tally->changed_ns);
    bool must_advance = tally->standstill == ERG_STANDSTILL_IS_A_FAULT;

    if (tally->total == 0 && must_advance && still_s > LAG_S) {
        tally->quality = ERG_UNAVAILABLE;
        tally->doubt = "never advanced: it is stuck, as in many virtual machines";
    } else if (tally->total == 0) {
        tally->quality = ERG_ESTIMATED;
        tally->doubt = still_s > LAG_S ? "never advanced: it is stuck, or its part is switched off"
                                       : "has not advanced yet";
    } else if (must_advance && !tally->is_replayed && still_s > FROZEN_S) {
        tally->quality = ERG_UNAVAILABLE;
        tally->doubt = "stopped advancing while it was being measured";
    }
}

void erg_tally_take(struct erg_tally *tally, uint64_t reading, uint64_t now_ns)
{
    if (tally->is_lost)
        return;
    tally->doubt = tally->has_begun ? advance(tally, reading, now_ns) : NULL;
    tally->is_lost = tally->doubt != NULL;
    tally->quality = tally->is_lost ? ERG_UNAVAILABLE : ERG_MEASURED;
    if (!tally->has_begun || reading != tally->last)
        tally->changed_ns = now_ns;
    if (!tally->has_begun)
        tally->begun_ns = now_ns;
    tally->has_begun = true;
    tally->last = reading;
    tally->read_ns = now_ns;
    if (tally->standstill != ERG_STANDSTILL_IS_NORMAL && !tally->is_lost)
        doubt_standstill(tally, now_ns);
}

void erg_tally_begin_again(struct erg_tally *tally)
{
    tally->has_begun = tally->is_lost = false;
    tally->total = 0;
    tally->quality = ERG_MEASURED;
}

void erg_tally_demand_polls(const struct erg_tally *tally, unsigned *poll_ms)
{
    if (!tally->range || tally->most_rate <= 0)
        return;
    double quarter_turn_ms = 250.0 * (double)tally->range / tally->most_rate;
    unsigned ms = (unsigned)ERG_MIN(ERG_MAX(quarter_turn_ms, 10), tally->is_replayed ? 100 : 60000);
    if (*poll_ms == 0 || ms < *poll_ms)
        *poll_ms = ms;
}
