#include <stdlib.h>
#include <string.h>

#include "base/formula.h"
#include "base/text.h"
#include "support/unit.h"

static struct erg_arena arena;

static const struct erg_formula *compile(const char *text)
{
    const struct erg_formula *formula = NULL;
    struct erg_error error;

    if (erg_formula_compile(text, NULL, NULL, &arena, &formula, &error) != ERGON_OK)
        fail_msg("%s: %s", text, error.text);
    return formula;
}

static void assert_refused(const char *text, const char *cause)
{
    const struct erg_formula *formula;
    struct erg_error error;

    assert_int_equal(erg_formula_compile(text, NULL, NULL, &arena, &formula, &error),
                     ERGON_INVALID);
    if (!strstr(error.text, cause))
        fail_msg("%s: expected \"%s\" in \"%s\"", text, cause, error.text);
}

/* The terms are named a, b and c. */
static bool evaluate(const char *text, int64_t a, int64_t b, int64_t c, struct erg_operand *result)
{
    const struct erg_formula *formula = compile(text);
    struct erg_operand terms[3] = {0};
    int64_t values[] = {a, b, c};

    for (unsigned i = 0; i < formula->term_count; i++)
        terms[i].integer = values[formula->terms[i][0] - 'a'];
    return erg_formula_evaluate(formula, terms, result);
}

static double value(const char *text)
{
    struct erg_operand result;

    assert_true(evaluate(text, 12, 4, 2, &result));
    return erg_operand_real(result);
}

static void follows_the_rules_of_arithmetic(void **state)
{
    (void)state;
    assert_true(value("a - b - c") == 6);
    assert_true(value("a / b / c") == 1.5);
    assert_true(value("a + b * c") == 20);
    assert_true(value("(a + b) * c") == 32);
    assert_true(value("a * -c - -b") == -20);
    assert_true(value("min(a, b) + MAX(c, 2.5)") == 6.5);
    assert_true(value("a*1e3/.5") == 24000);
    assert_true(value("010 + a") == 22);
}

static void keeps_integers_exact(void **state)
{
    struct erg_operand result;

    (void)state;
    assert_true(evaluate("a + 2 * b - c", INT64_MAX - 10, 4, 1, &result));
    assert_false(result.is_real);
    assert_int_equal(result.integer, INT64_MAX - 3);
    assert_true(evaluate("a + b", INT64_MAX, INT64_MAX, 0, &result));
    assert_true(result.is_real && result.real == 0x1p64);
}

static void has_no_result_for_a_division_by_zero(void **state)
{
    struct erg_operand result;

    (void)state;
    assert_false(evaluate("a / b", 1, 0, 0, &result));
    assert_false(evaluate("a / b", 0, 0, 0, &result));
    assert_false(evaluate("min(c, a / b)", 1, 0, 0, &result));
    assert_false(evaluate("c / (a / b)", 1, 0, 1, &result));
    assert_false(evaluate("a * 1e300 * 1e300", 1, 0, 0, &result));
}

static void reads_event_names(void **state)
{
    const struct erg_formula *formula =
        compile("page-faults - L1D:X:c=1 + {cpu/event=1,umask=2/}/rapl:::A.B + page-faults");
    const char *names[] = {"page-faults", "L1D:X:c=1", "cpu/event=1,umask=2/", "rapl:::A.B"};

    (void)state;
    assert_int_equal(formula->term_count, ERG_COUNT(names));
    for (size_t i = 0; i < ERG_COUNT(names); i++)
        assert_string_equal(formula->terms[i], names[i]);
}

static void knows_what_adds_up(void **state)
{
    const struct erg_formula *sum = compile("2 * (a - b) * 3 - -c + a");

    (void)state;
    assert_memory_equal(sum->weights, ((int64_t[]){7, -6, 1}), 3 * sizeof(int64_t));
    assert_true(compile("(a + b) / 1000")->is_additive);
    assert_null(compile("(a + b) / 1000")->weights);
    assert_false(compile("a + 1")->is_additive);
    assert_false(compile("a * b")->is_additive);
    assert_false(compile("1 / a")->is_additive);
    assert_false(compile("max(a, 0)")->is_additive);
}

static const char *repeated(const char *before, const char *middle, const char *after, int count)
{
    static char text[8192];
    size_t used = 0;

    for (int i = 0; i < 2 * count + 1; i++) {
        erg_format(text + used, sizeof text - used,
                   i < count    ? before
                   : i == count ? middle
                                : after,
                   i);
        used += strlen(text + used);
    }
    return text;
}

