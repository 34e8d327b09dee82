/* The collector's time series on a run far longer than it has room for. */
#include <math.h>
#include <stdlib.h>

#include "collect/series.h"
#include "support/unit.h"

enum {
    SAMPLES = 3000001
};

static struct erg_rows rows_of(struct erg_series *series)
{
    struct erg_rows rows = {0};

    erg_series_report(series, &rows);
    free(series->points.items);
    assert_in_range(rows.of[ERG_SERIES].count, ERG_SERIES_POINTS / 2, ERG_SERIES_POINTS);
    return rows;
}

static void a_count_stays_exact_up_to_its_last_sample(void **state)
{
    struct erg_series series = {.name = "count", .unit = ""};
    double time_s = 0;

    (void)state;
    for (int i = 1; i <= SAMPLES; i++)
        erg_series_add(&series, i, 7.0 * i);
    struct erg_rows rows = rows_of(&series);
    ERG_ROWS_EACH (struct erg_series_row, row, &rows, ERG_SERIES) {
        assert_true(row->value == 7 * row->time_s);
        assert_in_range(row->time_s - time_s, 1, 2 * SAMPLES / ERG_SERIES_POINTS);
        time_s = row->time_s;
    }
    assert_true(time_s == SAMPLES);
    erg_rows_free(&rows);
}

static void a_level_keeps_its_mean_and_its_long_gaps(void **state)
{
    struct erg_series series = {.name = "level", .unit = "", .is_level = true};
    const double cycle[] = {10, NAN, 30, 20};

    (void)state;
    for (int i = 0; i < SAMPLES; i++)
        erg_series_add(&series, i, i < 1 << 20 ? cycle[i % 4] : NAN);
    struct erg_rows rows = rows_of(&series);
    ERG_ROWS_EACH (struct erg_series_row, row, &rows, ERG_SERIES)
        assert_true(row->time_s < 1 << 20 ? fabs(row->value - 20) < 1e-9 : isnan(row->value));
    erg_rows_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_stays_exact_up_to_its_last_sample),
        cmocka_unit_test(a_level_keeps_its_mean_and_its_long_gaps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
