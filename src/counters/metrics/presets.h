/* PAPI's preset events: what they mean. How a CPU counts them is data: see metrics.h. */
#ifndef ERG_COUNTERS_METRICS_PRESETS_H
#define ERG_COUNTERS_METRICS_PRESETS_H

/* In the order of PAPI_PRESET_BIT_*: multiply by PAPI_PRESET_BIT_MSC to get those. */
enum erg_preset_category {
    ERG_PRESET_MISC = 1 << 0,
    ERG_PRESET_INSTRUCTION = 1 << 1,
    ERG_PRESET_IDLE = 1 << 2,
    ERG_PRESET_BRANCH = 1 << 3,
    ERG_PRESET_CONDITIONAL = 1 << 4,
    ERG_PRESET_MEMORY = 1 << 5,
    ERG_PRESET_CACHE = 1 << 6,
    ERG_PRESET_L1 = 1 << 7,
    ERG_PRESET_L2 = 1 << 8,
    ERG_PRESET_L3 = 1 << 9,
    ERG_PRESET_TLB = 1 << 10,
    ERG_PRESET_FLOAT = 1 << 11
};

enum {
    ERG_PRESET_COUNT_7_0 = 108, /* PAPI 7.3 added the two for half precision */
    ERG_PRESET_COUNT = 110
};

/* Arrays, not pointers, so that the table needs no relocation when the library loads. */
struct erg_preset {
    char name[14];
    unsigned short categories;
    char label[28];
    char description[68];
};

/* In the order of PAPI's event codes. Neither this nor the function below reads a file. */
extern const struct erg_preset erg_presets[ERG_PRESET_COUNT];

/* The index, or -1. Case is ignored. */
int erg_preset_index(const char *name);

#endif
