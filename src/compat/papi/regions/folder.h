/* papi_hl_output: where it is, what becomes of an earlier run's, and this process's file in it. */
#ifndef ERG_COMPAT_PAPI_REGIONS_FOLDER_H
#define ERG_COMPAT_PAPI_REGIONS_FOLDER_H

#include <stdio.h>

/* Chooses the place, and moves an earlier run's output aside. Returns the folder above it. */
const char *erg_papi_folder_prepare(void);

/* The file appears whole or not at all, and replaces none. Returns its path, or says why not. */
const char *erg_papi_folder_write(void (*fill)(FILE *file, void *context), void *context);

#endif