static void states_its_limits(void **state)
{
    (void)state;
    assert_true(value(repeated("(", "a", ")", ERG_FORMULA_MAX_DEPTH)) == 12);
    assert_true(value(repeated("0 + 1 * min(a, ", "b", ")", ERG_FORMULA_MAX_DEPTH)) == 4);
    assert_refused(repeated("(", "a", ")", ERG_FORMULA_MAX_DEPTH + 1), "deeper than 32");
    assert_refused(repeated("-", "a", "", 3000), "deeper than 32");
    assert_int_equal(compile(repeated("e%d + ", "a", "", 31))->term_count, 32);
    assert_refused(repeated("e%d + ", "a", "", 32), "more than 32 events");
    assert_true(value(repeated("a + ", "a", "", 127)) == 128 * 12);
    assert_refused(repeated("a + ", "a", "", 128), "more than 256");
    assert_refused(repeated("a", "a", "", 255), "1 to 255");
}

static void says_what_is_wrong(void **state)
{
    (void)state;
    assert_refused("", "at the end");
    assert_refused("a +", "at the end");
    assert_refused("a b", "operator at 'b'");
    assert_refused("(a", "')'");
    assert_refused("a % 2", "'% 2'");
    assert_refused("1,5 * a", "',5 * a'");
    assert_refused("sqrt(a)", "not a function");
    assert_refused("min(a)", "','");
    assert_refused("{a", "'}'");
    assert_refused("{}", "1 to 255");
    assert_refused("1e999 * a", "'1e999");
}

static unsigned seed = 1;

/* Appends a random formula in a, b and c, all in parentheses, and returns its value. */
static double generate(char **at, int depth, bool *has_value)
{
    static const double terms[] = {12, 4, 2};
    int choice = rand_r(&seed) % (depth > 0 ? 8 : 2), leaf = rand_r(&seed) % 3;

    if (choice < 2) {
        *at = stpcpy(*at, (const char *[]){"a", "b", "c", "0", "0.25", "0.5"}[3 * !choice + leaf]);
        return choice ? terms[leaf] : leaf / 4.0;
    }
    *at = stpcpy(*at, choice == 6 ? "min(" : choice == 7 ? "max(" : "(");
    double left = generate(at, depth - 1, has_value);
    *at = stpcpy(*at, (const char *[]){" + ", " - ", "*", "/", ",", ","}[choice - 2]);
    double right = generate(at, depth - 1, has_value);
    *at = stpcpy(*at, ")");
    *has_value &= choice != 5 || right != 0;
    return (double[]){left + right,         left - right,
                      left * right,         left / (right + !right),
                      ERG_MIN(left, right), ERG_MAX(left, right)}[choice - 2];
}

static void random_formulas_evaluate_and_print_rightly(void **state)
{
    (void)state;
    for (int round = 0; round < 3000; round++) {
        char text[1024], printed[1024], again[1024], *at = text;
        bool has_value = true;
        double expected = generate(&at, 4, &has_value);
        struct erg_operand result;

        assert_true(erg_formula_print(compile(text), printed, sizeof printed));
        assert_true(erg_formula_print(compile(printed), again, sizeof again));
        assert_string_equal(printed, again);
        for (int i = 0; i < 2; i++) {
            assert_int_equal(evaluate(i ? printed : text, 12, 4, 2, &result), has_value);
            if (has_value && erg_operand_real(result) != expected)
                fail_msg("%s is %g, not %g", printed, erg_operand_real(result), expected);
        }
    }
}

static void random_text_compiles_or_is_refused(void **state)
{
    static const char letters[] = "ab1.e-+*/(){}, :=\t\xff";
    unsigned compiled = 0;

    (void)state;
    for (int round = 0; round < 50000; round++) {
        char text[12] = "", printed[256];
        const struct erg_formula *formula;

        for (int i = rand_r(&seed) % 11; i >= 0; i--)
            text[i] = letters[rand_r(&seed) % strlen(letters)];
        if (erg_formula_compile(text, NULL, NULL, &arena, &formula, NULL) != ERGON_OK)
            continue;
        compiled++;
        assert_true(erg_formula_print(formula, printed, sizeof printed));
        assert_int_equal(compile(printed)->step_count, formula->step_count);
    }
    assert_in_range(compiled, 1000, 25000);
}

static void prints_papi_postfix(void **state)
{
    char text[32];

    (void)state;
    assert_true(erg_formula_print_postfix(compile("b + 2 * (a - b)"), text, sizeof text));
    assert_string_equal(text, "N0|2|N1|N0|-|*|+|");
    assert_false(erg_formula_print_postfix(compile("b + 2 * (a - b)"), text, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_rules_of_arithmetic),
        cmocka_unit_test(keeps_integers_exact),
        cmocka_unit_test(has_no_result_for_a_division_by_zero),
        cmocka_unit_test(reads_event_names),
        cmocka_unit_test(knows_what_adds_up),
        cmocka_unit_test(states_its_limits),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(random_formulas_evaluate_and_print_rightly),
        cmocka_unit_test(random_text_compiles_or_is_refused),
        cmocka_unit_test(prints_papi_postfix),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
