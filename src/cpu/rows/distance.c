/* Exact squared distances to the nearest zero: first down the columns, and then along each row.
 *
 * Along a row, the column of the nearest zero never moves left as the pixel moves right. So it is
 * found for the first pixel of each block by halving, and a block then tries only the columns from
 * its own to the next block's. A row thus tries each column about once. */
#include "cpu/rows/vector.h"

enum { BLOCK = PXF_DISTANCE_BLOCK, BLOCK_VECTORS = BLOCK / LANES };

INLINE vf32 floats_at(const void *row, ptrdiff_t index)
{
    return load_codes(PXF_ELEMENT_F32, row, index);
}

INLINE void store_floats(void *row, ptrdiff_t index, vf32 v)
{
    store(row, index * (ptrdiff_t)sizeof(float), (vu8)v);
}

static void find_zeros(const pxf_distance_band *band)
{
    for (int32_t x = 0; x < band->width; x += VECTOR_BYTES) {
        vu8 to_first = (vu8){0} + UINT8_MAX, to_last = to_first;
        vu8 from_top = {0}, from_bottom = (vu8){0} + (uint8_t)(band->height - 1);
        for (int32_t y = 0; y < band->height; y++, from_top += 1, from_bottom -= 1) {
            const vu8 is_set = (vu8)(load(band->data, y * band->stride + x) != 0);
            to_first = lesser(PXF_ELEMENT_U8, to_first, from_top | is_set);
            to_last = lesser(PXF_ELEMENT_U8, to_last, from_bottom | is_set);
        }
        const vu8 found[] = {to_first, to_last};
        for (int32_t i = 0; i < VECTOR_BYTES && x + i < band->width; i += LANES) {
            EACH (k, 2) {
                const vf32 rows = load_codes(PXF_ELEMENT_U8, &found[k], i);
                store_floats(k ? band->above : band->below, x + i,
                             choose(rows == UINT8_MAX, splat(PXF_ENDLESS_COLUMN), rows));
            }
        }
    }
}

static void carry_distances(float *distances, const float *beyond, int32_t rows, size_t count)
{
    for (size_t x = 0; x < count; x += LANES)
        store_floats(distances, x,
                     min_f32(floats_at(distances, x), floats_at(beyond, x) + (float)rows));
}

INLINE vf32 least_lane(vf32 v)
{
    EACH (level, __builtin_ctz(LANES))
        v = min_f32(v, (vf32)permute((vi32)v, lane_numbers() ^ 1 << level));
    return v;
}

/* The column that is best for x, which is known to lie between two. */
INLINE int32_t find_nearest(const float *squares, int32_t x, int32_t one, int32_t other)
{
    int32_t first = PXF_MIN(one, other), last = PXF_MAX(one, other);
    if (squares[x] == 0)
        return x;
    if (last - first > 2 * LANES) {
        const int32_t reach = (int32_t)PXF_MIN(sqrtf(squares[x]), (float)PXF_MAX_SIDE);
        first = PXF_MIN(PXF_MAX(first, x - reach), last);
        last = PXF_MIN(last, x + reach);
    }
    vf32 apart = to_float(lane_numbers() + (first - x)), best_apart = apart;
    vf32 best = mad(apart, apart, floats_at(squares, first));
    for (int32_t column = first + LANES; column <= last; column += LANES) {
        apart += LANES;
        const vf32 own = mad(apart, apart, floats_at(squares, column));
        best_apart = choose(own < best, apart, best_apart);
        best = min_f32(own, best);
    }
    return x +
           (int32_t)least_lane(choose(best == least_lane(best), best_apart, splat(INFINITY)))[0];
}

static void find_all_nearest(int32_t *nearest, const float *squares, int32_t blocks, int32_t width)
{
    nearest[0] = find_nearest(squares, 0, 0, width - 1);
    nearest[blocks] = find_nearest(squares, width - 1, nearest[0], width - 1);
    for (int32_t half = 1 << (31 - __builtin_clz(blocks)); half; half /= 2)
        for (int32_t b = half; b < blocks; b += 2 * half)
            nearest[b] = find_nearest(squares, b * BLOCK, nearest[b - half],
                                      nearest[PXF_MIN(b + half, blocks)]);
}

INLINE void make_block(float *out, const float *squares, int32_t x, int32_t one, int32_t other)
{
    const int32_t first = PXF_MIN(one, other), last = PXF_MAX(one, other);
    vf32 best[BLOCK_VECTORS], apart[BLOCK_VECTORS];
    vi32 is_set = {0};
    EACH (u, BLOCK_VECTORS) {
        best[u] = floats_at(squares, x + u * LANES);
        apart[u] = to_float(lane_numbers() + (x + u * LANES - first));
        is_set |= best[u] > 0;
    }
    /* Four at a time, since a column beyond the last does no harm. */
    for (int32_t column = any(is_set) ? first : last + 1; column <= last; column += UNROLL) {
        EACH (u, BLOCK_VECTORS) {
            vf32 own[UNROLL];
            EACH (k, UNROLL)
                own[k] = mad(apart[u] - (float)k, apart[u] - (float)k, splat(squares[column + k]));
            best[u] = min_f32(best[u], min_f32(min_f32(own[0], own[1]), min_f32(own[2], own[3])));
            apart[u] -= UNROLL;
        }
    }
    EACH (u, BLOCK_VECTORS)
        store_floats(out, x + u * LANES, best[u]);
}

/* From the right, so that floats overwrite only the bytes that have been read. */
static void sweep_down(uint8_t *row, const void *above, int32_t width)
{
    for (int32_t x = (width - 1) / LANES * LANES; x >= 0; x -= LANES) {
        const vi32 is_set = load_integers(PXF_ELEMENT_U8, row + x) != 0;
        store_floats(row, x, (vf32)((vi32)(floats_at(above, x) + 1) & is_set));
    }
}

static void square_distances(const pxf_distance_band *given)
{
    const pxf_distance_band band = *given;
    const int32_t blocks = (band.width + BLOCK - 1) / BLOCK;
    for (int32_t y = 0; y < band.height; y++) {
        uint8_t *row = band.data + y * band.stride;
        sweep_down(row, y ? (const void *)(row - band.stride) : band.above, band.width);
    }
    for (int32_t y = band.height - 1; y >= 0; y--) {
        float *row = (float *)(void *)(band.data + y * band.stride);
        for (int32_t x = 0; x < band.width; x += LANES) {
            const vf32 least = min_f32(floats_at(row, x), floats_at(band.below, x) + 1);
            store_floats(band.below, x, least);
            store_floats(band.row, x, least * least);
        }
        EACH (u, 2 * BLOCK_VECTORS)
            store_floats(band.row, band.width + u * LANES, splat(INFINITY));
        find_all_nearest(band.nearest, band.row, blocks, band.width);
        for (int32_t b = 0; b < blocks; b++)
            make_block(row, band.row, b * BLOCK, band.nearest[b], band.nearest[b + 1]);
    }
}

void AT_LEVEL(pxf_rows_distance)(pxf_rows *rows)
{
    rows->find_zeros = find_zeros;
    rows->carry_distances = carry_distances;
    rows->square_distances = square_distances;
}
