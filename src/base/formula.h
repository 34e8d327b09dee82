/*
 * Infix formulas over named terms, compiled once and evaluated without allocation.
 *
 *     2 * FP_ARITH:128B_PACKED_DOUBLE + max(page-faults - {cpu/event=0x3c/}, 0) / 1e9
 *
 * A name starts with a letter or '_' and goes on with letters, digits and _ . : = or a '-' that a
 * letter or digit follows, so subtraction needs a space. Any other name goes in braces.
 */
#ifndef ERG_BASE_FORMULA_H
#define ERG_BASE_FORMULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

/* The term that whoever evaluates a formula binds to the elapsed time. */
#define ERG_FORMULA_SECONDS "seconds"

enum {
    ERG_FORMULA_MAX_TERMS = 32,  /* different names */
    ERG_FORMULA_MAX_STEPS = 256, /* names, numbers and operators together */
    ERG_FORMULA_MAX_DEPTH = 32,  /* parentheses, signs and calls inside one another */
    ERG_FORMULA_MAX_NAME = 255
};

/* Integers stay exact through + - * min max, until they overflow 64 bits. */
struct erg_operand {
    bool is_real;
    union {
        int64_t integer;
        double real;
    };
};

static inline double erg_operand_real(struct erg_operand number)
{
    return number.is_real ? number.real : (double)number.integer;
}

enum erg_formula_op {
    ERG_OP_TERM,
    ERG_OP_NUMBER,
    ERG_OP_ADD,
    ERG_OP_SUBTRACT,
    ERG_OP_MULTIPLY,
    ERG_OP_DIVIDE,
    ERG_OP_MIN,
    ERG_OP_MAX
};

struct erg_formula_step {
    enum erg_formula_op op;
    unsigned term;
    struct erg_operand number;
};

struct erg_formula {
    unsigned term_count, step_count;
    const char *const *terms;             /* each name once, in order of first use */
    const struct erg_formula_step *steps; /* in postfix order */
    bool is_integer;                      /* integer terms give an integer, short of overflow */
    /* A weighted sum of terms. Only its values may be added up over threads or intervals. */
    bool is_additive;
    const int64_t *weights; /* of such a sum, if they are integers; otherwise NULL */
};

/* Sets *body to the formula that stands for name, or leaves it NULL if name is a plain term. */
typedef ergon_status_t erg_formula_expander(const char *name, const struct erg_formula **body,
                                            void *context, struct erg_error *error);

/* The formula lives in arena. expand may be NULL. */
ergon_status_t erg_formula_compile(const char *text, erg_formula_expander *expand, void *context,
                                   struct erg_arena *arena, const struct erg_formula **formula,
                                   struct erg_error *error);

/*
 * terms[i] is the value of formula->terms[i]. False means that there is no result: a division by
 * zero, or something that is not finite. Safe in a signal handler.
 */
bool erg_formula_evaluate(const struct erg_formula *formula, const struct erg_operand *terms,
                          struct erg_operand *result);

/* Text that compiles to the same formula. False if it does not fit. */
bool erg_formula_print(const struct erg_formula *formula, char *text, size_t size);

/* The same in PAPI's notation, "N0|2|N1|*|+|", with "min" and "max" as further operators. */
bool erg_formula_print_postfix(const struct erg_formula *formula, char *text, size_t size);

#endif
