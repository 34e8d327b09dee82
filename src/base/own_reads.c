#include "base/own_reads.h"

struct erg_own_reads erg_own_reads;
