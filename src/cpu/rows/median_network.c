/* Medians of 3x3 and 5x5 by comparisons alone. Samples are sorted along one axis once, for all the
 * windows that hold them. Sorting along the other then leaves few that can be the median. */
#include "cpu/rows/vector.h"

/* A row is made in runs, so that its sorted columns stay in the first cache. */
enum { RUN_BYTES = 1024, COLUMN_BYTES = RUN_BYTES + 2 * 64, SIDE = 5 };

INLINE void order(pxf_element element, vu8 *v, int32_t a, int32_t b)
{
    vu8 low = lesser(element, v[a], v[b]);
    v[b] = greater(element, v[a], v[b]);
    v[a] = low;
}

/* The compiler drops the comparisons whose results are not used. */
INLINE void sort(pxf_element element, vu8 *v, int32_t side)
{
    static const int8_t three[][2] = {{0, 1}, {1, 2}, {0, 1}};
    static const int8_t five[][2] = {{0, 3}, {1, 4}, {0, 2}, {1, 3}, {0, 1},
                                     {2, 4}, {1, 2}, {3, 4}, {2, 3}};
    if (side == 3) {
        EACH (i, 3)
            order(element, v, three[i][0], three[i][1]);
    } else {
        EACH (i, 9)
            order(element, v, five[i][0], five[i][1]);
    }
}

INLINE vu8 middle(pxf_element element, vu8 a, vu8 b, vu8 c)
{
    return greater(element, lesser(element, a, b), lesser(element, greater(element, a, b), c));
}

INLINE void median3(pxf_element element, void *const *given_out, const void *const *given_in,
                    int32_t step, size_t count)
{
    enum { ROWS = PXF_STACKED_ROWS + 2 };
    const size_t pixel = (size_t)step * pxf_element_bytes(element);
    void *out[PXF_STACKED_ROWS];
    const void *in[ROWS];
    memcpy(out, given_out, sizeof out);
    memcpy(in, given_in, sizeof in);
    for (size_t i = 0; i < count * pxf_element_bytes(element); i += VECTOR_BYTES) {
        vu8 v[ROWS][3];
        EACH (y, ROWS) {
            EACH (x, 3)
                v[y][x] = load_once(in[y], i + x * pixel);
            sort(element, v[y], 3);
            if (y < 2)
                continue;
            /* Two windows in turn share a pair of rows. */
            const vu8 *a = v[(y - 2) | 1], *b = v[((y - 2) | 1) + 1], *c = v[y % 2 ? y : y - 2];
            store(out[y - 2], i,
                  middle(element, greater(element, greater(element, a[0], b[0]), c[0]),
                         middle(element, a[1], b[1], c[1]),
                         lesser(element, lesser(element, a[2], b[2]), c[2])));
        }
    }
}

/* Of a square that is sorted both ways. */
INLINE vu8 median_of(pxf_element element, vu8 v[SIDE][SIDE])
{
    vu8 diagonal[] = {v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]};
    sort(element, diagonal, 5);
    vu8 before =
        greater(element, greater(element, v[0][3], v[1][2]), greater(element, v[2][1], v[3][0]));
    vu8 after =
        lesser(element, lesser(element, v[1][4], v[2][3]), lesser(element, v[3][2], v[4][1]));
    return middle(element, before, diagonal[2], after);
}

INLINE void median5(pxf_element element, void *restrict out, const void *const *restrict in,
                    int32_t step, size_t count)
{
    _Alignas(64) uint8_t ranked[SIDE][COLUMN_BYTES];
    const size_t pixel = (size_t)step * pxf_element_bytes(element),
                 bytes = count * pxf_element_bytes(element);
    for (size_t start = 0; start < bytes; start += RUN_BYTES) {
        size_t run = PXF_MIN(bytes - start, RUN_BYTES);
        for (size_t i = 0; i < run + (SIDE - 1) * pixel; i += VECTOR_BYTES) {
            vu8 column[SIDE];
            EACH (y, SIDE)
                column[y] = load(in[y], start + i);
            sort(element, column, SIDE);
            EACH (y, SIDE)
                store(ranked[y], i, column[y]);
        }
        for (size_t i = 0; i < run; i += VECTOR_BYTES) {
            vu8 square[SIDE][SIDE];
            EACH (y, SIDE) {
                EACH (x, SIDE)
                    square[y][x] = load(ranked[y], i + x * pixel);
                sort(element, square[y], SIDE);
            }
            store(out, start + i, median_of(element, square));
        }
    }
}

#define DEFINE(name, element)                                                                      \
    static void three_##name(void *const *out, const void *const *in, int32_t step, size_t count)  \
    {                                                                                              \
        median3(element, out, in, step, count);                                                    \
    }                                                                                              \
    static void five_##name(void *out, const void *const *in, int32_t step, size_t count)          \
    {                                                                                              \
        median5(element, out, in, step, count);                                                    \
    }
FOR_ELEMENTS(DEFINE, wide)

void AT_LEVEL(pxf_rows_median_network)(pxf_rows *rows)
{
    SET_ELEMENTS(rows->median3, three_wide);
    SET_ELEMENTS(rows->median5, five_wide);
}
