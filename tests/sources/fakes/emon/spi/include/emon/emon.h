/*
 * A stand-in for IBM's EMON. Converter N gives 2 V and N + 1 A. It misbehaves while the current
 * folder has a file named after the fault.
 */
#ifndef ERG_TESTS_FAKE_EMON_H
#define ERG_TESTS_FAKE_EMON_H

#include <stdlib.h>
#include <unistd.h>

#ifdef EMON_DEFINE_GLOBALS
static const struct {
    unsigned k_const;
} domain_info[7] = {{40}, {32}, {16}, {12}, {32}, {40}, {32}};
static int emon_setups;
#endif

static inline int EMON_SetupPowerMeasurement(void)
{
    return access("emon-taken", F_OK) == 0 || emon_setups++ > 0 ? -1 : 0;
}

static inline double EMON_GetPower_impl(double volts[], double amps[])
{
    int working = access("emon-old-fpga", F_OK) == 0 ? 12 : 14;
    double watts = 0;

    if (emon_setups == 0)
        abort();
    for (int i = 0; i < 14; i++) {
        unsigned ratio = domain_info[i / 2].k_const;

        volts[i] = i < working ? 2 : 0;
        amps[i] = i < working ? i + 1 : 0;
        watts += volts[i] * amps[i] * ratio;
    }
    return access("emon-fails", F_OK) == 0 ? -1 : watts;
}

#endif
