/* PAPI's timers. */
#ifndef ERG_COMPAT_PAPI_CLOCKS_H
#define ERG_COMPAT_PAPI_CLOCKS_H

/* The CPU's highest clock rate, by which time becomes cycles. Never 0. */
int erg_papi_mhz(void);

#endif
