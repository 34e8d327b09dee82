/* A line of facts, separated by commas. */
#ifndef ERG_BASE_FACTS_H
#define ERG_BASE_FACTS_H

#include "base/compiler.h"

/* Start with {""}. What does not fit is cut off. */
struct erg_facts {
    char text[2048];
};

void erg_facts_add(struct erg_facts *facts, const char *format, ...) ERG_PRINTF(2, 3);

#endif
