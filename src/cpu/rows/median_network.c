/* Medians of 3x3 and 5x5 by comparisons alone. Each column is sorted once, for all the windows that
 * hold it. Sorting across the columns then leaves few samples that can be the median. */
#include "cpu/rows/vector.h"

enum { RUN_BYTES = 1024, COLUMN_BYTES = RUN_BYTES + 2 * 64, MAX_SIDE = 5 };

INLINE void order(pxf_lane lane, vu8 *v, int32_t a, int32_t b)
{
    vu8 low = lesser(lane, v[a], v[b]);
    v[b] = greater(lane, v[a], v[b]);
    v[a] = low;
}

/* The compiler drops the comparisons whose results are not used. */
INLINE void sort(pxf_lane lane, vu8 *v, int32_t side)
{
    static const int8_t three[][2] = {{0, 1}, {1, 2}, {0, 1}};
    static const int8_t five[][2] = {{0, 3}, {1, 4}, {0, 2}, {1, 3}, {0, 1},
                                     {2, 4}, {1, 2}, {3, 4}, {2, 3}};
    if (side == 3) {
        EACH (i, 3)
            order(lane, v, three[i][0], three[i][1]);
    } else {
        EACH (i, 9)
            order(lane, v, five[i][0], five[i][1]);
    }
}

INLINE vu8 middle(pxf_lane lane, vu8 a, vu8 b, vu8 c)
{
    return greater(lane, lesser(lane, a, b), lesser(lane, greater(lane, a, b), c));
}

/* Of a square that is sorted both ways. */
INLINE vu8 median_of(pxf_lane lane, vu8 v[MAX_SIDE][MAX_SIDE], int32_t side)
{
    if (side == 3)
        return middle(lane, v[0][2], v[1][1], v[2][0]);
    vu8 diagonal[] = {v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]};
    sort(lane, diagonal, 5);
    vu8 before = greater(lane, greater(lane, v[0][3], v[1][2]), greater(lane, v[2][1], v[3][0]));
    vu8 after = lesser(lane, lesser(lane, v[1][4], v[2][3]), lesser(lane, v[3][2], v[4][1]));
    return middle(lane, before, diagonal[2], after);
}

INLINE void median(pxf_lane lane, int32_t side, void *restrict out, const void *const *restrict in,
                   int32_t step, size_t count)
{
    _Alignas(64) uint8_t ranked[MAX_SIDE][COLUMN_BYTES];
    const size_t pixel = (size_t)step * pxf_lane_bytes(lane), bytes = count * pxf_lane_bytes(lane);
    for (size_t start = 0; start < bytes; start += RUN_BYTES) {
        size_t run = PXF_MIN(bytes - start, RUN_BYTES);
        for (size_t i = 0; i < run + (side - 1) * pixel; i += VECTOR_BYTES) {
            vu8 column[MAX_SIDE];
            EACH (y, side)
                column[y] = load(in[y], start + i);
            sort(lane, column, side);
            EACH (y, side)
                store(ranked[y], i, column[y]);
        }
        for (size_t i = 0; i < run; i += VECTOR_BYTES) {
            vu8 square[MAX_SIDE][MAX_SIDE];
            EACH (y, side) {
                EACH (x, side)
                    square[y][x] = load(ranked[y], i + x * pixel);
                sort(lane, square[y], side);
            }
            store(out, start + i, median_of(lane, square, side));
        }
    }
}

#define DEFINE(name, lane)                                                                         \
    static void three_##name(void *out, const void *const *in, int32_t step, size_t count)         \
    {                                                                                              \
        median(lane, 3, out, in, step, count);                                                     \
    }                                                                                              \
    static void five_##name(void *out, const void *const *in, int32_t step, size_t count)          \
    {                                                                                              \
        median(lane, 5, out, in, step, count);                                                     \
    }
FOR_LANES(DEFINE, wide)

void AT_LEVEL(pxf_rows_median_network)(pxf_rows *rows)
{
    SET_LANES(rows->median_network[0], three_wide);
    SET_LANES(rows->median_network[1], five_wide);
}
