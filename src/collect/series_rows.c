#include "collect/series_rows.h"

#include <stdlib.h>

static int by_number(const void *first, const void *second)
{
    const struct erg_seg_point *a = first, *b = second;

    return (a->number > b->number) - (a->number < b->number);
}

/* False if the writer was replacing it meanwhile. */
static bool read_point(const struct erg_seg_point *point, struct erg_seg_point *copy)
{
    uint64_t number = ERG_ACQUIRE(point->number);

    *copy = *point;
    copy->number = number;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return ERG_LOAD(point->number) == number;
}

/* In order, and ending with the last element. */
static struct erg_array points_of(struct erg_view *view, const struct erg_seg_series *series)
{
    struct erg_array points = {0};
    struct erg_seg_point last, point;
    uint64_t count = erg_view_sums(&series->count, series->last, sizeof last, &last);
    uint64_t stride = ERG_ACQUIRE(series->stride);

    ERG_VIEW_EACH (view, block, series->points) {
        /* A block is as long as many small records, which a damaged list must not multiply. */
        view->steps += sizeof *block / 64 - 1;
        for (size_t i = 0; i < ERG_SERIES_BLOCK; i++) {
            if (read_point(&block->points[i], &point) && point.number < count &&
                erg_point_is_kept(point.number, stride))
                *(struct erg_seg_point *)erg_array_add(&points, sizeof point) = point;
        }
    }
    if (points.count > 1)
        qsort(points.items, points.count, sizeof point, by_number);
    last.number = count;
    if (count > 0)
        *(struct erg_seg_point *)erg_array_add(&points, sizeof last) = last;
    return points;
}

void erg_add_series_rows(struct erg_view *view, uint64_t started, double tick_s,
                         struct erg_rows *rows)
{
    ERG_VIEW_EACH (view, series, view->header->series) {
        struct erg_array points = points_of(view, series);
        struct erg_series_row row = {.name = erg_view_text(view, series->name), .unit = ""};

        ERG_ARRAY_EACH (const struct erg_seg_point, point, points) {
            row.time_s = (double)(int64_t)(point->ticks - started) * tick_s;
            row.value = point->value;
            row.position = (int64_t)((point->number - 1) & INT64_MAX / 2);
            erg_rows_add(rows, ERG_SERIES, &row);
        }
        free(points.items);
    }
}
