/* The words of a formula, for the code that reads them and the code that writes them. */
#ifndef ERG_BASE_FORMULA_SYNTAX_H
#define ERG_BASE_FORMULA_SYNTAX_H

#include "base/formula.h"

/* Each level can hold a call's first argument, a sum and a product that wait for it. */
#define ERG_FORMULA_STACK (3 * ERG_FORMULA_MAX_DEPTH + 3)

/* The length of the name or number at text, or 0 if there is none. No locale applies. */
size_t erg_formula_scan_name(const char *text);
size_t erg_formula_scan_number(const char *text, struct erg_operand *number);

#endif
