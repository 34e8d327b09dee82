/* A stand-in for as much of Intel's MicAccess headers as Ergon uses. */
#ifndef ERG_TESTS_FAKE_MICACCESS_H
#define ERG_TESTS_FAKE_MICACCESS_H

#include <stdint.h>

typedef uint32_t U32;
typedef void *HANDLE;

enum {
    MIC_ACCESS_API_SUCCESS
};

typedef enum {
    eTARGET_SCIF_DRIVER = 3
} ETarget;

typedef struct {
    U32 number;
} MicDeviceOnSystem;

typedef struct {
    uint32_t prr;
    uint8_t sts;
} MicPwrPws;

typedef struct {
    uint32_t pwr, cur, volt;
    uint8_t pwr_sts, cur_sts, volt_sts;
} MicPwrVrr;

typedef struct {
    MicPwrPws total0, total1, inst, imax, pcie, c2x3, c2x4;
    MicPwrVrr vccp, vddg, vddq;
} MicPwrUsage;

U32 MicInitAPI(HANDLE *handle, ETarget target, MicDeviceOnSystem *cards, U32 *count);
U32 MicCloseAPI(HANDLE *handle);
U32 MicInitAdapter(HANDLE *handle, MicDeviceOnSystem *card);
U32 MicCloseAdapter(HANDLE handle);
U32 MicGetPowerUsage(HANDLE handle, MicPwrUsage *usage);
const char *MicGetErrorString(U32 result);

#endif
