/* Medians of 3x3 and 5x5 by comparisons alone. Samples are sorted along one axis once, for all the
 * windows that hold them. Windows that are stacked share more of the work after that. */
#include "cpu/rows/vector.h"

enum { SIDE = 5 };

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
                    int32_t step, pxf_row_strip ahead, size_t count)
{
    enum { ROWS = PXF_STACKED_ROWS + 2 };
    const size_t pixel = (size_t)step * pxf_element_bytes(element);
    void *out[PXF_STACKED_ROWS];
    const void *in[ROWS];
    memcpy(out, given_out, sizeof out);
    memcpy(in, given_in, sizeof in);
    EXACT_BLOCKS (i, count * pxf_element_bytes(element), VECTOR_BYTES) {
        vu8 v[ROWS][3];
        EACH (y, PXF_STACKED_ROWS)
            fetch_part(ahead.data + y * ahead.stride, i, VECTOR_BYTES);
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

/* Batcher's odd-even merge of two sorted lists of `count`. They are thought of as lying in the
 * middle of two whose length is a power of two. */
INLINE void merge(pxf_element element, vu8 *v, const vu8 *a, const vu8 *b, int32_t count)
{
    const int32_t rounds = count == SIDE ? 4 : 5, padded = 1 << (rounds - 1);
    EACH (i, count) {
        v[i] = a[i];
        v[count + i] = b[i];
    }
    EACH (round, rounds) {
        const int32_t apart = padded >> round;
        EACH (i, 2 * count) {
            if (i + apart < 2 * count && (padded - count + i) / apart % 2 == (round > 0))
                order(element, v, i, i + apart);
        }
    }
}

/* Only the middle six of four sorted rows can be the median of those and a fifth. */
INLINE vu8 median_with(pxf_element element, const vu8 *four, const vu8 *fifth)
{
    enum { MIDDLE = SIDE * SIDE / 2 };
    vu8 median = four[MIDDLE];
    EACH (i, SIDE)
        median = lesser(element, median, greater(element, four[MIDDLE - 1 - i], fifth[i]));
    return median;
}

INLINE void sort_row(pxf_element element, vu8 *v, const void *row, size_t first, size_t pixel)
{
    EACH (x, SIDE)
        v[x] = load_once(row, first + x * pixel);
    sort(element, v, SIDE);
}

/* Each two results share four rows, and each pair of rows serves two such. */
INLINE void median5(pxf_element element, void *const *restrict out, const void *const *restrict in,
                    int32_t step, size_t count)
{
    const size_t pixel = (size_t)step * pxf_element_bytes(element);
    EXACT_BLOCKS (i, count * pxf_element_bytes(element), VECTOR_BYTES) {
        vu8 rows[PXF_STACKED_ROWS + SIDE - 1][SIDE], pairs[PXF_STACKED_ROWS / 2 + 1][2 * SIDE],
            four[4 * SIDE];
        EACH (k, PXF_STACKED_ROWS / 2 + 1) {
            const int32_t y = 2 * k + 1;
            if (k < 2)
                sort_row(element, rows[y], in[y], i, pixel);
            sort_row(element, rows[y + 1], in[y + 1], i, pixel);
            merge(element, pairs[k], rows[y], rows[y + 1], SIDE);
            if (k == 0)
                continue;
            merge(element, four, pairs[k - 1], pairs[k], 2 * SIDE);
            if (k == 1)
                sort_row(element, rows[0], in[0], i, pixel);
            store(out[y - 3], i, median_with(element, four, rows[y - 3]));
            sort_row(element, rows[y + 2], in[y + 2], i, pixel);
            store(out[y - 2], i, median_with(element, four, rows[y + 2]));
        }
    }
}

#define DEFINE(name, element)                                                                      \
    static void three_##name(void *const *out, const void *const *in, int32_t step,                \
                             pxf_row_strip ahead, size_t count)                                    \
    {                                                                                              \
        median3(element, out, in, step, ahead, count);                                             \
    }                                                                                              \
    static void five_##name(void *const *out, const void *const *in, int32_t step, size_t count)   \
    {                                                                                              \
        median5(element, out, in, step, count);                                                    \
    }
FOR_ELEMENTS(DEFINE, wide)

void AT_LEVEL(pxf_rows_median_network)(pxf_rows *rows)
{
    SET_ELEMENTS(rows->median3, three_wide);
    SET_ELEMENTS(rows->median5, five_wide);
}
