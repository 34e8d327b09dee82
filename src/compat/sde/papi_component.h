/*
 * What the sde component of PAPI's own libpapi looks for in the process. With these, a program
 * that keeps that libpapi still reads its events when this libsde takes the place of PAPI's.
 */
#ifndef ERG_SDE_PAPI_COMPONENT_H
#define ERG_SDE_PAPI_COMPONENT_H

#include <stdint.h>

int sde_ti_name_to_code(const char *name, uint32_t *code);
int sde_ti_get_num_reg_events(void);
char *sde_ti_get_event_name(int code);
char *sde_ti_get_event_description(int code);

int sde_ti_read_counter(uint32_t code, long long *value);
int sde_ti_write_counter(uint32_t code, long long value);
int sde_ti_reset_counter(uint32_t code);

int sde_ti_is_simple_counter(uint32_t code);
int sde_ti_is_counter_set_to_overflow(uint32_t code);
int sde_ti_set_counter_overflow(uint32_t code, int threshold);

int sde_ti_shutdown(void);

#endif
