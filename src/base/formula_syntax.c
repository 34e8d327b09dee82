#include "base/formula_syntax.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_letter_or_digit(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9');
}

size_t erg_formula_scan_name(const char *text)
{
    const char *at = text;

    if (!is_letter(*at))
        return 0;
    while (is_letter_or_digit(*at) || (*at && strchr(".:=", *at)) ||
           (*at == '-' && is_letter_or_digit(at[1])))
        at++;
    return at - text;
}

size_t erg_formula_scan_number(const char *text, struct erg_operand *number)
{
    size_t digits = strspn(text, DIGITS);
    char *end;

    if (digits == 0 && *text != '.')
        return 0;
    int saved = errno;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* static: this allocates nothing */
    *number = (struct erg_operand){.is_real = true, .real = strtod_l(text, &end, plain)};
    freelocale(plain);
    if (end == text + digits) {
        errno = 0;
        int64_t integer = strtoll(text, NULL, 10);
        if (errno == 0)
            *number = (struct erg_operand){.integer = integer};
    }
    errno = saved;
    return end - text;
}

struct printer {
    char *at;
    size_t room;
    bool fits;
};

static void put(struct printer *printer, const char *text)
{
    printer->fits &= erg_copy(printer->at, printer->room, text);
    size_t length = strlen(printer->at);
    printer->at += length;
    printer->room -= length;
}

/* The fewest digits that read back as the same number, and still as a real one. */
static void put_real(struct printer *printer, double real)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    char text[40];

    for (int digits = 1; digits <= 17; digits++) {
        erg_format(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    uselocale(before);
    freelocale(plain);
    put(printer, text);
    if (!strpbrk(text, ".e"))
        put(printer, ".0");
}

static void put_number(struct printer *printer, struct erg_operand number)
{
    char text[24];

    if (number.is_real) {
        put_real(printer, number.real);
        return;
    }
    erg_format(text, sizeof text, "%" PRId64, number.integer);
    put(printer, text);
}

static const struct {
    const char *text;
    int precedence;
} operators[] = {
    [ERG_OP_TERM] = {"", 3},      [ERG_OP_NUMBER] = {"", 3},    [ERG_OP_ADD] = {"+", 1},
    [ERG_OP_SUBTRACT] = {"-", 1}, [ERG_OP_MULTIPLY] = {"*", 2}, [ERG_OP_DIVIDE] = {"/", 2},
    [ERG_OP_MIN] = {"min", 3},    [ERG_OP_MAX] = {"max", 3},
};

/* The last step of the left operand of the operator at step. */
static unsigned left_operand(const struct erg_formula *formula, unsigned step)
{
    for (int missing = 1; missing > 0;)
        missing += formula->steps[--step].op > ERG_OP_NUMBER ? 1 : -1;
    return step - 1;
}

/* Prints the part that ends at step `last`, in parentheses if it binds less than `precedence`. */
static void put_part(struct printer *printer, const struct erg_formula *formula, unsigned last,
                     int precedence)
{
    const struct erg_formula_step *step = &formula->steps[last];
    int own = operators[step->op].precedence;

    if (step->op == ERG_OP_NUMBER) {
        put_number(printer, step->number);
    } else if (step->op == ERG_OP_TERM) {
        const char *name = formula->terms[step->term];
        bool plain = !name[erg_formula_scan_name(name)];

        put(printer, plain ? "" : "{");
        put(printer, name);
        put(printer, plain ? "" : "}");
    } else if (step->op == ERG_OP_MIN || step->op == ERG_OP_MAX) {
        put(printer, operators[step->op].text);
        put(printer, "(");
        put_part(printer, formula, left_operand(formula, last), 0);
        put(printer, ", ");
        put_part(printer, formula, last - 1, 0);
        put(printer, ")");
    } else {
        put(printer, own < precedence ? "(" : "");
        put_part(printer, formula, left_operand(formula, last), own);
        put(printer, " ");
        put(printer, operators[step->op].text);
        put(printer, " ");
        put_part(printer, formula, last - 1, own + 1);
        put(printer, own < precedence ? ")" : "");
    }
}

bool erg_formula_print(const struct erg_formula *formula, char *text, size_t size)
{
    struct printer printer = {text, size, true};

    put_part(&printer, formula, formula->step_count - 1, 0);
    return printer.fits;
}

bool erg_formula_print_postfix(const struct erg_formula *formula, char *text, size_t size)
{
    struct printer printer = {text, size, true};

    for (unsigned i = 0; i < formula->step_count; i++) {
        const struct erg_formula_step *step = &formula->steps[i];

        if (step->op == ERG_OP_TERM) {
            put(&printer, "N");
            put_number(&printer, (struct erg_operand){.integer = step->term});
        } else if (step->op == ERG_OP_NUMBER) {
            put_number(&printer, step->number);
        }
        put(&printer, operators[step->op].text);
        put(&printer, "|");
    }
    return printer.fits;
}
